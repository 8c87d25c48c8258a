import { symlinkSync } from "node:fs";
import { relative } from "node:path";
import { describe, expect, test } from "vitest";
import { compared, compareIn, components, workspace } from "../../support/components.js";
import { need } from "../../support/needs.js";
import { project, run } from "../../support/project.js";

const FOLDERS = [
  ...["packages/a", "packages/b", "packages/b/inner", "packages/.hidden", "packages/@scope/c", "apps/web"],
  ...["bin/tool", "packages/a/node_modules/dep", "packages/b/test/fixture"],
];
const TREE = {
  ...Object.fromEntries(FOLDERS.map((folder) => [`${folder}/package.json`, {}])),
  "packages/notes/README.md": "",
  ...components({ plan: [] }),
};
const foldersOf = ({ orphans }) => orphans.map(({ file }) => file.replace("/package.json", "")).sort();

describe("the members of a workspace", () => {
  test.each([
    [["packages/*", "./apps/web/", "bin/*", "missing/*"]],
    [{ packages: ["packages/**", "apps/*", "!packages/b/**", "!**/c"], nohoist: ["**"] }],
    [["packages/**", "!packages/b", "!!apps/*"]],
    [["!packages/a", "{packages,apps}/*", "!packages/b/**", "packages/b/inner"]],
  ])("are those that npm finds for %j", async (workspaces) => {
    const user = project({ ...TREE, "package.json": { name: "top", workspaces } });
    const where = ["exec", "--workspaces", "--offline", "--no-update-notifier", "--call", "pwd -P"];
    const { stdout } = await run("npm", where, { cwd: user.root });
    const byNpm = stdout
      .trim()
      .split("\n")
      .map((folder) => relative(user.root, folder));
    expect(byNpm.length).toBeGreaterThan(1);
    expect(foldersOf(await compareIn(user.root))).toEqual(byNpm.sort());
  });

  test("pnpm's file replaces the field, and its negations hold in any order", async () => {
    const result = await compared({
      ...TREE,
      "package.json": { workspaces: ["apps/*"] },
      "pnpm-workspace.yaml": "# ours\npackages:\n  - '!**/test/**'\n  - '!packages/a'\n  - packages/**\n",
    });
    expect(foldersOf(result)).toEqual(["packages/@scope/c", "packages/b", "packages/b/inner"]);
    expect(result.orphans[0].name).toBe("@scope/c");
  });

  test("pnpm needs no package.json at the top, and a file of settings alone leaves the field in force", async () => {
    expect(foldersOf(await compared({ ...TREE, "pnpm-workspace.yaml": "packages: [apps/*]" }))).toEqual([
      "apps/web",
    ]);
    const settings = {
      "pnpm-workspace.yaml": "nodeLinker: hoisted",
      "package.json": { workspaces: ["bin/*"] },
    };
    expect(foldersOf(await compared({ ...TREE, ...settings }))).toEqual(["bin/tool"]);
  });

  test("an ignored folder is left out, and a linked one is read where it lies", async () => {
    const user = project({ ...TREE, "package.json": { workspaces: ["packages/*"] }, ".gitignore": "b/" });
    symlinkSync("../apps/web", user.path("packages/web"));
    symlinkSync("nowhere", user.path("packages/dangling"));
    expect(foldersOf(await compareIn(user.root))).toEqual(["apps/web", "packages/a"]);
  });

  test("a package that git tracks counts, though an ignore rule matches it", async (context) => {
    need(context, "git");
    const user = project({ ...workspace({ api: { logs: "*" }, logs: {} }), ...components({ api: [] }) });
    await run("git", ["init"], { cwd: user.root });
    await run("git", ["add", "."], { cwd: user.root });
    user.write({ ".gitignore": "logs\nscratch", "packages/scratch/package.json": {} });
    expect((await compareIn(user.root)).convergence).toEqual({ api: "Diverged", logs: "Orphaned" });
  });

  test("a workspace in a subfolder counts once a component names one of its packages", async () => {
    const files = {
      "web/package.json": { workspaces: ["*"] },
      "web/ui/package.json": { name: "ui", dependencies: { "@x/kit": "*" } },
      "web/kit/package.json": { name: "@x/kit" },
      "web/old/package.json": { name: "old" },
    };
    expect(await compared({ ...files, ...components({ plan: [] }) })).toMatchObject({
      namesCode: false,
      orphans: [],
    });
    const { convergence } = await compared({ ...files, ...components({ ui: ["kit"], kit: [] }) });
    expect(convergence).toEqual({ ui: "Aligned", kit: "Aligned", old: "Orphaned" });
  });
});

