// The manual's links lead somewhere, and its examples are accepted by the real parsers or run as they stand.

import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { parse as parseYaml } from "yaml";
import { nameSchemeOf } from "../../src/checks/tests/source-markers/naming.js";
import { readSource } from "../../src/checks/tests/source-markers/source.js";
import { defineProgram } from "../../src/cli/program.js";
import { projectWith } from "../../src/config/project.js";
import { floorsSchema } from "../../src/config/ratchet.js";
import { resolveAgent } from "../../src/loop/agents/resolve.js";
import { lineSchema } from "../../src/parity/recording/schema.js";
import { readRules } from "../../src/parity/rules/rules.js";
import { TEST_COMMANDS } from "../../src/scaffold/runners.js";
import { readDocument } from "../../src/spec/documents/read.js";
import { nodeSchema } from "../../src/spec/nodes.js";
import { readSettings } from "../../src/support/settings.js";
import { savedCounterexampleSchema } from "../../src/twin/saved/format.js";
import { BLOCKS, PAGES } from "../support/manual.js";
import { COMMAND, project, REPOSITORY, run } from "../support/project.js";

// Parsing --junit or --sarif would remove the file that it names.
vi.mock("../../src/cli/ci-outputs.js", () => ({ openCiOutputs() {} }));

const FIRST_TWIN = "docs/first-twin.md";
const SKILL = "skills/write-a-twin/SKILL.md";
const blocksIn = (...languages) => BLOCKS.filter(({ language }) => languages.includes(language));
const byPlace = (blocks) => blocks.map((block) => [block.place, block]);

test("every relative link and anchor resolves, and every page is linked from the README", () => {
  const targetsOf = (file) =>
    PAGES.get(file)
      .links.filter((link) => !/^https?:/.test(link))
      .map((link) => {
        const [path, anchor] = decodeURI(link).split("#");
        return { from: file, to: path ? join(dirname(file), path) : file, anchor };
      });
  const resolves = ({ to, anchor }) =>
    anchor === undefined ? existsSync(join(REPOSITORY, to)) : PAGES.get(to)?.anchors.includes(anchor);
  expect([...PAGES.keys()].flatMap(targetsOf).filter((target) => !resolves(target))).toEqual([]);
  const listed = ["README.md", ...targetsOf("README.md").map(({ to }) => to)];
  expect([...PAGES.keys()].filter((file) => !listed.includes(file))).toEqual([]);
});

test("no block is of a kind that nothing checks", () => {
  // A text block shows output or a folder.
  const checkedHere = ["sh", "json", "jsonl", "ts", "js", "markdown", "fsharp", "text"];
  const others = BLOCKS.filter(
    ({ file, language }) => file !== FIRST_TWIN && !checkedHere.includes(language),
  );
  expect(others.map(({ file, language }) => `${language} in ${file}`)).toEqual([
    "yaml in docs/ci.md", // action.test.js, both
    "yaml in docs/ci.md",
    "lean in docs/proofs.md", // checks/lean.test.js
    "python in docs/systems.md", // systems/stdio-system.test.js
  ]);
});

