import { describe, expect, test } from "vitest";
import { components, workspace } from "../support/components.js";
import { mathProject, scriptedAgent, UNIT } from "../support/guarded.js";
import { need } from "../support/needs.js";
import { callInProcess, convergenceOf, project } from "../support/project.js";

callInProcess();

const CODE = workspace({ api: { ledger: "*" }, ledger: {}, mail: {} });
const RIGHT = components({ api: ["ledger"], ledger: [], mail: [], plan: [] });
const WRONG = components({ api: [], ledger: [], plan: [] });

describe("sync-code", () => {
  test("shows each convergence, and writes only with --write", async () => {
    const user = project({ ...CODE, ...WRONG });
    const before = user.snapshot();
    const { code, stdout } = await user.lackmus("sync-code");
    expect(code).toBe(1);
    expect(stdout).toMatch(
      /^Components\n +Diverged api .*\n +Extra: packages\/api\/package\.json depends on "ledger".*Aligned +ledger.*Pending +plan.*Orphaned mail .*red: .*would update \.spot\/api\.json/s,
    );
    expect(user.snapshot()).toEqual(before);

    const written = await user.json("sync-code", "--write");
    expect(written).toMatchObject({ code: 1, version: 1, verdict: "red", written: true });
    expect(written.nodes.at(-1)).toMatchObject({ id: "mail", kind: "component", convergence: "Orphaned" });
    const stored = ["api", "ledger", "plan"].map((id) => JSON.parse(user.read(`.spot/${id}.json`)));
    expect(stored.map(({ convergence }) => convergence)).toEqual(["Diverged", "Aligned", "Pending"]);
    expect(Object.keys(user.snapshot())).toEqual(Object.keys(before));
    expect((await user.json("sync-code")).changes).toEqual([]);
  });

  test("takes no stored value for a measure, and writes nothing if a reference leads nowhere", async () => {
    const user = project({
      ...workspace({ api: { gone: "workspace:*" }, ledger: {} }),
      ...components({ api: { convergence: "Aligned" }, ledger: [] }),
    });
    const before = user.snapshot();
    const result = await user.json("sync-code", "--write");
    expect(result).toMatchObject({
      code: 2,
      written: false,
      problems: [{ file: "packages/api/package.json" }],
    });
    expect(convergenceOf(result).api).toBe("Pending");
    expect(user.snapshot()).toEqual(before);
  });

  test("prints a package's name as text", async () => {
    const user = project({ "package.json": { name: "a\u001b[2J\ngreen: b" }, ...components({ plan: [] }) });
    const { stdout } = await user.lackmus("sync-code");
    expect(stdout).toMatch(/Orphaned a green: b/);
    expect(stdout).not.toContain("\u001b");
  });
});

describe("the gate", () => {
  const withCode = (files) =>
    mathProject({ ...CODE, "package.json": { type: "module", workspaces: ["packages/*"] }, ...files });

  test("is green with a Pending component, and diff shows one that Diverged", async () => {
    const user = withCode(RIGHT);
    const result = await user.json("gate");
    expect(result).toMatchObject({ code: 0, checks: [{ name: "components" }, { name: "unit" }] });
    expect(convergenceOf(result)).toMatchObject({ api: "Aligned", plan: "Pending" });
    expect(await user.write(WRONG).lackmus("diff")).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/Diverged api .*\n +Extra: packages\/api\/package\.json/),
    });
  });

  test("leaves components alone that name no code, whatever the manifests hold", async () => {
    const user = withCode({ ...components({ ui: ["core"], core: [] }), "packages/mail/package.json": "{" });
    const result = await user.json("gate");
    expect(result).toMatchObject({ code: 0, checks: [{ name: "unit" }] });
    expect(convergenceOf(result)).toMatchObject({ ui: null, core: null });
  });

  test("under guard, a deleted manifest is an alarm, and the base's is compared", async (context) => {
    need(context, "git");
    const user = withCode({ ...RIGHT, "lackmus.json": {} }).commit();
    user.sh("rm -r packages/mail");
    const result = await user.json("gate", "--base", "HEAD", "--sandbox", "off");
    expect(result).toMatchObject({ code: 3, checks: [{ name: "components", verdict: "green" }] });
  });

  describe("under guard, with the manifests set free", () => {
    const freed = { "lackmus.json": { checks: { components: UNIT }, protected: ["!packages/**"] } };

    test("renaming every package does not switch the comparison off", async (context) => {
      need(context, "git");
      const user = withCode({ ...WRONG, ...freed }).commit();
      user.sh("rm -r packages");
      user.write({
        "packages/one/package.json": { dependencies: { two: "*" } },
        "packages/two/package.json": {},
      });
      const result = await user.json("gate", "--base", "HEAD", "--sandbox", "off");
      expect(result).toMatchObject({ code: 1, checks: [{ name: "sync-code" }, { name: "components" }] });
      expect(convergenceOf(result)).toMatchObject({ api: "Diverged", ledger: "Diverged", plan: "Pending" });
    });

    test.for([
      ["the top", "packages/mail", {}, "Diverged"],
      ["the top, now the only package", "packages", {}, "Diverged"],
      ["a test project", "packages/mail", { "tests/mail.csproj": "<Project/>" }, "Diverged"],
      [
        "a package that moved",
        "packages/mail",
        { "packages/post/package.json": { name: "mail" } },
        "Aligned",
      ],
    ])("a deleted package whose name falls to %s", async ([, deleted, added, mail], context) => {
      need(context, "git");
      const top = { "package.json": { name: "mail", type: "module", workspaces: ["packages/*"] } };
      const user = withCode({ ...RIGHT, ...freed, ...top }).commit();
      user.sh(`rm -r ${deleted}`);
      const result = await user.write(added).json("gate", "--base", "HEAD", "--sandbox", "off");
      expect(convergenceOf(result).mail).toBe(mail);
    });

    test("a component that has lost its package is approved by its id", async (context) => {
      need(context, "git");
      const user = withCode({ ...RIGHT, ...freed }).commit();
      user.sh("rm -r packages/mail");
      const gate = (...flags) => user.json("gate", "--base", "HEAD", "--sandbox", "off", ...flags);
      expect(await gate()).toMatchObject({ code: 1, guard: { approval: { flag: "--approve mail" } } });
      expect((await gate("--approve", "mail")).code).toBe(0);
    });

    test("a new ignore rule hides no package from a loop, whose prompt names the edge", async (context) => {
      need(context, "git");
      const user = withCode({ ...WRONG, ...freed }).commit();
      const agent = scriptedAgent(
        { ".gitignore": "packages/mail", "packages/api/package.json": { name: "api" } },
        "rm -r packages/mail",
      );
      const result = await user.json("loop", "--agent", agent.command, "--sandbox", "off");
      expect(agent.prompt(1)).toMatch(
        /- api: Diverged\. Extra: packages\/api\/package\.json depends on "ledger"/,
      );
      expect(agent.prompt(2)).toContain("- mail: Orphaned.");
      expect(result).toMatchObject({ code: 0, attempts: [{ verdict: "red" }, { verdict: "green" }] });
    });
  });
});
