// Skeletons in each language: their names, their literals, and what their own compilers and runners make of them.

import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { openProject } from "../../src/config/project.js";
import { init } from "../../src/scaffold/init.js";
import { skeletonTargetOf } from "../../src/scaffold/skeletons/framework.js";
import { renderSkeletons } from "../../src/scaffold/skeletons/skeletons.js";
import { asciiLiteral, literal, utf16Literal } from "../../src/source/quoting.js";
import { JUNIT_CONSOLE, need } from "../support/needs.js";
import { nodeFiles, spec } from "../support/nodes.js";
import { callInProcess, convergenceOf, project } from "../support/project.js";

callInProcess();

const TITLE = `it's """ \`\${x}\` */ *) // \\u000a \\uZZ %d [spot: GHOST]\n\0\u2028\u202e\ufeff\u{e0041}\ud800 é😀 \\`;
const IDS = ["R-1", "r.1", "R_1", "r-1-2", "1", "要件", "требование", "class", "é"];
const NODES = IDS.map((id) => ({ id, title: TITLE }));
const ONE = [{ id: "R-1", title: "It works" }];
const anyText = fc
  .array(fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom(...TITLE)))
  .map((parts) => parts.join(""));

const render = (framework, file, files = {}, nodes = ONE) =>
  renderSkeletons(nodes, framework, project(files).path(file));