describe("a dependency", () => {
  const withApi = (api, more = {}) => ({
    ...workspace({ ledger: {} }),
    "packages/api/package.json": { name: "api", ...api },
    ...components({ api: [], ledger: [] }),
    ...more,
  });

  test.each([
    ["ledger", "*"],
    ["ledger", ""],
    ["ledger", "^9.0.0"],
    ["ledger", "workspace:*"],
    ["ledger", "workspace:^1.0.0"],
    ["ledger", "npm:^1.0.0"],
    ["ledger", "catalog:"],
    ["ledger", "file:../ledger-1.0.0.tgz"],
    ["books", "workspace:ledger@*"],
    ["books", "workspace:../ledger"],
    ["books", "workspace:packages/ledger"],
    ["books", "npm:ledger@1"],
    ["books", "npm:ledger"],
    ["books", "file:../ledger"],
    ["books", "file:..\\ledger\\"],
    ["books", "link:../ledger"],
    ["books", "portal:../ledger"],
    ["books", "../ledger"],
  ])('"%s": "%s" is an edge', async (name, spec) => {
    const result = await compared(withApi({ dependencies: { [name]: spec } }));
    expect(result).toMatchObject({ problems: [], convergence: { api: "Diverged", ledger: "Aligned" } });
    expect(result.components[0].extra).toEqual([
      { component: "ledger", package: "ledger", file: "packages/api/package.json" },
    ]);
  });

  test.each([
    ["express", "^5"],
    ["ledger", "npm:@other/ledger@1"],
    ["api", "file:."],
    ["here", "link:.."],
    ["outside", "file:../../.."],
  ])('"%s": "%s" is none', async (name, spec) => {
    expect((await compared(withApi({ dependencies: { [name]: spec } }))).verdict).toBe("green");
  });

  test("an alias in a catalog is followed", async () => {
    const catalogs =
      "packages: [packages/*]\ncatalog: { books: 'npm:ledger@1' }\ncatalogs: { old: { ledger: 'npm:x@1' } }";
    const verdictWith = async (dependencies) =>
      (await compared(withApi({ dependencies }, { "pnpm-workspace.yaml": catalogs }))).verdict;
    expect(await verdictWith({ books: "catalog:" })).toBe("red");
    expect(await verdictWith({ ledger: "catalog:old" })).toBe("green");
  });

  test.each([
    ["peerDependencies", "Diverged"],
    ["optionalDependencies", "Diverged"],
    ["devDependencies", "Aligned"],
  ])("in %s satisfies dependsOn, and without it is %s", async (field, unlisted) => {
    const api = { [field]: { ledger: "*" } };
    expect((await compared(withApi(api))).convergence.api).toBe(unlisted);
    expect((await compared(withApi(api, components({ api: ["ledger"] })))).convergence.api).toBe("Aligned");
  });

  test("by path brings in a package that no workspace lists, even an ignored one", async () => {
    const vendored = { "vendor/x/package.json": { name: "x" }, ".gitignore": "vendor" };
    const result = await compared(withApi({ dependencies: { x: "file:../../vendor/x" } }, vendored));
    expect(result.convergence).toEqual({ api: "Diverged", ledger: "Aligned", x: "Orphaned" });
  });

  test.each([
    [{ dependencies: { gone: "workspace:*" } }, /"gone" is to come from the workspace/],
    [{ dependencies: { gone: "file:../gone" } }, /"\.\.\/gone", which is no folder/],
    [{ dependencies: { ledger: 1 } }, /version of "ledger" is no string/],
    [{ dependencies: ["ledger"] }, /"dependencies" is not an object/],
  ])("that cannot be followed is unknown: %j", async (api, message) => {
    expect(await compared(withApi(api, components({ api: ["ledger"] })))).toMatchObject({
      verdict: "unknown",
      convergence: { api: "Pending", ledger: "Aligned" },
      problems: [
        {
          file: "packages/api/package.json",
          line: expect.any(Number),
          message: expect.stringMatching(message),
        },
      ],
    });
  });

  test("on a sibling outside the project is none, where the project is one package of a workspace", async () => {
    const user = project({
      ...workspace({ ledger: {}, api: { ledger: "workspace:*" } }),
      "packages/api/.spot/api.json": { id: "api", kind: "component", name: "api" },
    });
    await run("git", ["init"], { cwd: user.root });
    expect(await compareIn(user.path("packages/api"))).toMatchObject({ verdict: "green", problems: [] });
  });
});