/** The words after `lackmus` in each call of a shell text. */
function callsIn(script) {
  const lines = script.replaceAll("\\\n", " ").split("\n");
  return lines.flatMap((line) => {
    const call = /(?:^|[\s/])lackmus (.*)/.exec(line.replace(/(^|\s)#.*/, ""))?.[1];
    return call ? [call.match(/'[^']*'|"[^"]*"|\S+/g).map((word) => word.replace(/^["']|["']$/g, ""))] : [];
  });
}

/** Parses a call without running it, and gives the name of its command. */
async function parseCall(words) {
  const program = defineProgram(() => {});
  let called;
  for (const command of [program, ...program.commands]) command.configureOutput({ writeErr() {} });
  for (const command of program.commands)
    command.action(() => {
      called = command.name();
    });
  await program.parseAsync(words, { from: "user" });
  return called;
}

const expectAccepted = async (words) => expect(await parseCall(words)).toBe(words[0]);

describe("commands", () => {
  const { commands, options: globalFlags } = defineProgram(() => {});
  const calls = blocksIn("sh").flatMap(({ place, text }) => callsIn(text).map((words) => [place, words]));
  test.each(calls)("the call at %s is accepted", (_place, words) => expectAccepted(words));

  test.each(commands.map((each) => [each.name(), each]))(
    "%s --help has an example",
    async (name, command) => {
      let help = "";
      command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
      const [example] = callsIn(/^Example:\n(.*)/m.exec(help)[1]);
      expect(await parseCall(example)).toBe(name);
    },
  );

  test("a call within a sentence names a real command, and only flags that it has", () => {
    const isReal = ([name, ...rest]) => {
      const command = commands.find((each) => each.name() === name);
      const flags = [...globalFlags, ...(command?.options ?? [])].map(({ long }) => long);
      return command && (rest.join(" ").match(/--[\w-]+/g) ?? []).every((flag) => flags.includes(flag));
    };
    const spans = [...PAGES.values()].flatMap((page) => page.spans);
    const named = spans.filter((span) => /^(npx )?lackmus [a-z]/.test(span));
    expect(named).not.toEqual([]);
    expect(named.filter((span) => !callsIn(span).every(isReal))).toEqual([]);
  });

  test("the runners' commands are those of init", () => {
    const { text } = PAGES.get("docs/tests.md");
    for (const command of Object.values(TEST_COMMANDS)) expect(text).toContain(command);
  });
});

describe("data", () => {
  const strictly = (schema) => (text) => expect(schema.safeParse(JSON.parse(text)).error).toBeUndefined();
  const saved = (text) => project({ "example.json": text }).path("example.json");
  const settingsIn = (text) => readSettings(saved(text), "example.json");
  const asConfig = (text) => expect(() => projectWith(REPOSITORY, settingsIn(text))).not.toThrow();
  const asRules = (text) => expect(() => readRules(saved(text), "example.json")).not.toThrow();

  /** By a field that only this format has. The first that a block holds decides. */
  const FORMATS = {
    checks: asConfig,
    specs: asConfig,
    protected: asConfig,
    masks: asRules,
    tables: asRules,
    as: (text) => asRules(`{ "masks": [${text}] }`),
    kind: strictly(nodeSchema),
    floors: strictly(floorsSchema),
    steps: strictly(savedCounterexampleSchema),
    costUsd: (text) => expect(resolveAgent("./my-agent", {}).read(text).usage).toEqual(JSON.parse(text)),
    // These two belong to other programs, so only their calls of Lackmus can be checked.
    mcpServers: (text) => {
      const { command, args } = JSON.parse(text).mcpServers.lackmus;
      return expectAccepted(callsIn([command, ...args].join(" "))[0]);
    },
    hooks: async (text) => {
      const entries = Object.values(JSON.parse(text).hooks).flat();
      for (const { command } of entries.flatMap(({ hooks }) => hooks))
        await expectAccepted(callsIn(command)[0]);
    },
  };

  test.each(byPlace(blocksIn("json")))("the JSON at %s is valid", async (_place, { text }) => {
    const { value } = settingsIn(text);
    const field = Object.keys(FORMATS).find((each) => each in value);
    expect(field, "Add this block's format to FORMATS.").toBeDefined();
    await FORMATS[field](text);
  });

  test.each(byPlace(blocksIn("jsonl")))("the recording at %s is valid", (_place, { text }) => {
    for (const line of text.trim().split("\n")) strictly(lineSchema)(line);
  });

  test.each(byPlace(blocksIn("markdown")))("each id at %s is a criterion", (_place, { text }) => {
    const { specs } = readDocument(project({ "spec.md": text }).root, "spec.md");
    const ids = specs.flatMap(({ criteria }) => criteria.map(({ names }) => names[0].text));
    expect(ids).toEqual(text.match(/REQ-[\w-]+/g));
  });

  test.each(byPlace(blocksIn("fsharp")))("the trait at %s marks a test", (_place, { text }) => {
    const { keys, markers } = readSource(
      { root: REPOSITORY, file: "Tests.fs", textOf: () => text },
      nameSchemeOf("Tests.fs"),
    );
    expect(markers.map(({ on }) => keys.has(on))).toEqual([true]);
  });
});

/** What the shorter examples take for granted. */
const SURROUNDINGS = {
  "src/math.ts": "export const add = (a: number, b: number) => a + b;",
  "src/ledger.ts": "export class Ledger { deposit(amount: number) { return amount; } }",
  "twin/given.d.ts": `
    import type * as lackmus from "lackmus";
    declare global {
      ${["httpService", "moduleSystem", "postgres", "runTwin"].map((name) => `const ${name}: typeof lackmus.${name};`).join("\n")}
      type Remote<T> = lackmus.Remote<T>;
      const wallet: typeof import("./wallet.js").default;
      const rules: string;
      function spend(account: { balance: number }, amount: number): number;
      const assert: typeof import("node:assert");
      const test: typeof import("node:test").test;
    }`,
  "twin/wallet.ts": `
    export default twin("wallet", { model: () => ({ sessions: new Set() }), system: httpService({ command: "" }) });
    import { twin } from "lackmus";`,
};

test("the TypeScript and JavaScript examples have no type error", async () => {
  // The first twin's service is plain JavaScript, and runs below.
  const examples = blocksIn("ts", "js").filter(({ savedAs }) => savedAs !== "server.mjs");
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: "nodenext",
    moduleDetection: "force",
    types: ["node"],
    skipLibCheck: true,
  };
  const user = project({
    "package.json": { type: "module" },
    "tsconfig.json": { compilerOptions, include: ["twin"] },
    ...SURROUNDINGS,
    ...Object.fromEntries(examples.map(({ place, text }) => [`twin/${place.replace(/\W/g, "-")}.ts`, text])),
  }).withPackages();
  expect(await run(user.path("node_modules/.bin/tsc"), [], { cwd: user.root })).toMatchObject({
    code: 0,
    text: "",
  });
});

test("the first twin's page runs as written, and its planted fault gives the counterexample shown", async () => {
  const user = project().withPackages();
  const sideOf = (diff, sign) => diff.match(new RegExp(`(?<=^[ ${sign}]).*\n`, "gm")).join("");
  const env = { NODE: process.execPath, COMMAND };
  let printed = "";
  for (const { language, text, savedAs } of PAGES.get(FIRST_TWIN).blocks) {
    if (language === "text") expect(printed).toContain(text);
    else if (language === "diff") {
      expect(user.read(savedAs)).toContain(sideOf(text, "-"));
      user.write({ [savedAs]: user.read(savedAs).replace(sideOf(text, "-"), sideOf(text, "+")) });
    } else if (language === "sh") {
      for (const line of text.trim().split("\n")) {
        const script = line.replace("npx lackmus", '"$NODE" "$COMMAND"');
        const result = await run("sh", ["-c", script], { cwd: user.root, env });
        expect(result.code, `${line}\n${result.text}`).toBe(line.endsWith("# red") ? 1 : 0);
        printed = result.text;
      }
    } else user.write({ [savedAs]: text });
  }
  expect(printed).toContain("3 of 3 criteria Aligned");
  expect(user.has("twin/wallet.counterexamples")).toBe(true);
});

describe("the skill", () => {
  const { text, blocks, links } = PAGES.get(SKILL);

  test("follows the Agent Skills format, and still works when its folder is copied", () => {
    const { name, description } = parseYaml(/^---\n(.*?)\n---\n/s.exec(text)[1]);
    expect(name).toBe(basename(dirname(SKILL)));
    expect(description).toMatch(/^.{1,1024}$/);
    expect(links).toEqual([]);
    const pages = text.slice(text.indexOf("node_modules/lackmus/docs/")).match(/[\w-]+\.md/g);
    expect(pages.filter((page) => !PAGES.has(`docs/${page}`))).toEqual([]);
  });

  const SERVICE = `
    import { randomUUID } from "node:crypto";
    import { createServer } from "node:http";
    import { text } from "node:stream/consumers";
    const bookings = new Map();
    let free = 100;
    function answer(method, [, path, id], { seats }) {
      if (path === "reset") {
        bookings.clear();
        free = 100;
        return [204];
      }
      if (path === "seats") return [200, { free }];
      if (method === "POST") {
        if (seats < 1) return [400];
        if (seats > free) return [409];
        const made = randomUUID();
        bookings.set(made, seats);
        free -= seats;
        return [201, { id: made }];
      }
      if (!bookings.has(id)) return [404];
      if (method === "GET") return [200, { seats: bookings.get(id) }];
      free += bookings.get(id);
      bookings.delete(id);
      return [204];
    }
    createServer(async (request, response) => {
      const [status, body] = answer(request.method, request.url.split("/"), JSON.parse((await text(request)) || "{}"));
      response.writeHead(status).end(JSON.stringify(body));
    }).listen(Number(process.env.PORT), "127.0.0.1");`;

  test("its twin covers its spec, passes the litmus test, and finds a wrong boundary", async () => {
    const user = project({
      ...Object.fromEntries(blocks.flatMap((block) => (block.savedAs ? [[block.savedAs, block.text]] : []))),
      "server.mjs": SERVICE,
      "lackmus.json": {
        specs: ["requirements.md"],
        checks: { twin: { kind: "twin", files: ["twin"], steps: 100, seed: 1 } },
      },
    }).withPackages();
    expect((await user.lackmus("gate")).text).toContain("6 of 6 criteria Aligned");
    const litmus = await user.lackmus("twin", "--seed", "1", "--steps", "50", "--litmus");
    expect(litmus.code, litmus.text).toBe(0);
    user.write({ "server.mjs": SERVICE.replace("seats > free", "seats >= free") });
    expect((await user.lackmus("twin", "--seed", "1")).text).toContain("1. book({ seats: 100 })");
  });
});
