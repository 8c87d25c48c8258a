// Sabotage of Go. Each function gets named results and a deferred call that may change them. Its body stays as it is.

import { posix } from "node:path";
import { addTo } from "../../../support/lists.js";
import type { Edits } from "../../edits.js";
import { ancestorsOf, childrenOf, FUNCTIONS, field, functionAround, isType } from "../../nodes.js";
import type { Node } from "../../parse.js";
import type { Rewrite, Saboteur } from "../saboteur.js";
import {
  constantAt,
  declaredParametersOf,
  parsedFiles,
  runtimeText,
  type TypedSite,
  targetAt,
  targetCountOf,
  targetsBy,
} from "../sites.js";
import { isStub } from "../stubs.js";

/** With the underscore, `./...` leaves it out. */
const RUNTIME_FOLDER = "_lackmus";
const RUNTIME = "lackmusSabotage";

interface Module {
  folder: string;
  path: string;
}

interface Result {
  name: string;
  type: string;
}

export const go: Saboteur = {
  targetsIn: targetsBy(sitesIn),

  rewrite({ files, folder, textOf }) {
    const texts = new Map<string, string>();
    const judged = new Map<string, string[]>();
    for (const { file, text, root, sites, edits } of parsedFiles(files, sitesIn)) {
      const module = moduleOf(posix.dirname(file), textOf);
      const clause = childrenOf(root).find(({ type }) => type === "package_clause");
      if (!module || !clause) continue;
      edits.insert(clause.endIndex, `; import ${RUNTIME} "${module.path}/${RUNTIME_FOLDER}"`);
      for (const { id, rewrite } of sites) rewrite(id, edits);
      texts.set(file, edits.applyTo(text));
      addTo(judged, module.folder, posix.relative(module.folder, file));
    }
    for (const [top, paths] of judged) {
      const place = (name: string): string => posix.join(top, RUNTIME_FOLDER, name);
      for (const name of ["calls.go", "values.go"]) texts.set(place(name), runtimeText("go", name));
      const settings = [
        "package lackmus",
        `const folder = ${JSON.stringify(folder)}`,
        `const modulePath = ${JSON.stringify(moduleOf(top, textOf)?.path)}`,
        `const targetCount = ${targetCountOf(files)}`,
        `var judgedFiles = map[string]bool{${paths.map((path) => `${JSON.stringify(path)}: true`).join(", ")}}`,
      ];
      texts.set(place("settings.go"), `${settings.join("\n")}\n`);
    }
    return texts;
  },
};

function moduleOf(folder: string, textOf: Rewrite["textOf"]): Module | undefined {
  const path = /^\s*module[\s(]+"?([^\s"]+)/m.exec(textOf(posix.join(folder, "go.mod")) ?? "")?.[1];
  if (path !== undefined) return { folder, path };
  return folder === "." ? undefined : moduleOf(posix.dirname(folder), textOf);
}

function sitesIn(root: Node): TypedSite<Edits>[] {
  return root
    .descendantsOfType([...FUNCTIONS, "var_spec"])
    .filter((node) => !node.hasError)
    .flatMap((node) => (node.type === "var_spec" ? variableSites(node) : functionSites(node)));
}

function variableSites(spec: Node): TypedSite<Edits>[] {
  const declaration = [...ancestorsOf(spec)].at(-2);
  const [name, ...others] = spec.childrenForFieldName("name");
  const [value] = childrenOf(field(spec, "value"));
  if (declaration?.type !== "var_declaration" || !name || name.text === "_" || others.length > 0) return [];
  if (!value || value.type === "func_literal" || functionAround(spec)) return [];
  const rewrite = (id: number, edits: Edits): void =>
    edits.insert(declaration.endIndex, `; var _ = ${RUNTIME}.Variable(${id}, &${name.text})`);
  return [{ target: constantAt(spec, name.text), rewrite }];
}

