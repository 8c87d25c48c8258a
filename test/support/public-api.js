// Writes down what outside programs rest on: the library's declarations, and the command's flags.

import { join } from "node:path";
import ts from "typescript";
import { REPOSITORY } from "./project.js";

const DIST = join(REPOSITORY, "dist");

/** Each export, and each of our own types that it mentions. Comments and file names are left out. */
export function libraryApi() {
  const entry = join(DIST, "index.d.ts");
  const program = ts.createProgram([entry], { module: ts.ModuleKind.NodeNext, types: [], noLib: true });
  const checker = program.getTypeChecker();
  const target = (symbol) =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)));

  const statements = new Set();
  const add = (symbol) => {
    for (const declaration of target(symbol).declarations ?? []) {
      const statement = ts.isVariableDeclaration(declaration) ? declaration.parent.parent : declaration;
      const isTopLevel = statement.parent && ts.isSourceFile(statement.parent);
      if (isTopLevel && statement.parent.fileName.startsWith(DIST)) statements.add(statement);
    }
  };
  const visit = (node) => {
    const symbol = ts.isIdentifier(node) && checker.getSymbolAtLocation(node);
    if (symbol) add(symbol);
    ts.forEachChild(node, visit);
  };
  exported.forEach(add);
  for (const statement of statements) visit(statement);

  const printer = ts.createPrinter({ removeComments: true });
  const texts = [...statements].map((statement) =>
    printer
      .printNode(ts.EmitHint.Unspecified, statement, statement.parent)
      .replace(/^(export )?(declare )?/, "")
      .replace(/import\("\.[^"]*"\)\./g, ""),
  );
  const names = exported.map(({ name }) => name).sort();
  return `exports: ${names.join(", ")}\n\n${texts.sort().join("\n")}\n`;
}
