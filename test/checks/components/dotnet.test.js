import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { compared, components } from "../../support/components.js";
import { API, csproj, DECIDED, LIBRARIES, OPEN, reference } from "../../support/msbuild.js";
import { needSampleData, SAMPLE_DATA } from "../../support/needs.js";

const withApi = (content, more) =>
  compared({ ...LIBRARIES, ...components({ Api: [], A: [], B: [], C: [] }), [API]: content, ...more });
const edgesOf = (result, id = "Api") => result.components.find((each) => each.id === id).extra;
const namesOf = (result) =>
  edgesOf(result)
    .map((edge) => edge.package)
    .sort()
    .join("");

test.each([...DECIDED, ...OPEN])("references: %s", async (_, body, expected, more = {}) => {
  const result = await withApi(csproj(body), more);
  expect(result.problems).toEqual([]);
  expect(namesOf(result)).toBe(expected);
  expect(edgesOf(result, "B")).toEqual([]);
});

test.each([
  ["UTF-8 with a BOM", (text) => Buffer.from(`\ufeff${text}`)],
  ["UTF-16LE", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["UTF-16BE", (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
])("an old-style project in %s is read", async (_, encode) => {
  const text = `<?xml version="1.0" encoding="utf-16"?>\r\n<Project xmlns="http://schemas.microsoft.com/developer/msbuild/2003">\r\n${reference("..\\A\\A.csproj")}</Project>`;
  expect(namesOf(await withApi(encode(text)))).toBe("A");
});

const RUNNER = '<ItemGroup><PackageReference Include="Microsoft.NET.Test.Sdk"/></ItemGroup>';

test.each([
  ['Sdk="Microsoft.NET.Sdk"', "", "B"],
  [
    'Sdk="Microsoft.NET.Sdk"',
    "<PropertyGroup><OutputType>Exe</OutputType><AssemblyName>X</AssemblyName></PropertyGroup>",
    "AC",
  ],
  ['Sdk="Microsoft.NET.Sdk"', RUNNER, "AB"],
  ['Sdk="Microsoft.NET.Sdk.Web"', "", "A"],
  ['Sdk="Microsoft.NET.Sdk.Worker"', "", "A"],
  ['Sdk="Microsoft.NET.Sdk"', '<Sdk Name="Other.Sdk"/>', "ABC"],
  ['Sdk="Other.Sdk"', "", "ABC"],
  ["", "", "ABC"],
])("OutputType and AssemblyName default as in the SDK: <Project %s>%s", async (sdk, body, expected) => {
  const targets = [
    reference("../A/A.csproj", `Condition="'$(OutputType)' == 'Exe'"`),
    reference("../B/B.csproj", `Condition="'$(OutputType)' == 'Library'"`),
    reference("../C/C.csproj", `Condition="'$(AssemblyName)' != 'Api'"`),
  ];
  const result = await withApi(`<Project ${sdk}>${body}</Project>`, {
    "src/Api/Directory.Build.targets": `<Project>${targets.join("")}</Project>`,
  });
  expect(namesOf(result)).toBe(expected);
});

test("an inherited edge names the file that declares it, and no project inherits itself", async () => {
  const result = await withApi(csproj(), {
    "Directory.Build.props": `<Project>${reference("../A/A.csproj")}</Project>`,
  });
  expect(edgesOf(result)).toEqual([{ component: "A", package: "A", file: "Directory.Build.props" }]);
  expect(result.convergence.A).toBe("Aligned");
});

const LAUGHS = `<!DOCTYPE Project [<!ENTITY a "../A/A.csproj">]>\n${csproj(reference("&a;"))}`;
const DOUBLING = `<PropertyGroup><X>x</X>${"<X>$(X)$(X)</X>".repeat(60)}</PropertyGroup>${reference("$(X)")}`;

test.each([
  [csproj(reference("../Gone/Gone.csproj")), 2, /"src\/Gone\/Gone\.csproj" does not exist/],
  [csproj(reference("$(SolutionDir)A/A.csproj")), 2, /Only a build could tell/],
  [csproj(reference("$(Unset)../A/A.csproj")), 2, /Only a build could tell/],
  [csproj(reference("@(Others)")), 2, /Only a build could tell/],
  [csproj(DOUBLING), 2, /Only a build could tell/],
  [csproj('\n<Import\nProject="gone.props"/>'), 3, /"gone\.props" leads to no file/],
  [csproj('<Import Project="$(Elsewhere)x.props"/>'), 2, /Only a build could tell/],
  [csproj("<ItemGroup>"), 3, /Broken XML/],
  [LAUGHS, 3, /Broken XML: undefined entity/],
  [csproj("<Choose>".repeat(5000)), 2, /nests deeper/],
  ["<html/>", undefined, /no MSBuild file/],
])("what cannot be followed is unknown, and not Aligned: %#", async (content, line, message) => {
  const result = await withApi(content);
  expect(result).toMatchObject({ verdict: "unknown", convergence: { Api: "Pending", A: "Aligned" } });
  expect(result.problems).toMatchObject([{ file: API, message: expect.stringMatching(message) }]);
  expect(result.problems[0].line).toBe(line);
});

test("a broken shared file is reported once, and holds back each project beneath it", async () => {
  const { problems, convergence } = await withApi(csproj(), { "Directory.Build.props": "<Project>" });
  expect(problems).toMatchObject([{ file: "Directory.Build.props" }]);
  expect(Object.values(convergence)).toEqual(Array(4).fill("Pending"));
});

test("test projects, build output and ignored folders need no node; other projects do", async () => {
  const uses = (name) => `<ItemGroup><PackageReference Include="${name}"/></ItemGroup>`;
  const { orphans, problems } = await withApi(csproj(), {
    "tests/Helpers/Helpers.fsproj": csproj(reference("$(Unknown)")),
    "src/A.Tests/A.Tests.csproj": csproj(uses("Microsoft.NET.Test.Sdk")),
    "src/Specs/Specs.vbproj": csproj("<PropertyGroup><IsTestProject>True</IsTestProject></PropertyGroup>"),
    "src/New/New.csproj": '<Project Sdk="MSTest.Sdk/3.6.1"/>',
    "src/A/obj/Copy.csproj": csproj(),
    "src/A/bin/Copy.csproj": csproj(),
    "node_modules/x/X.csproj": csproj(),
    "scratch/S.csproj": csproj(),
    ".gitignore": "scratch",
    "package.json": { name: "tooling" },
    "src/Asserts/Asserts.fsproj": csproj(uses("xunit.assert")),
    "tools/Gen/Gen.vbproj": csproj(),
  });
  expect(problems).toEqual([]);
  expect(orphans.map(({ name }) => name)).toEqual(["Asserts", "Gen"]);
});

test("a reference to a test project is an edge, so nothing hides in one", async () => {
  const result = await withApi(csproj(reference("../../tests/T/T.csproj")), { "tests/T/T.csproj": csproj() });
  expect(namesOf(result)).toBe("T");
});

test("the name of its folder does not name a test project", async () => {
  const tests = { "tests/Billing/Shop.Billing.Tests.csproj": csproj(), ...components({ Billing: [] }) };
  expect((await compared(tests)).convergence).toEqual({ Billing: "Pending" });
  const both = await compared({ ...tests, "src/Billing/Shop.Billing.csproj": csproj() });
  expect(both).toMatchObject({ verdict: "green", components: [{ package: { name: "Shop.Billing" } }] });
});

test("a folder with two projects needs the file as its path", async () => {
  const withPath = (path) =>
    withApi(csproj(), { "src/Api/Old.csproj": csproj(), ...components({ Api: { path } }) });
  expect((await withPath("src/Api")).verdict).toBe("unknown");
  expect((await withPath(API)).convergence).toMatchObject({ Api: "Aligned", Old: "Orphaned" });
});

test("the components of the cdd store name their projects as they are", async (context) => {
  const store = join(SAMPLE_DATA, "cdd-store", ".spot");
  needSampleData(context);
  const nodes = readdirSync(store)
    .filter((name) => name.startsWith("comp-"))
    .map((name) => JSON.parse(readFileSync(join(store, name), "utf8")))
    .map(({ Id, Payload }) => [
      Id,
      { name: Payload.Fields.Item.Name, dependsOn: Payload.Fields.Item.DependsOn },
    ]);
  const onCore = csproj(reference("..\\Cdd.Core\\Cdd.Core.fsproj"));
  const result = await compared({
    ...components(Object.fromEntries(nodes)),
    "src/Cdd.Core/Cdd.Core.fsproj": csproj(),
    ...Object.fromEntries(
      ["Cli", "Web", "Mcp"].map((name) => [`src/Cdd.${name}/Cdd.${name}.fsproj`, onCore]),
    ),
    "tests/Cdd.Tests/Cdd.Tests.fsproj": csproj(reference("..\\..\\src\\Cdd.Core\\Cdd.Core.fsproj")),
  });
  expect(result).toMatchObject({ verdict: "green", summary: "4 of 4 components as in the code" });
});
