import { describe, expect, test } from "vitest";
import { compared, components, workspace } from "../../support/components.js";
import { nodeFiles } from "../../support/nodes.js";

describe("convergence", () => {
  const code = workspace({ api: { ledger: "*", mail: "*" }, ledger: {}, mail: {}, audit: {} });
  const others = { ledger: [], mail: [], audit: [] };

  test("equal edges are Aligned, and a component with no code is Pending without making it red", async () => {
    expect(
      await compared({ ...code, ...components({ ...others, api: ["mail", "ledger"], plan: ["api"] }) }),
    ).toMatchObject({
      verdict: "green",
      summary: "4 of 5 components as in the code, 1 Pending",
      convergence: { api: "Aligned", ledger: "Aligned", mail: "Aligned", audit: "Aligned", plan: "Pending" },
    });
  });

  test("Diverged names each extra and each missing edge, with its file", async () => {
    const { node, convergence, verdict } = await compared({
      ...code,
      ...components({ api: ["audit", "plan"], ledger: [], audit: [], plan: [] }),
    });
    expect(verdict).toBe("red");
    expect(convergence).toMatchObject({ api: "Diverged", ledger: "Aligned", mail: "Orphaned" });
    expect(node("api").reason.split("\n")).toEqual([
      'Extra: packages/api/package.json depends on "ledger" (ledger), which "dependsOn" lacks.',
      'Extra: packages/api/package.json depends on "mail" (no component), which "dependsOn" lacks.',
      "Missing: packages/api/package.json does not depend on audit.",
      "Missing: packages/api/package.json does not depend on plan, which has no code.",
    ]);
    expect(node("api").next).toContain(".spot/api.json");
  });

  test("a missing edge alone is red, and so is an Orphaned package alone", async () => {
    const api = ["ledger", "mail"];
    expect((await compared({ ...code, ...components({ ...others, api, mail: ["audit"] }) })).verdict).toBe(
      "red",
    );
    expect((await compared({ ...code, ...components({ api, ledger: [], mail: [] }) })).verdict).toBe("red");
  });

  test("an edge that is used through another package is not a direct one", async () => {
    const chain = workspace({ a: { b: "*" }, b: { c: "*" }, c: {} });
    const { convergence } = await compared({ ...chain, ...components({ a: ["b", "c"], b: ["c"], c: [] }) });
    expect(convergence).toEqual({ a: "Diverged", b: "Aligned", c: "Aligned" });
  });

  test("edges to other kinds, and to components that are no package, are not compared", async () => {
    const { convergence, verdict } = await compared({
      ...workspace({ api: {} }),
      ...components({ api: ["db", "users"], users: { path: false } }),
      ...nodeFiles({ id: "db", kind: "infra", resource: "db", provider: "us" }),
    });
    expect({ verdict, convergence }).toEqual({ verdict: "green", convergence: { api: "Aligned" } });
  });

  test("a cycle is red even where the code has it too, and nothing is Aligned", async () => {
    const result = await compared({
      ...workspace({ a: { b: "*" }, b: { a: "*" } }),
      ...components({ a: ["b"], b: ["a"] }),
    });
    expect(result).toMatchObject({ verdict: "red", convergence: { a: "Pending", b: "Pending" } });
  });

  test("with no component that is Aligned it is not green", async () => {
    expect((await compared(components({ plan: [] }))).verdict).toBe("red");
    expect((await compared({ "lackmus.json": { specs: [] } })).verdict).toBe("unknown");
  });

  test("an Orphaned package never takes the id of a node", async () => {
    const { convergence } = await compared({
      ...workspace({ api: {}, mail: {} }),
      ...components({ mail: { name: "api" } }),
    });
    expect(convergence).toEqual({ mail: "Aligned", "./packages/mail/package.json": "Orphaned" });
  });
});

