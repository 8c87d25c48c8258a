// The table's rows, from the JSON of one `lackmus gate`.

export function rowsOf(result) {
  const check = (name) => result.checks.find((each) => each.name === name);
  const row = (gate, names, found) => {
    const checks = names.map(check);
    const { verdict } = checks.find((each) => each.verdict !== "green") ?? checks[0];
    return { gate, verdict, found: checks.map((each) => found(each) ?? each.summary).join("; "), checks };
  };
  const figure = ({ ratchet }) => ratchet && `${ratchet.detail} (${Math.floor(ratchet.value)}%)`;
  const clean = ({ verdict }) => (verdict === "green" ? "no errors" : undefined);
  return [
    row("Type check", ["types"], clean),
    row("Lint", ["lint"], clean),
    row("Architecture", ["architecture"], clean),
    traceability(result),
    row("Tests with coverage", ["unit", "coverage"], figure),
    row("Stryker on the balance projection", ["mutation"], figure),
    row("Twin", ["twin"], counterexample),
  ];
}

/** Every criterion has an example test that ran, and no marker names an id that the spec lacks. */
function traceability({ nodes, findings }) {
  const ran = ({ source, outcome }) => source === "test" && outcome !== "skipped";
  const criteria = nodes.filter(({ required }) => required);
  const untested = criteria.filter(({ evidence }) => !evidence.some(ran));
  const faults = [
    ...untested.map(({ id }) => `${id} has none`),
    ...nodes.filter(({ convergence }) => convergence === "Orphaned").map(({ id }) => `${id} is Orphaned`),
    ...findings.filter(({ severity }) => severity === "error").map(({ message }) => message),
  ];
  const traced = `${criteria.length - untested.length} of ${criteria.length} criteria have a test`;
  const verdict = criteria.length > 0 && faults.length === 0 ? "green" : "red";
  return { gate: "Traceability", verdict, found: [traced, ...faults].join("; "), checks: [] };
}

function counterexample({ twins }) {
  const { steps, differences: [first] = [] } = twins?.[0]?.counterexample ?? {};
  if (!first) return undefined;
  const calls = steps.map(({ operation, args }) => operation + ("amount" in args ? `(${args.amount})` : ""));
  const where = first.where.replace(/\(<.*>\)/, "");
  return `\`${calls.join(", ")}\`: ${where} is ${first.actual}, and the model says ${first.expected}`;
}

/** Markdown that also lines up in a terminal. */
export function tableOf(rows) {
  const cell = (text) => text.replace(/\s+/g, " ").replaceAll("|", "\\|");
  const lines = [
    ["Gate", "Verdict", "Found"],
    ...rows.map(({ gate, verdict, found }) => [gate, verdict, cell(found)]),
  ];
  const widths = lines[0].map((_, column) => Math.max(...lines.map((line) => line[column].length)));
  lines.splice(
    1,
    0,
    widths.map((width) => "-".repeat(width)),
  );
  return lines
    .map((line) => `| ${line.map((text, column) => text.padEnd(widths[column])).join(" | ")} |`)
    .join("\n");
}