describe("users' text", () => {
  test("comes back from a literal as it was, and nothing in the literal is unseen", () => {
    fc.assert(
      fc.property(anyText, (text) => {
        const legal = text.toWellFormed().replace(/[\ufffe\uffff]/g, "\ufffd");
        expect([JSON.parse(utf16Literal(text)), JSON.parse(asciiLiteral(text))]).toEqual([legal, legal]);
        expect(literal(text) + utf16Literal(text)).not.toMatch(/[\p{C}\u2028\u2029]/u);
        expect(asciiLiteral(text)).toMatch(/^[ -~]*$/);
      }),
      { seed: 7, numRuns: 300 },
    );
  });

  test("comes back from Python's own parser", (context) => {
    need(context, "python3");
    const texts = fc
      .sample(anyText, { seed: 7, numRuns: 200 })
      .map((text) => text.toWellFormed().replace(/[\ufffe\uffff]/g, ""));
    const input = `import json\nprint(json.dumps([${texts.map((text) => `""${literal(`x${text}`)}""`)}]))`;
    expect(JSON.parse(execFileSync("python3", ["-W", "error", "-"], { input }))).toEqual(
      texts.map((text) => `x${text}`),
    );
  });

  test.each([
    ["pytest", "test_a.py", /def (\w+)/g],
    ["xunit", "A.cs", /void (\w+)\(/g],
    ["xunit", "A.fs", /let (\w+) /g],
    ["junit", "ATest.java", /void (\w+)\(/g],
  ])(
    "changes nothing but literals for %s in %s, and each id gets a name of its own",
    (framework, file, names) => {
      const outsideLiterals = (nodes) =>
        render(framework, file, {}, nodes).code.replace(/"(?:[^"\\\n]|\\.)*"/g, '""');
      const code = outsideLiterals(NODES);
      expect(code).toBe(outsideLiterals(IDS.map((id) => ({ id, title: "plain" }))));
      expect(new Set([...code.matchAll(names)].map(([, name]) => name)).size).toBe(IDS.length);
    },
  );
});

describe("names fit the file", () => {
  const XUNIT = '<PackageReference Include="xunit" />';

  test.each([
    [
      "go",
      "a/cart_test.go",
      { "a/a.go": "//go:build ignore\npackage main", "a/b.go": "/*\npackage no\n*/\npackage shop" },
      /^package shop\n.*func TestCart\(/s,
    ],
    [
      "go",
      "a/spec_test.go",
      { "a/a_test.go": "package shop_test\nfunc TestSpec(t *testing.T) {}" },
      /^package shop_test\n.*func TestSpec_2\(/s,
    ],
    ["go", "type/main_test.go", {}, /^package spectype\n.*func TestMain_2\(/s],
    [
      "junit",
      "src/test/java/com/my-shop/int/CartTest.java",
      {},
      /^package com\.my_shop\.int_;.*class CartTest /s,
    ],
    [
      "junit",
      "t/1st test.java",
      { "t/A.java": "\ufeffpackage org.shop;\r\n" },
      /^package org\.shop;.*class Spec1stTest /s,
    ],
    ["junit", "src/test/java/Test.java", {}, /^import .*class TestSpecTest /s],
    [
      "xunit",
      "t/Cart/spec-tests.cs",
      { "t/My Shop.Tests.csproj": XUNIT },
      /namespace MyShop\.Tests\.Cart\n.*class SpecTests\n/s,
    ],
    ["xunit", "t/Fact.fs", { "t/Shop.fsproj": XUNIT }, /^module Shop\.FactSpecs\n/],
    [
      "node",
      "a/x.test.js",
      { "package.json": { type: "module" }, "a/package.json": {} },
      /^const \{ test \}/,
    ],
    ["mocha", "a.js", {}, /^it\("\[spot: R-1\] It works"/],
  ])("%s in %s", (framework, file, files, code) => {
    expect(render(framework, file, files).code).toMatch(code);
  });

  test.each([
    ["pytest", "spec.py", {}, "test_*.py"],
    ["junit", "Specs.java", {}, "*Test"],
    ["junit", "ATest.java", { "pom.xml": "<artifactId>junit</artifactId>" }, "for JUnit 5"],
    ["xunit", "A.cs", { "A.csproj": '<PackageReference Include="NUnit" />' }, "for xUnit"],
    ["xunit", "a&b.fs", { "A.fsproj": XUNIT }, '<Compile Include="a%26b.fs" />'],
  ])("%s says what keeps %s from running", (framework, file, files, note) => {
    expect(render(framework, file, files).notes).toEqual([expect.stringContaining(note)]);
  });

  test("a file that Go would never run is refused", () => {
    expect(() => render("go", "spec.go")).toThrow(/_test\.go/);
  });
});

describe("the framework", () => {
  const checks = (...runs) => ({
    "lackmus.json": {
      checks: Object.fromEntries(runs.map((run, n) => [`c${n}`, { kind: "tests", run: `${run} {report}` }])),
    },
  });
  const frameworkOf = async (files, out, flag) => {
    const user = project(files);
    return (await skeletonTargetOf(openProject(user.root), out && user.path(out), flag)).framework;
  };

  test.each([
    ["pytest", checks("python -m pytest"), undefined],
    ["xunit", checks("dotnet test"), undefined],
    ["junit", checks("./gradlew test"), undefined],
    ["go", { ...checks("make test"), "go.mod": "" }, undefined],
    ["junit", checks("vitest"), "ATest.java"],
    ["jest", checks("pytest", "jest"), "a.test.ts"],
    ["jest", checks("vitest", "cd 'a b' && jest"), "a b/a.test.ts"],
    ["node", { "go.mod": "" }, "a.test.mjs"],
    ["junit", checks("vitest"), undefined, "maven"],
  ])("is %s for %j and %s", async (framework, files, out, flag) => {
    expect(await frameworkOf(files, out, flag)).toBe(framework);
  });

  test.each([
    ["a.py", "go"],
    ["a.test.js", "pytest"],
    ["ATest.kt", undefined],
  ])("of another language than %s is refused", (out, flag) =>
    expect(frameworkOf(checks("mvn test"), out, flag)).rejects.toThrow(/do not belong/),
  );
});

describe("with its own tools", () => {
  const SPEC = nodeFiles(spec("s", ...IDS));
  const all = (convergence) => Object.fromEntries(["s", ...IDS].map((id) => [id, convergence]));
  const withSkeletons = (user, framework, file) =>
    user.write({ [file]: renderSkeletons(NODES, framework, user.path(file)).code });

  test("Go compiles them and fails each, and passes them once they are written", async (context) => {
    need(context, "gotestsum");
    const user = project({ ...SPEC, "go.mod": "module shop\n\ngo 1.19\n", "shop.go": "package shop\n" });
    await init(user.root);
    expect(convergenceOf(await withSkeletons(user, "go", "spec_test.go").json("gate"))).toEqual(
      all("Diverged"),
    );
    user.write({ "spec_test.go": user.read("spec_test.go").replace(/t\.Fatal.*/g, "t.TempDir()") });
    expect(convergenceOf(await user.json("gate"))).toEqual(all("Aligned"));
  });

  test("JUnit 5 compiles them and fails each, in a report that names only their methods", async (context) => {
    need(context, "junit5");
    const file = "src/test/java/com/my-shop/SpecTest.java";
    const run = `javac -J-XX:TieredStopAtLevel=1 -encoding UTF-8 -proc:none -d out -cp '/usr/share/java/junit-jupiter-api.jar' ${file} && java -XX:TieredStopAtLevel=1 -jar ${JUNIT_CONSOLE} -cp out -c com.my_shop.SpecTest --reports-dir {report}`;
    const user = project({ ...SPEC, "lackmus.json": { checks: { unit: { kind: "tests", run } } } });
    const result = await withSkeletons(user, "junit", file).json("gate");
    expect(convergenceOf(result), result.stdout).toEqual(all("Diverged"));
  });
});
