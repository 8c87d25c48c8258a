// Project files, each with the references that MSBuild finds in it.

export const csproj = (body = "") => `<Project Sdk="Microsoft.NET.Sdk">\n${body}\n</Project>\n`;
const shared = (body) => `<Project>${body}</Project>`;
const to = (name) => `../${name}/${name}.csproj`;
export const reference = (path, more = "") =>
  `<ItemGroup><ProjectReference Include="${path}" ${more}/></ItemGroup>`;
const when = (condition, name) => reference(to(name), `Condition="${condition}"`);
const set = (properties) => `<PropertyGroup>${properties}</PropertyGroup>`;

export const API = "src/Api/Api.csproj";
export const LIBRARIES = Object.fromEntries(
  ["A", "B", "C"].map((name) => [`src/${name}/${name}.csproj`, csproj()]),
);
const onlyApi = `Condition="'$(MSBuildProjectName)' == 'Api'"`;

/** What the files alone decide: a title, the body of Api.csproj, its references, and further files. */
export const DECIDED = [
  ["backslashes", reference("..\\A\\A.csproj"), "A"],
  ["several paths", reference(`${to("A")}; \n ${to("B")};`), "AB"],
  ["comments", `<!-- ${reference(to("A"))} -->${reference(to("B"))}`, "B"],
  [
    "other spellings",
    `<ItemGroup><projectreference\nPrivateAssets='all' Include='../&#65;/%41.csproj'><Name>B</Name></projectreference></ItemGroup>`,
    "A",
  ],
  ["a wildcard", reference("..\\**\\?.csproj", `Exclude="${to("B")}"`), "AC"],
  [
    "Update and defaults",
    `<ItemDefinitionGroup><ProjectReference><Private>false</Private></ProjectReference></ItemDefinitionGroup>
     <ItemGroup><ProjectReference Update="${to("A")}" Private="true"/></ItemGroup>`,
    "",
  ],
  [
    "a property that is set later",
    reference("$(lib)/A.csproj") + set("<Lib>$(MSBuildProjectDirectory)/../A</Lib>"),
    "A",
  ],
  [
    "a default",
    set(`<Lib Condition="'$(Lib)' == ''">A</Lib><Lib Condition="'$(Lib)' == ''">B</Lib>`) +
      reference(to("$(Lib)")),
    "A",
  ],
  [
    "comparisons",
    set("<On>Yes</On><N>1.0</N>") +
      when("'$(On)' == 'TRUE' and $(N) == 1", "A") +
      when("!$(On)", "B") +
      when("'$(On)' != 'yes'", "C"),
    "A",
  ],
  [
    "precedence",
    when("true or false and false", "A") +
      when("(true or false) AND false", "B") +
      when("false or !(false)", "C"),
    "AC",
  ],
  [
    "Exists",
    when("Exists('..\\A')", "A") +
      when(`Exists('${to("Gone")}')`, "Gone") +
      when("!Exists('Api.csproj')", "B"),
    "A",
  ],
  [
    "Choose",
    `<Choose><When Condition="false">${reference(to("A"))}</When><When Condition="true">${reference(to("B"))}</When>
     <Otherwise>${reference(to("C"))}</Otherwise></Choose>`,
    "B",
  ],
  [
    "imports, whose items are relative to the project",
    `<Import Project="..\\..\\build\\one.props"/><Import Project="no.props" Condition="Exists('no.props')"/>`,
    "AB",
    {
      "build/one.props": shared(
        `${reference(to("A"))}<ImportGroup><Import Project="more/*.props"/></ImportGroup>`,
      ),
      "build/more/two.props": shared(`${reference(to("B"))}<Import Project="../one.props"/>`),
    },
  ],
  [
    "only the nearest Directory.Build.props, and the targets",
    "",
    "AC",
    {
      "src/Directory.Build.props": shared(reference("$(MSBuildThisFileDirectory)A/A.csproj", onlyApi)),
      "Directory.Build.props": shared(reference(to("B"), onlyApi)),
      "Directory.Build.targets": shared(reference(to("C"), onlyApi)),
    },
  ],
  [
    "a chain of Directory.Build.props",
    "",
    "AB",
    {
      "src/Api/Directory.Build.props": shared(
        `<Import Project="$([MSBuild]::GetPathOfFileAbove('Directory.Build.props', '$(MSBuildThisFileDirectory)../'))"/>`,
      ),
      "src/Directory.Build.props": shared(
        `<Import Project="$([MSBuild]::GetDirectoryNameOfFileAbove($(MSBuildThisFileDirectory).., top.props))\\top.props"/>${reference("$(Src)A/A.csproj", onlyApi)}`,
      ),
      "top.props": shared(
        set("<Src>$([MSBuild]::NormalizeDirectory('$(MSBuildThisFileDirectory)', 'src'))</Src>") +
          reference(to("B"), onlyApi),
      ),
    },
  ],
  [
    "inherited references that a project opts into, or removes",
    `${set("<UseA>true</UseA>")}<ItemGroup><ProjectReference Remove="..\\C\\C.csproj"/></ItemGroup>`,
    "A",
    {
      "Directory.Build.props": shared(
        when("'$(UseA)' == 'true'", "A") +
          when("'$(UseB)' == 'true' or '$(MSBuildProjectName.EndsWith(`.Tests`))' == 'true'", "B") +
          when("$(MSBuildProjectName.StartsWith('Ap'))", "C"),
      ),
    },
  ],
];