describe("a component names", () => {
  const code = {
    "package.json": { name: "shop", workspaces: ["libs/*"] },
    "libs/books/package.json": { name: "@shop/ledger" },
    "libs/one/package.json": { name: "@a/util" },
    "libs/two/package.json": { name: "@b/util" },
    "tools/gen/package.json": { name: "gen" },
    "test/fixtures/package.json": { name: "sample" },
  };
  const named = async (fields, more) => {
    const result = await compared({ ...code, ...components({ c: fields, ...more }) });
    return { ...result, file: result.components.find(({ id }) => id === "c").package?.file };
  };

  test.each([
    [{ name: "@shop/ledger" }, "libs/books/package.json", true],
    [{ name: "ledger" }, "libs/books/package.json", true],
    [{ name: "books" }, "libs/books/package.json", true],
    [{ name: "gen", path: "./libs\\one/" }, "libs/one/package.json", true],
    [{ path: "libs/two/package.json" }, "libs/two/package.json", true],
    [{ name: "gen" }, "tools/gen/package.json", true],
    [{ path: "." }, "package.json", true],
    [{ name: "shop" }, "package.json", false],
    [{ name: "ledger", path: "libs/later" }, undefined, true],
    [{ name: "Ledger" }, undefined, false],
    [{ name: "sample" }, undefined, false],
  ])("by %j the package %s, and switches the gate's comparison on: %s", async (fields, file, namesCode) => {
    expect(await named(fields)).toMatchObject({ file, namesCode, problems: [] });
  });

  test("a name that fits two packages is unknown, until another component takes one", async () => {
    expect(await named({ name: "util" })).toMatchObject({
      verdict: "unknown",
      problems: [
        { file: ".spot/c.json", message: '"util" fits libs/one/package.json and libs/two/package.json.' },
      ],
    });
    expect((await named({ name: "util" }, { d: { name: "@a/util" } })).file).toBe("libs/two/package.json");
  });

  test("two components of one package are unknown", async () => {
    const { problems } = await named({ name: "ledger" }, { d: { name: "ledger" } });
    expect(problems).toMatchObject([{ message: "c and d both name libs/books/package.json." }]);
  });

  test("a dependency that fits two packages is unknown", async () => {
    const { problems } = await compared({
      ...workspace({ api: { x: "*" }, x: {} }),
      "packages/y/package.json": { name: "x" },
      ...components({ api: ["x"], x: { path: "packages/x" }, y: { path: "packages/y" } }),
    });
    expect(problems).toMatchObject([{ message: expect.stringContaining('A dependency on "x" fits') }]);
  });

  test("the member, where the top has the same name", async () => {
    const result = await compared({
      ...workspace({ top: {}, api: { top: "*" } }),
      ...components({ top: [], api: ["top"] }),
    });
    expect(result).toMatchObject({ verdict: "green", convergence: { top: "Aligned", api: "Aligned" } });
  });

  test("a package that was dropped from the workspaces, so that its edges still count", async () => {
    const { convergence } = await compared({
      ...workspace({ api: { ledger: "*" }, ledger: {} }),
      "package.json": { workspaces: [] },
      ...components({ api: [], ledger: [] }),
    });
    expect(convergence).toEqual({ api: "Diverged", ledger: "Aligned" });
  });

  test.each(["../other", "/etc", "a/../..", "..\\other", "C:\\code", "", true])(
    "nothing by the path %j",
    async (path) => {
      await expect(named({ path })).rejects.toThrow(/\.spot\/c\.json:\d+:\d+: "path"/);
    },
  );
});

describe("a single package", () => {
  const single = { "package.json": { name: "@me/wallet", dependencies: { pg: "^8" } } };

  test("is Aligned with its component, and Orphaned without", async () => {
    expect(await compared({ ...single, ...components({ wallet: [] }) })).toMatchObject({
      verdict: "green",
      namesCode: true,
    });
    const unnamed = await compared({ ...single, ...components({ api: [] }) });
    expect(unnamed).toMatchObject({
      namesCode: false,
      convergence: { api: "Pending", "@me/wallet": "Orphaned" },
    });
  });

  test("is Pending, not Diverged, if it depends on components that are folders in it", async () => {
    const { convergence } = await compared({ ...single, ...components({ wallet: ["ledger"], ledger: [] }) });
    expect(convergence).toEqual({ wallet: "Pending", ledger: "Pending" });
  });
});
