// What toolchains write in the home folder, which is otherwise read-only in the sandbox.

import { mkdirSync, symlinkSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { exists, itemsIn } from "../support/files.js";
import { unique } from "../support/lists.js";
import { findProgram } from "../support/programs.js";

/** The program that needs it, the variable that moves it, its usual place, and the parts of it that hold no program. */
const CACHES: [program: string, variable: string, usual: string, parts?: string[]][] = [
  ["go", "XDG_CACHE_HOME", ".cache"],
  ["go", "GOCACHE", ".cache/go-build"],
  ["go", "GOMODCACHE", "go/pkg/mod"],
  ["go", "GOPATH", "go", ["pkg"]],
  ["npm", "npm_config_cache", ".npm"],
  ["java", "", ".m2"],
  ["java", "GRADLE_USER_HOME", ".gradle"],
  ["sbt", "", ".", [".sbt", ".ivy2"]],
  ["dotnet", "DOTNET_CLI_HOME", ".", [".dotnet", ".nuget", ".local/share/NuGet"]],
  ["dotnet", "NUGET_PACKAGES", ".nuget/packages"],
  ["cargo", "CARGO_HOME", ".cargo", ["registry", "git"]],
];
/** Of the caches in XDG_CACHE_HOME, those that programs only read, and cannot do without. */
const INSTALLED_IN_CACHE =
  /^(ms-playwright|puppeteer|Cypress|pypoetry|node|deno|huggingface|selenium|prisma)/;

function foldersOf([program, variable, usual, parts = ["."]]: (typeof CACHES)[number]): string[] {
  const [moved = ""] = (process.env[variable] ?? "").split(delimiter);
  const homes = unique([homedir(), ...(program === "java" ? homeOfAccount() : [])]);
  const places = [...(isAbsolute(moved) ? [moved] : []), ...homes.map((home) => join(home, usual))];
  return places.flatMap((place) => parts.map((part) => join(place, part)));
}

/** The JVM goes by this one, and not by HOME. */
function homeOfAccount(): string[] {
  try {
    return [userInfo().homedir];
  } catch {
    // A container may run as a user without an account.
    return [];
  }
}

export function homeCaches(): string[] {
  return CACHES.flatMap(foldersOf);
}

/** What a program downloads in its first run should be there for the next. */
export function makeHomeCaches(): void {
  for (const cache of CACHES) {
    for (const folder of foldersOf(cache)) {
      try {
        if (!exists(folder) && findProgram(cache[0])) mkdirSync(folder, { recursive: true });
      } catch {
        // It cannot be written outside the sandbox either.
      }
    }
  }
}

/** Where any other program makes a folder of its own when it first runs. */
export function homeFolders(): string[] {
  return ["", ".config", ".local", ".local/share", ".local/state"].map((name) => join(homedir(), name));
}

/** For a process that may not write the real caches: variables that lead to new ones in `temp`. */
export function emptyCachesIn(temp: string): Record<string, string> {
  const [real, cache] = [homeCaches()[0] as string, join(temp, "cache")];
  mkdirSync(cache);
  for (const { name } of itemsIn(real))
    if (INSTALLED_IN_CACHE.test(name)) symlinkSync(join(real, name), join(cache, name));
  return { XDG_CACHE_HOME: cache, GOCACHE: join(cache, "go-build"), npm_config_cache: join(temp, "npm") };
}
