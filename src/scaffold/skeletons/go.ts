// Skeletons for Go: subtests, since their names can hold a marker.

import { basename, dirname } from "node:path";
import { packageOf } from "../../source/modules.js";
import { literal } from "../../source/quoting.js";
import { testsIn } from "../../source/tests.js";
import { mistake } from "../../support/errors.js";
import { filesNamed, textOrEmpty } from "../nearby.js";
import type { Writer } from "./language.js";
import { pascalCase, snakeCase, uniqueNames } from "./names.js";

const KEYWORD =
  /^(break|case|chan|const|continue|default|defer|else|fallthrough|for|func|go|goto|if|import|interface|map|package|range|return|select|struct|switch|type|var)$/;

export const writeGo: Writer = (skeletons, path) => {
  const stem = /^([^._].*)_test\.go$/.exec(basename(path))?.[1];
  if (stem === undefined) {
    const fix = "Give --out a name such as spec_test.go.";
    throw mistake('Go runs only files that end in "_test.go" and start with neither "." nor "_".', fix);
  }
  const neighbours = filesNamed(dirname(path), /^[^._].*\.go$/);
  const taken = neighbours
    .filter((file) => file.endsWith("_test.go"))
    .flatMap(
      (file) => testsIn(file, textOrEmpty(file))?.declarations.flatMap(({ path: [name = ""] }) => name) ?? [],
    );
  // TestMain would take the place of the package's runner.
  const name = uniqueNames(["TestMain", ...taken])(`Test${pascalCase(stem)}`);
  const tests = skeletons.map(
    ({ label, failure }) =>
      `\tt.Run(${literal(label)}, func(t *testing.T) {\n\t\tt.Fatal(${literal(failure)})\n\t})\n`,
  );
  const code = `package ${packageAmong(neighbours) ?? packageNamedAfter(dirname(path))}

import "testing"

func ${name}(t *testing.T) {
${tests.join("\n")}}
`;
  return { code, notes: [] };
};

/** A generator that the build ignores is often `package main`, beside another package's files. */
function packageAmong(files: string[]): string | undefined {
  const names = files
    .filter((file) => !/^\/\/(go:build| \+build) (ignore|tools)\b/m.test(textOrEmpty(file)))
    .flatMap((file) => packageOf(file, textOrEmpty(file)) ?? []);
  return names.find((name) => !name.endsWith("_test")) ?? names[0];
}

function packageNamedAfter(folder: string): string {
  const name = snakeCase(basename(folder)).replaceAll("_", "");
  return /^[a-z]/.test(name) && !KEYWORD.test(name) ? name : `spec${name}`;
}