/** What only some builds have. */
export const OPEN = [
  [
    "a configuration",
    when("'$(Configuration)' == 'Debug'", "A") + when("'$(Configuration)' != 'Debug'", "B"),
    "AB",
  ],
  [
    "a switch of the command line",
    when("'$(UseLocal)' == 'true'", "A") + when("'$(UseLocal)' == 'true' and false", "B"),
    "A",
  ],
  [
    "a condition that is not understood",
    when("$([System.OperatingSystem]::IsLinux())", "A") + when("false (", "B") + when("2 &lt; 3", "C"),
    "ABC",
  ],
  [
    "a property that depends on the build",
    set(
      `<Use>false</Use><Use Condition="'$(OS)' == 'Unix'">true</Use><Not>true</Not><Not Condition="'$(OS)' == 'Unix'">false</Not>`,
    ) +
      when("$(Use)", "A") +
      when("$(Not)", "B"),
    "AB",
  ],
  [
    "an inherited reference for one framework, which one configuration removes",
    `<ItemGroup Condition="'$(Configuration)' == 'Release'"><ProjectReference Remove="${to("A")}"/></ItemGroup>`,
    "A",
    { "src/Api/Directory.Build.props": shared(when("'$(TargetFramework)' == 'net48'", "A")) },
  ],
  [
    "a choice by a switch of the command line",
    `<Choose><When Condition="'$(UseA)' == 'true'">${reference(to("A"))}</When>
     <Otherwise>${set("<Lib>B</Lib>")}${reference(to("$(Lib)"))}</Otherwise></Choose>`,
    "AB",
  ],
  [
    "imports behind a switch, which one in a shared file is not",
    `<Import Project="a.props" Condition="'$(UseA)' == 'true'"/>
     <ImportGroup Condition="'$(UseB)' == 'true'"><Import Project="b.props"/></ImportGroup>`,
    "AB",
    {
      "src/Api/a.props": shared(reference(to("A"))),
      "src/Api/b.props": shared(reference(to("B"))),
      "src/Api/Directory.Build.props": shared(
        `<Choose><When Condition="'$(UseC)' == 'true'">${reference(to("C"))}</When></Choose>`,
      ),
    },
  ],
  [
    "an import that the command line names, and one that is first behind a switch",
    `<Import Project="$(Hook)" Condition="'$(Hook)' != ''"/>
     <Import Project="lib.props" Condition="'$(Early)' == 'true'"/><Import Project="lib.props"/>${reference(to("$(Lib)"))}`,
    "A",
    { "src/Api/lib.props": shared(set("<Lib>A</Lib>")) },
  ],
  [
    "properties that the SDK sets",
    "",
    "AB",
    {
      "src/Api/Directory.Build.targets": shared(
        when("'$(IsPackable)' == 'true'", "A") +
          when("'$(PackageId)' != ''", "B") +
          when("'$(IsPackableToo)' == 'true'", "C"),
      ),
    },
  ],
  ["a condition with more after it", when("false true", "A") + when("(false", "B"), "AB"],
  ["a target", `<Target Name="Late">${reference(to("A"))}</Target>`, "A"],
  ["a path as Windows finds it", reference("..\\a\\a.CSPROJ"), "A"],
  [
    "imports of the tools",
    `<Import Project="$(MSBuildToolsPath)\\Microsoft.CSharp.targets"/><Import Project="Sdk.props" Sdk="X"/>`,
    "",
  ],
  [
    "a project of another kind",
    reference("../Native/Native.vcxproj"),
    "",
    { "src/Native/Native.vcxproj": shared("") },
  ],
];
