// What is protected by its name alone, whether it exists yet or not.

export type Reason =
  | "config"
  | "spec"
  | "twin"
  | "twin import"
  | "counterexample"
  | "parity"
  | "recording"
  | "parity rules"
  | "theorem"
  | "floor"
  | "code owners"
  | "CI"
  | "script"
  | "tool config"
  | "manifest"
  | "lockfile"
  | "listed"
  | "test"
  | "installed";

type Names = [reason: Reason, globs: string[]][];

const TOOLS = "vitest,vite,jest,babel,playwright,cypress,ava,eslint,stryker,karma,swc,nyc,c8";

/** From the top of the repository. */
export const AT_THE_TOP: Names = [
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
export const IN_THE_PROJECT: Names = [
  ["config", ["lackmus.json"]],
  ["recording", ["recordings/**", "parity/**"]],
];

/** In any folder of the project, and in the folders above it, where tools look too. */
export const BY_FILE_NAME: Names = [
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
      ...[`{${TOOLS}}.config.*`, "vitest.workspace.*", "{vitest,jest}.setup.*", "stryker.conf.*"],
      ...["{ts,js}config.json", "tsconfig.*.json", "biome.json{,c}", "node.config.json", "knip.json"],
      ...[".{babel,swc,mocha,eslint,nyc,c8,tap}rc{,.*}", ".eslintignore", ".dependency-cruiser.*"],
      ...[
        ".npmrc",
        ".yarnrc{,.yml}",
        ".pnpmfile.cjs",
        ".pnp.*",
        "bunfig.toml",
        "{Makefile,GNUmakefile,makefile}",
      ],
      ...["{j,J}ustfile", "conftest.py", "{site,user}customize.py", "{,.}pytest.{ini,toml}", "tox.ini"],
      ...[".stryker.conf{,ig}.*", "stryker-config.*", ".{lcov,coverage}rc"],
      ...["setup.cfg", "phpunit.xml{,.dist}", ".rspec"],
    ],
  ],
];

/** Jest puts what is in such a folder in place of a package, unasked. */
export const MOCKS = "__mocks__";
