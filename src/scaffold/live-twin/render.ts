// Writes the file of a derived twin.

import { SECRET_PREFIX } from "../../parity/recording/placeholders.js";
import type { MaskData } from "../../parity/rules/schema.js";
import type { Json } from "../../support/exact-json.js";
import { unique } from "../../support/lists.js";
import { oneLine } from "../../support/text.js";
import { array, arrow, type Code, call, field, literal, object, print } from "./code.js";
import type { Domain } from "./domains.js";
import { calls, helpersFor } from "./helpers.js";
import type { Argument } from "./merge.js";
import type { DerivedOperation } from "./operations.js";
import { arbitraryOf, knownArbitraryOf, oneOf } from "./ranges.js";
import type { LeftOut } from "./samples.js";

const IMPORTS = ["httpFake", "httpService", "nats", "pool", "postgres", "ref", "twin"];

export interface Draft {
  name: string;
  /** The files that it comes from. */
  sources: string[];
  /** The function `service`, which takes a command. */
  service: Code;
  commands: { oracle: string; system: string };
  rules: string | undefined;
  masks: MaskData[];
  domains: Domain[];
  /** Those of which no generated request made a value. */
  unmade: Set<Domain>;
  operations: DerivedOperation[];
  leftOut: LeftOut;
}

export function secretsOf({ operations }: Draft): string[] {
  return unique(operations.flatMap(({ secrets }) => [...secrets])).sort();
}

export function renderTwin(draft: Draft): string {
  const { name, service, commands, operations } = draft;
  const secrets = secretsOf(draft).map((secret) =>
    field(secret, call("fromEnvironment", literal(SECRET_PREFIX + secret))),
  );
  const options = [
    field("oracle", call("service", literal(commands.oracle))),
    field("system", call("service", literal(commands.system))),
    ...rulesOf(draft),
  ];
  const chain = operations.map((operation) => `\n  ${print(operationCode(operation, draft), "  ")}`);
  const main = [
    secrets.length > 0 ? print(["const secrets: Record<string, string> = ", object(secrets, true), ";"]) : "",
    print(service),
    constantsOf(draft).join("\n"),
    `${print(["export default twin(", literal(name), ", ", object(options, true), ")"])}${chain.join("")};`,
  ]
    .filter(Boolean)
    .join("\n\n");
  const code = [main, ...helpersFor(main)].join("\n\n");
  return `${[headingOf(draft), importsOf(code), code].join("\n\n")}\n`;
}

function importsOf(code: string): string {
  const names = [
    ...(calls(code, "answering") ? ["type FakeAnswer"] : []),
    ...(/\bfc\./.test(code) ? ["fc"] : []),
    "type HttpApi",
    ...IMPORTS.filter((name) => calls(code, name)),
  ];
  const ofNode = ['import { exec } from "node:child_process";', 'import { promisify } from "node:util";'];
  return [...(calls(code, "promisify") ? ofNode : []), `import { ${names.join(", ")} } from "lackmus";`].join(
    "\n",
  );
}

function headingOf({ sources, leftOut }: Draft): string {
  const lines = [
    `A live twin, derived from ${sources.join(", ")}. It is yours to edit.`,
    "It sends generated sequences of these operations to both systems, and the new one must answer as the old one does.",
    ...[...leftOut].map(([what, why]) => `Left out: ${what}, since ${why}.`),
  ];
  return lines.map((line) => `// ${oneLine(line)}`).join("\n");
}

function rulesOf({ rules, masks }: Draft): Code[] {
  const own = object([
    field("masks", array(masks.map((mask) => literal(JSON.parse(JSON.stringify(mask)) as Json)))),
  ]);
  const sources = [...(rules === undefined ? [] : [literal(rules)]), ...(masks.length > 0 ? [own] : [])];
  return sources.length === 0
    ? []
    : [field("rules", sources.length === 1 ? (sources[0] as Code) : array(sources))];
}

function isMade(domain: Domain, { operations, unmade }: Draft): boolean {
  return !unmade.has(domain) && operations.some(({ makes }) => makes.has(domain));
}

function constantsOf(draft: Draft): string[] {
  const { domains, operations } = draft;
  return domains
    .filter((domain) => operations.some((operation) => operation.domains.has(domain)))
    .map((domain) => {
      const isRetired = operations.some(({ retires }) => retires?.domains.includes(domain));
      return print([
        `const ${domain.name} = `,
        arbitraryOf(domain, { isMade: isMade(domain, draft), isRetired }),
        ";",
      ]);
    });
}

function withKnownIds(argument: Argument, draft: Draft): Argument {
  const ids = argument.domains.filter(
    ({ isCredential, isInEnvironment }) => !isCredential && !isInEnvironment,
  );
  const known = ids.map((domain) => knownArbitraryOf(domain, isMade(domain, draft)));
  return known.length === 0 ? argument : { ...argument, arbitrary: oneOf(known) };
}

function operationCode(operation: DerivedOperation, draft: Draft): Code {
  const { name, method, path, parts, variants, makes, retires } = operation;
  const hasVariants = variants.length > 0;
  const args = [
    ...operation.arguments.map((each) => (operation.takesOnlyKnownIds ? withKnownIds(each, draft) : each)),
    ...(hasVariants ? [{ name: "variant", arbitrary: call("variants", ...variants.map(literal)) }] : []),
  ];
  const parameters = args.length > 0 ? ["api, ", object(args.map((each) => each.name))] : "api";
  const rest = [...(parts.length > 0 ? [", ", object(parts)] : []), hasVariants ? ", variant" : ""];
  const readings = [...makes].map(([domain, reading]) => field(domain.name, `(answer) => ${reading}`));
  const isRetiring = retires?.domains.some((domain) => isMade(domain, draft));
  const fields = [
    args.length > 0 && field("args", object(args.map((each) => field(each.name, each.arbitrary)))),
    field("real", arrow(parameters, ["send(api, ", literal(method), `, ${path}`, rest, ")"])),
    readings.length > 0 && field("makes", object(readings)),
    retires &&
      isRetiring &&
      field("retires", object([field(retires.name, "(answer) => answer.status < 300")])),
  ].filter((code) => code !== false && code !== undefined);
  return [".operation(", literal(name), ", ", object(fields, true), ")"];
}
