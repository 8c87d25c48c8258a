// Compares two versions of a manifest, a lockfile or a config file by meaning. A key that is not listed here counts.

import picomatch from "picomatch";
import type { TextOf } from "../../support/imports.js";
import { nameOf } from "../../support/paths.js";
import { COVERAGE } from "../protected/defaults.js";
import { differences, isPlainVersion, type Meaning } from "./differences.js";
import {
  type Data,
  goModule,
  ini,
  isData,
  json,
  jsonc,
  lineSet,
  requirements,
  toml,
  yaml,
} from "./formats.js";
import { ITS_CODE, setupPy } from "./setup-py.js";
import { msbuild, pom } from "./xml-projects.js";

interface Format extends Meaning {
  names: string[];
  /** `textOf` reads the other files of the same version. */
  read(text: string, path: string, textOf: TextOf): unknown;
  /** It names the project's own version, so honest work edits it. */
  isReleased?: true;
  /** For a tool, a pattern for the keys that it alone reads. They count only if a check runs it. */
  sections?: Record<string, string>;
  /** Without the file, a tool does what it does with an empty one. */
  isOptional?: true;
}

const NPM_LABELS =
  "description|keywords|author|contributors|maintainers|homepage|bugs|repository|funding|license|licenses|private|files|publishConfig|man|unpkg|jsdelivr";
const NPM_MAPS =
  "scripts|engines|dependencies|devDependencies|peerDependencies|peerDependenciesMeta|optionalDependencies";
const PYTHON_LABELS =
  "description|readme|keywords|authors|maintainers|license|license-files|classifiers|urls";
const SETUPTOOLS_LABELS =
  "description|summary|long_description|long_description_content_type|keywords|author|author_email|maintainer|maintainer_email|url|download_url|project_urls|license|license_file|license_files|classifiers|platforms";
const CARGO_LABELS =
  "description|keywords|categories|authors|homepage|repository|documentation|readme|license|license-file|publish|include|exclude";

const inSectionsOf = (tools: string[], start = ""): Record<string, string> =>
  Object.fromEntries(tools.map((tool) => [tool, start + tool]));
const INI_SECTIONS = {
  ...inSectionsOf(["flake8", "isort", "pycodestyle", "pydocstyle"]),
  mypy: "mypy(-.*)?",
  [COVERAGE]: "coverage:\\w+",
  tox: "tox(:tox)?|testenv(:.*)?|gh-actions|gh|travis",
};