function functionSites(node: Node): TypedSite<Edits>[] {
  const body = field(node, "body");
  // What is called where it stands, as after `go` and `defer`, is a part of the function around it.
  if (!body || field(node.parent, "function")?.equals(node)) return [];
  const isReal = !isStub(declaredParametersOf(node), childrenOf(childrenOf(body)[0]));
  const rewrite = (id: number, edits: Edits): void => {
    const results = nameResults(node, id, edits);
    edits.insert(body.startIndex + 1, prologue(id, results, receiverOf(node), isReal));
  };
  return [{ target: targetAt(node, nameOf(node), isReal ? ["value", "effect"] : []), rewrite }];
}

function nameOf(node: Node): string {
  const named = [node, ...ancestorsOf(node)]
    .reverse()
    .filter((each) => isType(each, ...FUNCTIONS, "var_spec"));
  return named
    .flatMap((each) => [
      field(each, "receiver")?.descendantsOfType("type_identifier")[0]?.text ?? [],
      field(each, "name")?.text ?? "func",
    ])
    .flat()
    .join(".");
}

function receiverOf(node: Node): Result | undefined {
  const [receiver] = childrenOf(field(node, "receiver"));
  const [name, type] = ["name", "type"].map((part) => field(receiver, part)?.text);
  return name && type && name !== "_" ? { name, type } : undefined;
}

function nameResults(node: Node, id: number, edits: Edits): Result[] {
  const list = field(node, "result");
  if (!list) return [];
  let count = 0;
  const nextName = (): string => `lackmusResult${id}_${count++}`;
  if (list.type !== "parameter_list") {
    const name = nextName();
    edits.wrap(list, ` (${name} `, ")");
    return [{ name, type: list.text }];
  }
  return childrenOf(list).flatMap((declaration) => {
    const type = field(declaration, "type")?.text ?? "";
    const names = declaration.childrenForFieldName("name").filter(({ isNamed }) => isNamed);
    if (names.length === 0) {
      const name = nextName();
      edits.insert(declaration.startIndex, `${name} `);
      return [{ name, type }];
    }
    return names.map((given) => {
      const name = given.text === "_" ? nextName() : given.text;
      edits.replace(given, name);
      return { name, type };
    });
  });
}

function prologue(id: number, results: Result[], receiver: Result | undefined, isReal: boolean): string {
  const call = `lackmusCall${id}`;
  if (!isReal) return ` ${RUNTIME}.Enter(${id});`;
  const chained = results.filter(({ type }) => type === receiver?.type);
  const made = copiesOf(results.filter((result) => !chained.includes(result)));
  const all = copiesOf(results);
  const mustLook = [
    "lackmusPanic != nil",
    `${call}.IsWatched()`,
    ...results.filter(({ type }) => type === "error").map(({ name }) => `${name} != nil`),
    ...results.filter(({ type }, index) => type === "bool" && index > 0).map(({ name }) => `!${name}`),
  ];
  return [
    ` ${call} := ${RUNTIME}.Enter(${id});`,
    `if ${call}.MaySkip() { ${made.take} if ${call}.Skips(${made.pointers}) { ${made.put}`,
    ...chained.map(({ name }) => `${name} = ${receiver?.name};`),
    "return } };",
    `defer func() { var lackmusPanic interface{}; if ${call}.Recovers() { lackmusPanic = recover() };`,
    `if ${mustLook.join(" || ")} {`,
    `${all.take} ${call}.Leave(lackmusPanic, ${all.pointers}); ${all.put} } }();`,
  ].join(" ");
}

/** A pointer to the result itself would move it to the heap in every call. */
function copiesOf(results: Result[]): { take: string; pointers: string; put: string } {
  const copy = (index: number): string => `lackmusCopy${index}`;
  return {
    take: results.map(({ name }, index) => `${copy(index)} := ${name};`).join(" "),
    pointers: results.map((_, index) => `&${copy(index)}`).join(", "),
    put: results.map(({ name }, index) => `${name} = ${copy(index)};`).join(" "),
  };
}
