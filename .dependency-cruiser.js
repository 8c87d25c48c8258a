// The layout of src/: imports point downward in LAYERS, or sideways without a cycle.

import { readdirSync, readFileSync } from "node:fs";

const LAYERS = [
  ["cli"],
  ["mcp"],
  ["loop", "report", "scaffold"],
  ["gate"],
  ["checks", "guard"],
  ["twin"],
  ["parity"],
  ["systems"],
  ["spec", "config", "source"],
  ["output"],
  ["secrets"],
  ["core"],
  ["support"],
];

const PAGE = "^src/report/html/page/";
/** All that the core may import, directly or not. */
const PURE_SUPPORT = "^src/support/(byte-views|errors|exact-json|lists|objects|text)\\.ts$";
const PURE_PACKAGES = "^(node:)?util$|^node_modules/(fastest-levenshtein|lossless-json)/";

/** @param {string[][]} layers */
const within = (layers) => `^src/(${layers.flat().join("|")})/`;

/** Each folder is a component in .spot/, which says what it may import. */
const COMPONENTS = readdirSync(".spot")
  .map((file) => JSON.parse(readFileSync(`.spot/${file}`, "utf8")))
  .filter(({ kind }) => kind === "component");
const folderOf = (id) => COMPONENTS.find((component) => component.id === id).name;

/** @type {import("dependency-cruiser").IConfiguration} */
export default {
  forbidden: [
    ...LAYERS.slice(1).map((layer, index) => ({
      name: `${layer[0]}-imports-downward`,
      severity: "error",
      from: { path: within([layer]) },
      to: { path: within(LAYERS.slice(0, index + 1)) },
    })),
    ...COMPONENTS.map(({ id, name, dependsOn }) => ({
      name: `${id}-as-in-the-graph`,
      severity: "error",
      from: { path: `^${name}/` },
      to: { path: "^src/[^/]+/", pathNot: [id, ...dependsOn].map((each) => `^${folderOf(each)}/`) },
    })),
    {
      name: "no-cycle",
      severity: "error",
      from: {},
      to: { circular: true },
    },
    {
      name: "known-folders-only",
      severity: "error",
      from: {},
      to: { path: "^src/[^/]+/", pathNot: within(LAYERS) },
    },
    {
      name: "page-runs-in-a-browser",
      severity: "error",
      from: { path: PAGE },
      to: {
        pathNot: [PAGE, "node_modules/", "^src/(support/lists|gate/judgement/grades)\\.ts$"],
        dependencyTypesNot: ["type-only"],
      },
    },
    {
      name: "no-dev-dependency",
      severity: "error",
      // Its packages are bundled into it.
      from: { pathNot: PAGE },
      to: { dependencyTypes: ["npm-dev"], dependencyTypesNot: ["type-only", "npm"] },
    },
    { name: "resolvable", severity: "error", from: {}, to: { couldNotResolve: true } },
    {
      name: "core-does-no-io",
      severity: "error",
      from: { path: ["^src/core/", PURE_SUPPORT] },
      to: { pathNot: ["^src/core/", PURE_SUPPORT, PURE_PACKAGES] },
    },
    {
      name: "fast-check-behind-its-adapter",
      severity: "error",
      from: { pathNot: ["^src/twin/(fast-check|rng)\\.ts$", "^src/index\\.ts$"] },
      to: { path: "node_modules/(fast-check|pure-rand)/", dependencyTypesNot: ["type-only"] },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
