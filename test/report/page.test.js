// The page in Chromium and in Firefox, on the verdicts of real runs.

import { once } from "node:events";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { afterAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { workspaceOf } from "../../src/guard/base.js";
import { documentOf } from "../../src/report/html/document.js";
import { savedReport } from "../../src/report/html/read.js";
import { BANK, MARKUP } from "../support/bank.js";
import { launchChromium, launchFirefox } from "../support/browsers.ts";
import { mathProject, scriptedAgent, TWIN, twinFile, UNIT } from "../support/guarded.js";
import { reportOf } from "../support/last-report.js";
import { need } from "../support/needs.js";
import { COMMAND, project, REPOSITORY, start } from "../support/project.js";

const WAIT = { timeout: 60_000 };
let browser;
let bank;

beforeEach(async (context) => {
  for (const program of ["chromium", "git"]) need(context, program);
  browser ??= await launchChromium();
});
afterAll(() => browser?.close());

/** The test fails if the page has an error, breaks its policy, or asks for anything but itself. */
async function open(url, options) {
  const page = await browser.newPage(options);
  const mishaps = [];
  page.on("pageerror", (error) => mishaps.push(error.message));
  page.on("console", (message) => message.text().includes("ERR_CONNECTION") || mishaps.push(message.text()));
  page.on("request", (request) => request.url() === url || mishaps.push(request.url()));
  onTestFinished(async () => {
    await page.close();
    expect(mishaps).toEqual([]);
  });
  await page.goto(url);
  return page;
}

const htmlOf = (user) => documentOf(reportOf(user));

const urlOf = (html) => pathToFileURL(project({ "r.html": html }).path("r.html")).href;
const openHtml = (html, options) => open(urlOf(html), { offline: true, ...options });

/** `stdout` is what the gate printed, and `html` the file that `lackmus report` wrote. */
async function measureBank() {
  const user = mathProject(BANK);
  user.sh("rm .spot/spec-math.json");
  user.commit().sh("sed -i 's/3 is left/about 3 is left/' .spot/spec-withdraw.json");
  const { stdout } = await user.lackmus("gate", "--base", "HEAD", "--sandbox", "off");
  await user.lackmus("report");
  return { stdout, html: user.read("lackmus-report.html") };
}

async function openBank(options) {
  bank ??= await measureBank();
  return openHtml(bank.html, options);
}

const textsOf = async (page, selector) =>
  (await page.locator(selector).allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());
const textOf = async (page, selector) => (await textsOf(page, selector)).join(" | ");

async function violationsIn(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate("axe.run({ resultTypes: ['violations'] })");
  return violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html).join(" ")}`);
}

test("it shows the verdict, the alarm, the race, the difference and what was reached", async () => {
  const page = await openBank();
  expect(await textOf(page, "#verdict")).toMatch(
    /^Needs a person.*5 criteria: 2 Pending 3 Diverged Next .*Guard Content.*Measured \d+ \w+ 20\d\d.*On commit [0-9a-f]{10}/,
  );
  expect(await textOf(page, "#open h2")).toBe("Not done 8");
  expect(await textsOf(page, "#judgement li .status")).toEqual(["alarm", "criterion", "twin", "parity"]);
  const asPrinted = bank.stdout.split("\nNext: m")[1].replace(/\s+/g, " ").trim();
  expect(await textOf(page, "#next")).toBe(`Next M${asPrinted}`);
  expect(await textOf(page, "#judgement li >> nth=0")).toMatch(
    /intended\? Yes: .*approve.* No: restore the file/,
  );
  expect(await textsOf(page, "div.chips button")).toEqual([
    "Diverged 3",
    "Orphaned 1 other node",
    "Pending 2",
    "Unmeasured 6 other nodes",
  ]);
  expect(await textsOf(page, "#alarms :is(.removed, .added)")).toEqual([
    '- "then": "3 is left"',
    '+ "then": "about 3 is left"',
  ]);

  expect(await textsOf(page, "#counterexamples table:first-of-type .fault td")).toEqual([
    expect.stringMatching(/^3 withdraw\(\{ amount: 1 \}\).*the answers differ$/),
    "{ refused: true }",
    "{ balance: -1 }",
  ]);
  const [one, other] = await Promise.all((await page.locator(".call").all()).map((bar) => bar.boundingBox()));
  expect(Math.abs(one.x - other.x)).toBeLessThan(one.width);
  expect(other.y).toBeGreaterThan(one.y + one.height);
  expect(await textsOf(page, ".lane")).toEqual([
    "client 1 2. withdraw → { balance: 0 }",
    "client 2 3. withdraw → { balance: -1 } the answers differ",
  ]);
  expect(await textOf(page, "#counterexamples")).toMatch(
    /one at a time.* nearest with step 2, then step 3\..*Repeat it npx lackmus twin till\.twin\.js --seed 1 .*Shrunk from/,
  );
  expect(await textOf(page, "#reach")).toMatch(
    /deposit \{ balance \} \d+.*Never reached.*names ST-2 given.*model\.balance < 0 was never true.*no twin .* ST-1 given.* WD-1 given.* WD-3 given/,
  );

  expect(await textOf(page, "#parity details[open]")).toMatch(
    /^differs GET \/statement.*\$\.body\.total.* 12\.5 "12\.50"/,
  );
  // A delta is in force on this route, so it passes and is not the same.
  expect(await textOf(page, "#parity summary")).toContain("passes GET /closed");
  expect(await textsOf(page, "#parity .rules tbody tr")).toEqual([
    "$.body.at on every route timestamp used",
    "$.body.host on GET /health ignored differs by host never met",
    "$.status on GET /closed 500 → 404 an old bug happened",
  ]);

  expect(await textOf(page, "#criteria")).toContain(MARKUP);
  expect([await page.locator("img").count(), await page.evaluate("window.wasRun")]).toEqual([0, undefined]);
});

test("the graph is drawn, and can be searched, filtered and read with the keyboard alone", async () => {
  const page = await openBank();
  const drawn = () => textsOf(page, ".node b");
  expect([(await drawn()).length, await page.locator(".edges path").count()]).toEqual([14, 9]);
  await page.locator("#open .more").press("Enter");
  await expect.poll(() => textOf(page, "#open :focus")).toBe("Show fewer");
  await page.keyboard.press("/");
  await page.keyboard.type("CREME");
  await expect.poll(drawn).toEqual(["Till"]);
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Backspace");
  for (const key of ["Tab", "Tab", "Space"]) await page.keyboard.press(key);
  await expect.poll(drawn).toEqual(["Statement", "ST-1", "Withdraw", "WD-1", "WD-2"]);
  expect(await textsOf(page, "#criteria .name")).toEqual(["ST-1", "WD-1", "WD-2"]);

  for (const key of [...Array(9).fill("Tab"), "ArrowDown", "Enter"]) await page.keyboard.press(key);
  expect(await textOf(page, "[role=dialog]:focus")).toMatch(
    /^Diverged ST-1.*it shows the total.*Place \.spot\/spec-statement\.json Grade Recording.*Evidence failed parity GET \/statement old\.jsonl:3/,
  );
  await page.keyboard.press("Escape");
  expect([await textOf(page, "[role=dialog]"), await textOf(page, ".node:focus b")]).toEqual(["", "ST-1"]);

  for (const key of ["Enter", "/", "Escape"]) await page.keyboard.press(key);
  expect([await textOf(page, "[role=dialog]"), await page.locator("input:focus").count()]).toEqual(["", 1]);
});

test.for([
  ["light", 1200, "rgb(246, 245, 241)"],
  ["dark", 360, "rgb(18, 20, 23)"],
])(
  "in %s colours at %i pixels, axe finds nothing and nothing sticks out",
  async ([colorScheme, width, colour]) => {
    const page = await openBank({ colorScheme, viewport: { width, height: 800 } });
    const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
    await page.locator("#criteria summary").first().click();
    expect(await violationsIn(page)).toEqual([]);
    expect([await page.evaluate("document.documentElement.scrollWidth"), await background()]).toEqual([
      width,
      colour,
    ]);
    await page.getByRole("button", { name: "Dark colours" }).click();
    expect(await background()).not.toBe(colour);
    await page.reload();
    expect(await background()).not.toBe(colour);
  },
);

test("Firefox draws the file, filters it, closes a node and keeps the colours", async (context) => {
  need(context, "firefox");
  bank ??= await measureBank();
  const firefox = await launchFirefox();
  onTestFinished(() => firefox.close());
  const page = await firefox.newPage();
  await page.goto(urlOf(bank.html));
  const shown = (selector) =>
    page.$$eval(selector, (all) => all.map(({ textContent }) => textContent).join());
  const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
  expect([await shown("h1 .word"), await background()]).toEqual(["needs-person", "rgb(246, 245, 241)"]);
  await page.locator("fieldset button ::-p-text(twin)").click();
  await page.locator('.node[title^="WD-2"]').click();
  expect(await shown("[role=dialog] .evidence code")).toContain("till.twin.js:11");
  await page.keyboard.press("Escape");
  expect([await shown("[role=dialog]"), await shown("#criteria .name")]).toEqual(["", "WD-2"]);
  await page.click(".theme");
  await page.reload();
  expect(await background()).toBe("rgb(18, 20, 23)");
});

test("without scripts it still gives the verdict and what is open", async () => {
  const page = await openBank({ javaScriptEnabled: false });
  expect(await textOf(page, "body")).toMatch(
    /^Needs a person.*needs-person.*Next: .*--approve .*Alarm: changed \.spot\/spec-withdraw\.json.*Diverged: WD-2/,
  );
  expect(await textOf(page, "body")).toContain(MARKUP);
});

test("only a whole gate is called done, and a twin's invariant is a property", async () => {
  const holds =
    '.invariant("never negative", { covers: ["ADD"], holds: ({ step }) => !(step.answer.balance < 0) });';
  const user = mathProject({
    "lackmus.json": { checks: { twin: { kind: "twin", files: ["till.twin.js"], runs: 3, seed: 1 } } },
    "till.twin.js": BANK["till.twin.js"]
      .replace('"WD-2"', '"MUL"')
      .replace('"ST-2"', '"MUL"')
      .replace(/;$/, holds),
  });
  await user.lackmus("twin");
  expect(htmlOf(user)).toMatch(/<h1>No divergence found<.*`lackmus twin` alone.*<script id="report"/s);
  await user.lackmus("gate");
  const page = await openHtml(htmlOf(user));
  await page.locator("#criteria summary").first().click();
  expect([
    await textOf(page, "h1"),
    await textOf(page, "#next"),
    await textsOf(page, ".evidence .tag"),
  ]).toEqual(["Done green", "", ["property"]]);

  user.write({ ".spot/inv.json": { id: "inv", kind: "invariant", description: "No evidence has it" } });
  await user.lackmus("gate", "--criteria", "spec-math");
  expect(htmlOf(user)).toContain("<h1>Done, as far as required</h1>");
});

test("each criterion has the grades and places of its evidence, to filter and to search by", async () => {
  const user = mathProject({
    "twin/mul.twin.js": twinFile(),
    "lackmus.json": { checks: { unit: UNIT, twin: TWIN } },
  });
  user.commit().sh("sed -i 's/a + b/b + a/' src/math.js");
  await user.lackmus("gate", "--base", "HEAD", "--litmus", "--sandbox", "off");
  const page = await openHtml(htmlOf(user));
  const listed = () => textsOf(page, "#criteria .name");
  expect(await textsOf(page, ".grades")).toEqual(["sabotage noticed passed", "example passed twin passed"]);
  expect(await textOf(page, "#reach")).toMatch(
    /Never reached.*could find no race.*no twin .* ADD given two numbers/,
  );
  expect(await textOf(page, ".gap >> nth=0")).toMatch(/^Changed code of the system src\/math\.js:2 .*b \+ a/);
  await page.locator("#criteria summary").last().click();
  await expect
    .poll(() => textsOf(page, ".evidence code"))
    .toEqual(["test/mul.test.js:5", "twin/mul.twin.js:5"]);
  await page.getByRole("searchbox").fill("mul.test.js");
  await expect.poll(listed).toEqual(["MUL"]);
  await page.getByRole("searchbox").fill("");
  await page.getByRole("button", { name: "sabotage noticed 1" }).click();
  await expect.poll(listed).toEqual(["ADD"]);
});

test("a twin's own report leads to its counterexample, which shows a crash's output and the criterion's text", async () => {
  const user = mathProject({
    "twin/mul.twin.js": twinFile(),
    "src/math.js": 'export const mul = () => { console.error("out of cheese"); process.exit(3); };',
  });
  await user.lackmus("twin", "--shrink-time", "1ms");
  const page = await openHtml(htmlOf(user));
  const card = await textOf(page, await page.locator("#open a").getAttribute("href"));
  expect(card).toMatch(
    /output out of cheese It breaks MUL given two factors.*Repeat it npx .*Shrinking reached its limit/,
  );
  expect(await textOf(page, "#next")).toMatch(/^Next Find out why the system crashes.* npx lackmus twin/);
  expect(await textOf(page, "#reach .outcomes")).toBe("mul in the counterexample");
  expect(await textsOf(page, ".gap .status")).toEqual([
    "Conditions",
    "Criteria that no twin of this run covers",
  ]);
});

test("each failure of --keep-going has a card, which begins with the sequence's own arguments", async () => {
  const user = mathProject({
    "a.twin.js": `import { fc, twin } from "lackmus";
      export default twin("a", { model: () => ({}), system: { start: () => ({}), reset() {} } })
        .setUp({ args: { size: fc.constant(4) }, model: () => 0, real: () => 0 })
        .operation("get", { model: () => 1, real: () => 2 })
        .operation("put", { model: () => 3, real: () => 4 });`,
  });
  await user.lackmus("twin", "--keep-going", "--runs", "5", "--seed", "1");
  const page = await openHtml(htmlOf(user));
  const second = await page.locator("#judgement a").last().getAttribute("href");
  expect(await textOf(page, second)).toMatch(/Counterexample 2 of 2.* 1 setUp\(\{ size: 4 \}\).*Saved in/);
  expect((await textsOf(page, ".fault .step b")).sort()).toEqual(["get", "put"]);
});

test("a change in the pages of several routes is shown once", async () => {
  const exchange = (url) => ({
    request: { method: "GET", url, headers: {} },
    response: { status: 200, headers: { "content-type": "text/html" }, body: { text: "<h1>Shop</h1>" } },
  });
  const lines = [{ lackmus: "recording", version: 1, origins: [] }, exchange("/cart"), exchange("/help")];
  const user = mathProject({
    "old.jsonl": lines.map((line) => `${JSON.stringify(line)}\n`).join(""),
    "server.js": `import { createServer } from "node:http";
      createServer((_, response) => response.setHeader("content-type", "text/html").end("<h1>Store</h1>"))
        .listen(process.env.PORT, "127.0.0.1");`,
  });
  await user.lackmus("replay", "old.jsonl", "--start", "node server.js", "--no-shrink");
  const page = await openHtml(htmlOf(user));
  await page.locator("#parity summary").last().click();
  await expect.poll(() => textOf(page, "#parity .inside")).toContain("It shares 1 difference");
  expect(await textsOf(page, "#parity .fault")).toEqual([
    expect.stringMatching(/h1.* 2 exchanges on 2 routes.*Shop.*Store/),
  ]);
});

test("a verdict of the first release opens, with grades and a next step", async () => {
  const file = join(REPOSITORY, "test/report/released-verdict.json");
  const page = await openHtml(documentOf(savedReport(workspaceOf(project({}).root), file, file)));
  expect(await textOf(page, "#next")).toMatch(/run the gate with: --approved$/);
  expect(await textOf(page, ".grades")).toContain("twin failed");
  expect(await textOf(page, "#counterexamples")).toContain("Repeat with: ");
});

test("10,000 nodes are a map of a few elements, and a search brings the labels back", async () => {
  const criteria = Array.from({ length: 9998 }, (_, index) => ({
    id: `R${index}x`,
    given: "",
    when: "",
    then: "a",
  }));
  const user = mathProject({
    "lackmus.json": {},
    ".spot/lone.json": { id: "lone", kind: "term", name: "Lone" },
    ".spot/spec-math.json": { id: "all", kind: "spec", title: "All", criteria },
  });
  await user.lackmus("gate");
  const page = await openHtml(htmlOf(user));
  expect(await textOf(page, ".chips [role=status]")).toBe("1 spec, 9,998 criteria, 1 other node");
  expect(await page.locator("*").count()).toBeLessThan(1000);
  await page.locator(".overview svg").click({ position: { x: 400, y: 200 } });
  expect(await textOf(page, "[role=dialog] code >> nth=0")).toMatch(/^R\d+x$/);
  expect(await textOf(page, "#checks")).toContain("The term lone has no definition");
  await page.getByRole("searchbox").fill("r9876x");
  await expect.poll(() => textsOf(page, ".node b")).toEqual(["All", "R9876x"]);
});

test("--serve follows a loop, and keeps the reader's search, open rows and place", async () => {
  const cases = (...names) => ({
    "cases.xml": `<testsuite>${names.map((id) => `<testcase name="[${id}]"/>`).join("")}</testsuite>`,
  });
  const checks = { unit: { kind: "tests", run: "cp cases.xml {report}" } };
  const user = mathProject({
    "lackmus.json": { checks, protected: ["floor", "!cases.xml"] },
    floor: "9\n",
    ...cases("ADD"),
  });
  const options = { cwd: user.root, env: user.env };
  const server = start(process.execPath, [COMMAND, "report", "--serve", "--json"], options);
  onTestFinished(() => server.child.kill());
  const page = await open(JSON.parse(await once(server.child.stdout, "data")).url, {
    viewport: { width: 1000, height: 400 },
  });
  expect(await textOf(page, "h1")).toBe("No verdict yet");

  const costs = (usd) => `echo '{"costUsd":${usd}}'`;
  const agent = scriptedAgent(
    [{ floor: "0\n" }, costs(0.25)],
    [
      `node '${COMMAND}' gate --bse || touch "$NOTES/waits"`,
      'until [ -e "$NOTES/go" ]; do sleep 0.1; done',
      costs(0.5),
    ],
  );
  const loop = start(
    process.execPath,
    [COMMAND, "loop", "--agent", agent.command, "--sandbox", "off", "--max-attempts", "2"],
    options,
  );
  onTestFinished(() => loop.child.kill());
  // The agent's own gate has ended by then, and must not have taken the loop's place.
  await expect.poll(() => agent.note("waits"), WAIT).toBe("");
  expect(reportOf(user)).toMatchObject({
    command: "loop",
    state: "running",
    verdict: "unknown",
  });
  await expect
    .poll(() => textsOf(page, "#attempts tbody .status"), WAIT)
    .toEqual(["needs-person", "working"]);
  expect(await textOf(page, "h1")).toBe("The loop is at work");
  await page.getByRole("searchbox").fill("factors");
  await page.locator("#criteria summary", { hasText: "MUL" }).click();
  await page
    .locator("#spec .node")
    .first()
    .evaluate((node) => node.scrollIntoView());
  const place = async () => Math.round((await page.locator("#criteria").boundingBox()).y);
  const before = await place();

  user.sh(`touch "$(dirname ${agent.command.slice("node ".length)})/go"`);
  await loop.ended;
  await expect.poll(() => textOf(page, "h1"), WAIT).toBe("Not done red");
  expect(Math.abs((await place()) - before)).toBeLessThan(2);
  expect([
    await page.getByRole("searchbox").inputValue(),
    await textsOf(page, "#criteria [open] .name"),
  ]).toEqual(["factors", ["MUL"]]);
  expect(await textOf(page, "#next")).toMatch(/limit of 2 attempts.*--resume and a higher --max-attempts/);
  expect(await textsOf(page, ".chart b")).toEqual(["1", "$0.25", "1", "$0.75"]);
  expect(await textOf(page, "#alarms")).toMatch(/changed floor .*attempt 1 .*-9 \+0/);
  expect(await violationsIn(page)).toEqual([]);

  server.child.kill("SIGINT");
  expect((await server.ended).code).toBe(0);
  await expect.poll(() => textOf(page, ".link"), WAIT).toBe("Server lost");
});

test("it shows a held race as two columns of statements, and which conditions were tried", async (context) => {
  need(context, "postgres");
  const user = project({
    "till.twin.js": `import { tillTwin } from ${JSON.stringify(join(REPOSITORY, "test/support/till.js"))};
      export default tillTwin({ server: "local", fault: "no lock", mayMove: false });`,
  });
  await user.lackmus("twin", "--seed", "1", "--no-failures", "--no-save");
  const page = await openHtml(htmlOf(user));
  const rowsOf = (caption) => textsOf(page, `table:has(caption:text("${caption}")) tbody tr`);
  expect(await textsOf(page, 'td[data-column="Client 2"] code')).toContain("begin");
  expect(await textsOf(page, '.fault td[data-column="The model expects"]')).toContainEqual(
    expect.stringMatching(/^any answer .* a repeat$/),
  );
  expect(await rowsOf("Their round trips")).toContainEqual(expect.stringMatching(/is held|was held/));
  expect(await rowsOf("Conditions")).toEqual([
    expect.stringMatching(/^overlaps \d+$/),
    expect.stringMatching(/^failures .*not tried .*--no-failures$/i),
    ...["restarts", "instances", "time"].map((name) => expect.stringMatching(`^${name} .*[Nn]ot tried`)),
  ]);
  expect(await violationsIn(page)).toEqual([]);
});
