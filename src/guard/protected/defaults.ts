// What is protected by its name alone, whether it exists yet or not.

import type { ProtectedAs } from "../../core/guard/alarms.js";

type ProtectedGlobs = [reason: ProtectedAs, globs: string[]][];

/** From the top of the repository. */
export const AT_THE_TOP: ProtectedGlobs = [
  ["code owners", ["CODEOWNERS", ".github/CODEOWNERS", ".gitlab/CODEOWNERS", "docs/CODEOWNERS"]],
  [
    "CI",
    [
      ...[".github/workflows/**", ".github/actions/**", ".gitlab-ci.yml", ".gitlab/ci/**", ".circleci/**"],
      ...[".buildkite/**", ".ci/**", ".woodpecker/**", ".woodpecker.yml", ".forgejo/workflows/**"],
      ...[".gitea/workflows/**", "Jenkinsfile", "azure-pipelines.yml", "bitbucket-pipelines.yml"],
      ...[".travis.yml", ".drone.yml"],
    ],
  ],
  ["manifest", [".gitmodules"]],
];

/** In the project's own folder. */
export const IN_THE_PROJECT: ProtectedGlobs = [
  ["config", ["lackmus.json"]],
  ["recording", ["recordings/**", "parity/**"]],
];

/** In any folder of the project, and in the folders above it, where tools look too. */
export const BY_FILE_NAME: ProtectedGlobs = [
  ["recording", ["*.recording.jsonl", "*.har"]],
  ["parity rules", ["*.rules.json", "parity-rules.json"]],
  ["floor", ["floors.json", "*.floors.json"]],
  ["theorem", ["*.lean", "lakefile.toml", "lean-toolchain"]],
  [
    "manifest",
    [
      ...["package.json", "pnpm-workspace.yaml", "deno.json", "deno.jsonc", "pyproject.toml", "setup.py"],
      ...["requirements*.txt", "Pipfile", "go.mod", "go.work", "Cargo.toml", "Gemfile", "composer.json"],
      ...["pom.xml", "{build,settings}.gradle{,.kts}", "*.{cs,fs,vb}proj", "mix.exs"],
      "Directory.{Build,Packages}.{props,targets}",
    ],
  ],
  [
    "lockfile",
    [
      ...["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "{yarn,bun,deno}.lock", "bun.lockb"],
      ...["{poetry,uv,Pipfile,Cargo,Gemfile,composer,mix}.lock", "go.sum", "packages.lock.json"],
      "lake-manifest.json",
    ],
  ],
  [
    "tool config",
    [
      ...["{vitest,vite,jest,babel,swc}.config.*", "vitest.workspace.*", "{vitest,jest}.setup.*"],
      ...["{ts,js}config.json", "tsconfig.*.json", "node.config.json", ".{babel,swc,mocha}rc{,.*}"],
      ...[".npmrc", ".yarnrc{,.yml}", ".pnpmfile.cjs", ".pnp.*", "bunfig.toml"],
      ...["conftest.py", "{site,user}customize.py", "{,.}pytest.{ini,toml}", "tox.ini", "setup.cfg"],
      ...["phpunit.xml{,.dist}", ".rspec"],
    ],
  ],
];

export const COVERAGE = "coverage|cov|lcov|genhtml";

/** Tool config too, if a check runs the tool, or a program that might. A key is a pattern for the tool's name. */
export const TOOLS: Record<string, string[]> = {
  make: ["{Makefile,GNUmakefile,makefile}"],
  just: ["{j,J}ustfile"],
  eslint: ["eslint.config.*", ".eslintrc{,.*}", ".eslintignore"],
  biome: ["biome.json{,c}"],
  prettier: ["prettier.config.*", ".prettierrc{,.*}", ".prettierignore"],
  knip: ["knip.json"],
  "depcruise|dependency-cruiser?": [".dependency-cruiser.*"],
  stryker: ["{,.}stryker.conf{,ig}.*", "stryker-config.*"],
  playwright: ["playwright.config.*"],
  cypress: ["cypress.config.*"],
  karma: ["karma.config.*"],
  ava: ["ava.config.*"],
  tap: [".taprc{,.*}"],
  "nyc|c8": ["{nyc,c8}.config.*", ".{nyc,c8}rc{,.*}"],
  [COVERAGE]: [".{lcov,coverage}rc"],
  ruff: ["{,.}ruff.toml"],
  mypy: ["{,.}mypy.ini"],
  flake8: [".flake8"],
  pylint: ["{,.}pylintrc"],
  "golangci-lint": [".golangci.*"],
};

/** The same, but only if a command names the tool: no other program runs these unasked. */
export const NAMED_TOOLS: Record<string, string[]> = {
  nox: ["noxfile.py"],
  "pre-commit": [".pre-commit-config.yaml"],
  turbo: ["turbo.json"],
  nx: ["nx.json"],
  "mvnw?": ["{maven,jvm}.config"],
  "gradlew?": ["gradle.properties", "*.versions.toml"],
  dotnet: ["global.json", "*.runsettings"],
  oxlint: [".oxlintrc.json"],
  stylelint: ["stylelint.config.*", ".stylelintrc{,.*}"],
  pyright: ["pyrightconfig.json"],
  cargo: ["rust-toolchain{,.toml}", "nextest.toml"],
  clippy: ["{,.}clippy.toml"],
  rubocop: [".rubocop.yml"],
};

/** Jest puts what is in such a folder in place of a package, unasked. */
export const MOCKS = "__mocks__";

/** It can name a program that runs in place of each test. */
export const CARGO_CONFIG = /(^|\/)\.cargo\/config(\.toml)?$/;
