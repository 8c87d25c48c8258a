// One large run in each format that Lackmus reads, with as much around each case as real runners write.

const CASES_PER_CLASS = 50;
export const CRITERIA = 100;

export interface Run {
  cases: number;
  /** The index of the one case that fails, if any does. */
  failing?: number;
}

function* casesOf({ cases, failing }: Run) {
  for (let index = 0; index < cases; index++) {
    const group = Math.floor(index / CASES_PER_CLASS);
    yield {
      number: index + 1,
      name: `[spot: REQ-${index % CRITERIA}] refuses the order ${index}, which is over the limit – twice`,
      className: `com.example.shop.orders.Limit${group}Test`,
      file: `test/orders/limit-${group}.test.js`,
      id: `${index.toString(16).padStart(8, "0")}-2d17-4cf3-ae64-fae6fd9f9105`,
      fails: index === failing,
      opens: index % CASES_PER_CLASS === 0,
      closes: (index + 1) % CASES_PER_CLASS === 0 || index + 1 === cases,
    };
  }
}

function* junit(run: Run): Generator<string> {
  const output = "DEBUG the order was checked against its limit\n".repeat(10);
  yield '<?xml version="1.0" encoding="UTF-8"?>\n<testsuites>\n';
  for (const { name, className, file, fails, opens, closes } of casesOf(run)) {
    if (opens) yield `<testsuite name="${className}">\n`;
    yield `<testcase name="${name}" classname="${className}" file="${file}" time="0.002">
      <properties><property name="category" value="orders"/></properties>
      ${fails ? '<failure message="too high"/>' : ""}<system-out><![CDATA[${output}]]></system-out></testcase>\n`;
    if (closes) yield "</testsuite>\n";
  }
  yield "</testsuites>\n";
}

function* trx(run: Run): Generator<string> {
  const time = "2021-04-20T08:31:32.9669698+02:00";
  const assembly = "/build/shop/Shop.Tests/bin/Debug/net8.0/Shop.Tests.dll";
  yield '<?xml version="1.0" encoding="utf-8"?>\n<TestRun>\n<Results>\n';
  for (const { name, id, fails } of casesOf(run))
    yield `<UnitTestResult executionId="${id}" testId="${id}" testName="${name}" computerName="build" duration="00:00:00.0001365"
      startTime="${time}" endTime="${time}" testType="${id}" outcome="${fails ? "Failed" : "Passed"}" testListId="${id}"/>\n`;
  yield "</Results>\n<TestDefinitions>\n";
  for (const { name, id, className, number } of casesOf(run))
    yield `<UnitTest name="${name}" storage="${assembly}" id="${id}"><Execution id="${id}"/>
      <TestCategory><TestCategoryItem TestCategory="orders"/></TestCategory>
      <TestMethod codeBase="${assembly}" className="${className}" name="RefusesTheOrder${number}"/></UnitTest>\n`;
  yield "</TestDefinitions>\n<TestEntries>\n";
  for (const { id } of casesOf(run))
    yield `<TestEntry testId="${id}" executionId="${id}" testListId="${id}"/>\n`;
  yield '</TestEntries>\n<ResultSummary outcome="Completed"/>\n</TestRun>\n';
}

function* tap(run: Run): Generator<string> {
  yield "TAP version 13\n";
  for (const { name, number, fails } of casesOf(run))
    yield `# Subtest: ${name}\n${fails ? "not ok" : "ok"} ${number} - ${name}\n  ---\n  duration_ms: 1.590843\n  ...\n`;
  yield `1..${run.cases}\n`;
}

function* ctrf(run: Run): Generator<string> {
  yield '{ "reportFormat": "CTRF", "results": { "tool": { "name": "jest" }, "summary": {}, "tests": [\n';
  for (const { name, className, file, number, fails } of casesOf(run)) {
    const status = fails ? "failed" : "passed";
    const test = {
      name,
      status,
      rawStatus: status,
      duration: 2,
      suite: [className],
      filePath: file,
      tags: ["orders"],
    };
    yield `${number > 1 ? "," : ""}${JSON.stringify(test, null, 2)}`;
  }
  yield "] } }\n";
}

function* jest(run: Run): Generator<string> {
  yield `{"numTotalTests":${run.cases},"testResults":[`;
  for (const { name, className, file, number, fails, opens, closes } of casesOf(run)) {
    if (opens) yield `${number > 1 ? "," : ""}{"assertionResults":[`;
    const test = {
      ancestorTitles: [className],
      duration: 2,
      failureDetails: [],
      failureMessages: [],
      fullName: `${className} ${name}`,
      invocations: 1,
      status: fails ? "failed" : "passed",
      title: name,
    };
    yield `${opens ? "" : ","}${JSON.stringify(test)}`;
    if (closes) yield `],"message":"","name":"${file}","status":"passed"}`;
  }
  yield "]}\n";
}

export const FORMATS: Record<string, (run: Run) => Iterable<string>> = {
  "JUnit XML": junit,
  TRX: trx,
  TAP: tap,
  CTRF: ctrf,
  "Jest's JSON": jest,
};