test.each([
  ["packages/ledger/package.json", '{ "name": "ledger", }', /trailing comma|comma follows/],
  ["packages/ledger/package.json", "[]", /no JSON object/],
  ["package.json", "{", /Broken JSON/],
  ["package.json", { workspaces: "packages/*" }, /"workspaces" is not a list/],
  ["pnpm-workspace.yaml", "packages:\n  - *\n", /Broken YAML/],
  ["pnpm-workspace.yaml", "- packages/*", /no settings/],
  ["pnpm-workspace.yaml", "packages:\n  - !packages/a\n", /"packages" is not a list/],
  ["packages/new/package.yaml", "name: new", /only package\.json/],
])("an unreadable %s (%j) is unknown, and nothing is Aligned or blamed", async (file, content, message) => {
  const result = await compared({
    ...workspace({ ledger: {}, api: { ledger: "*" }, spare: {} }),
    ...(file.endsWith("package.yaml") && { "pnpm-workspace.yaml": "packages: [packages/*]" }),
    ...components({ "comp-api": { name: "api", dependsOn: ["ledger"] }, ledger: [] }),
    [file]: content,
  });
  expect(result).toMatchObject({ verdict: "unknown", namesCode: true });
  expect(result.problems).toMatchObject([{ file, message: expect.stringMatching(message) }]);
  expect(result.convergence).toEqual({ "comp-api": "Pending", ledger: "Pending" });
});

describe("a dependency by name on a package that no workspace lists", () => {
  const files = {
    "package.json": { name: "shop", dependencies: { demo: "*" } },
    "packages/api/package.json": { name: "api", dependencies: { "@x/mail": "*", pg: "*", sample: "*" } },
    "packages/mail/package.json": { name: "@x/mail", dependencies: { shop: "*" } },
    "packages/shop/package.json": { name: "shop" },
    "examples/demo/package.json": { name: "demo" },
    "examples/pg/package.json": {},
    "test/sample/package.json": { name: "sample" },
  };
  const convergenceWith = async (nodes, more) =>
    (await compared({ ...files, ...components(nodes), ...more })).convergence;

  test("is an edge, and that package needs a node", async () => {
    expect(await convergenceWith({ api: [] })).toEqual({ api: "Diverged", "@x/mail": "Orphaned" });
    expect(await convergenceWith({ api: ["mail"], mail: [] })).toEqual({
      api: "Aligned",
      mail: "Diverged",
      shop: "Orphaned",
    });
  });

  test("is none from a workspace, which takes that name from the registry", async () => {
    const top = { "package.json": { workspaces: ["packages/api"] } };
    expect(await convergenceWith({ api: [] }, top)).toEqual({ api: "Aligned" });
  });
});

test("a broken workspace file does not switch the comparison off", async () => {
  const files = { "package.json": "{", "libs/one/package.json": { name: "@x/api" } };
  expect(await compared({ ...files, ...components({ api: [] }) })).toMatchObject({
    verdict: "unknown",
    namesCode: true,
  });
});

test("a fixture that the tests link, and packages outside the project, need no node", async () => {
  const user = project({
    "other/package.json": { name: "other" },
    "other/Other.csproj": "<Project/>",
    "own/package.json": {
      name: "own",
      dependencies: { other: "file:../other" },
      devDependencies: { sample: "file:test/sample" },
    },
    "own/test/sample/package.json": { name: "sample" },
    "own/App.csproj":
      '<Project><ItemGroup><ProjectReference Include="../other/Other.csproj"/></ItemGroup></Project>',
    "own/.spot/own.json": { id: "own", kind: "component", name: "own" },
    "own/.spot/app.json": { id: "app", kind: "component", name: "App" },
  });
  expect((await compareIn(user.path("own"))).convergence).toEqual({ own: "Aligned", app: "Aligned" });
});