const FORMATS: Format[] = [
  {
    names: ["package.json"],
    read: json,
    isReleased: true,
    labels: [NPM_LABELS],
    versions: ["version"],
    // The conditions in "exports" are tried in order, as are Jest's mappers.
    onlyUnordered: ["", NPM_MAPS],
    sections: {
      ...inSectionsOf([
        "prettier",
        "size-limit",
        "lint-staged",
        "husky",
        "commitlint",
        "release-it",
        "typedoc",
      ]),
      eslint: "eslintConfig|eslintIgnore",
      "semantic-release": "release",
      "tsc|tsd|tsgo|vue-tsc|typecheck|ts-node|ts-jest|attw|publint": "types|typings|typesVersions",
    },
  },
  {
    names: ["package-lock.json", "npm-shrinkwrap.json"],
    read: npmLock,
    isReleased: true,
    versions: ["version"],
  },
  { names: ["bun.lock"], read: jsonc, isReleased: true, versions: ["workspaces/*/version"] },
  {
    names: ["deno.json{,c}"],
    read: jsonc,
    isReleased: true,
    labels: ["description|license|publish"],
    versions: ["version"],
    onlyUnordered: ["", "imports"],
  },
  {
    names: ["pyproject.toml"],
    read: toml,
    isReleased: true,
    labels: [
      `project/${PYTHON_LABELS}`,
      "tool/flit/sdist",
      "tool/hatch/build/targets/sdist",
      `tool/poetry/${PYTHON_LABELS}|homepage|repository|documentation`,
    ],
    versions: ["project/version", "tool/poetry|commitizen/version", "tool/bumpversion/current_version"],
    sets: ["project/dependencies|dynamic", "project/optional-dependencies/*", "build-system/requires"],
    sections: {
      ...inSectionsOf(
        ["ruff", "mypy", "pylint", "pyright", "black", "isort", "codespell", "tox", "towncrier"],
        "tool\\.",
      ),
      [COVERAGE]: "tool\\.coverage",
    },
  },
  {
    names: ["setup.cfg"],
    read: ini,
    isReleased: true,
    labels: [`metadata/${SETUPTOOLS_LABELS}|${SETUPTOOLS_LABELS.replaceAll("_", "-")}`],
    versions: ["metadata/version", "bumpversion/current_version"],
    sets: ["options/install_requires", "options.extras_require/*"],
    sections: INI_SECTIONS,
    isOptional: true,
  },
  { names: ["setup.py"], read: (text) => setupPy(text, SETUPTOOLS_LABELS.split("|")), isReleased: true },
  { names: ["uv.lock", "Cargo.lock", "poetry.lock"], read: tomlLock, isReleased: true },
  {
    names: ["Cargo.toml"],
    read: toml,
    isReleased: true,
    labels: [
      `package/${CARGO_LABELS}`,
      `workspace/package/${CARGO_LABELS}`,
      "badges",
      "package/metadata/docs|playground",
    ],
    versions: ["package/version", "workspace/package/version"],
  },
  {
    names: ["composer.json"],
    read: json,
    isReleased: true,
    labels: ["description|keywords|homepage|readme|time|license|authors|support|funding"],
    versions: ["version"],
    onlyUnordered: ["", "require|require-dev|scripts"],
  },
  // The hash only tells Composer whether composer.json has changed.
  { names: ["composer.lock"], read: json, isReleased: true, labels: ["content-hash"] },
  { names: ["pom.xml"], read: pom, isReleased: true },
  {
    names: ["*.{cs,fs,vb}proj", "Directory.{Build,Packages}.{props,targets}"],
    read: msbuild,
    isReleased: true,
    onlyUnordered: [],
  },
  {
    names: ["build.gradle{,.kts}", "gradle.properties"],
    read: withoutOwnVersion(/^(version[ \t]*=?[ \t]*["']?)v?\d[\w.+-]*(?=["']?\r?$)/m),
    isReleased: true,
  },
  {
    names: ["mix.exs"],
    read: withoutOwnVersion(/^( +(?:@version|version:) ")\d[\w.+-]*(?=",?\r?$)/m),
    isReleased: true,
  },
  {
    names: ["Gemfile.lock"],
    read: withoutOwnVersion(/^(PATH\n {2}remote: \.\n {2}specs:\n {4}[\w-]+ \()\d[\w.-]*/m),
    isReleased: true,
  },
  { names: ["go.{mod,work}"], read: goModule, labels: ["retract"] },
  { names: ["go.sum"], read: lineSet },
  { names: ["*requirements*.txt"], read: requirements },
  { names: ["tox.ini"], read: ini, sections: INI_SECTIONS, isOptional: true },
  { names: ["{pytest,.pytest,mypy}.ini", ".coveragerc", ".flake8"], read: ini },
  { names: ["*.toml", "Pipfile"], read: toml },
  {
    names: ["{ts,js}config*.json", "biome.json{,c}", ".eslintrc.json"],
    read: jsonc,
    onlyUnordered: ["", "compilerOptions"],
  },
  { names: ["*.json", "{Pipfile,deno}.lock"], read: json, onlyUnordered: [] },
  { names: ["*.y{,a}ml"], read: yaml, labels: ["jobs/*/steps/*/name"] },
];

const MATCHERS = FORMATS.map((format) => ({ format, matches: picomatch(format.names, { dot: true }) }));

const formatOf = (path: string): Format | undefined =>
  MATCHERS.find(({ matches }) => matches(nameOf(path)))?.format;

export const holdsOwnVersion = (path: string): boolean => formatOf(path)?.isReleased === true;

/** The keys whose change bears on the checks. Nothing if the file cannot be read by meaning, so that any change counts. */
export function changedKeys(
  path: string,
  before: TextOf,
  after: TextOf,
  runs: (tool: string) => boolean,
): string[] | undefined {
  const format = formatOf(path);
  const texts = [before, after].map((textOf) => textOf(path) ?? (format?.isOptional && ""));
  // Bytes that are not UTF-8 all read as this character.
  if (!format || texts.some((text) => text === undefined || text.includes("\ufffd"))) return undefined;
  try {
    const [old, now] = [before, after].map((textOf, index) =>
      format.read((texts[index] as string).replace(/^\ufeff/, ""), path, textOf),
    );
    const keys = differences(old, now, { ...format, labels: labelsOf(format, texts[0] as string) });
    const isUnused = (key: string): boolean =>
      Object.entries(format.sections ?? {}).some(
        ([tool, pattern]) => new RegExp(`^(${pattern})(\\.|$)`).test(key) && !runs(tool),
      );
    return keys.filter((key) => !isUnused(key) && (key !== ITS_CODE || keys.length === 1));
  } catch {
    return undefined;
  }
}

/** A label is none where a script or a setting takes it in, as `$npm_package_description` and `%(url)s` do. */
function labelsOf({ labels }: Format, text: string): string[] | undefined {
  const isUnused = (key: string): boolean =>
    !text.includes(`npm_package_${key}`) && !text.includes(`%(${key})s`);
  return labels?.map((path) => path.replace(/[^/]+$/, (keys) => keys.split("|").filter(isUnused).join("|")));
}

/** The lockfile repeats some labels of the project and of its workspaces. */
function npmLock(text: string): unknown {
  const lock = json(text) as Data;
  for (const [place, entry] of Object.entries(lock.packages ?? {})) {
    if (!isData(entry)) continue;
    delete entry.license;
    delete entry.funding;
    if (!place.includes("node_modules") && isPlainVersion(entry.version)) delete entry.version;
  }
  return lock;
}

/** By name, and without the versions of the packages that lie in the repository. */
function tomlLock(text: string): unknown {
  const { package: packages = [], ...rest } = toml(text) as { package?: Data[]; metadata?: Data };
  const isPoetry = rest.metadata?.["content-hash"] !== undefined;
  const byName = new Map<unknown, Data[]>();
  for (const { version, ...entry } of packages) {
    const source = Object(entry.source);
    const isOwn = !isPoetry && (entry.source === undefined || "editable" in source || "virtual" in source);
    byName.set(entry.name, [...(byName.get(entry.name) ?? []), isOwn ? entry : { version, ...entry }]);
  }
  return { ...rest, package: Object.fromEntries(byName) };
}

/** For what is a program and no data: all of its text counts, but for the digits of its first own version. */
function withoutOwnVersion(line: RegExp): Format["read"] {
  return (text) => text.replace(line, "$1");
}
