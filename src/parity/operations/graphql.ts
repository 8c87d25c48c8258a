// Reads a GraphQL document, without a schema: which operation it runs, and where its arguments go.

import { createRequire } from "node:module";
import type { DocumentNode, SelectionSetNode, ValueNode } from "graphql";
import { unique } from "../../support/lists.js";
import type { Location } from "../rules/paths.js";

/** Spares the parser for a search box's "query". */
const MAY_BE_DOCUMENT = /^[\s,]*(?:[{#"]|query|mutation|subscription|fragment)/;
const MAX_REMEMBERED = 200;

/** A string or a whole number that stands in the document itself. */
interface Literal {
  /** The field, its argument, and the way into that. */
  names: Location;
  value: string;
  isNumber: boolean;
  start: number;
  end: number;
}

export interface GraphqlDocument {
  /** The operation's own name, else its root fields. */
  name: string;
  isMutation: boolean;
  rootFields: string[];
  /** The field that each alias stands for. */
  aliases: Map<string, string>;
  /** Where each variable is first used, in the terms of `Literal`. */
  variables: Map<string, Location>;
  /** In the order of the text. */
  literals: Literal[];
}

/** A client sends the same few documents again and again. */
const remembered = new Map<string, GraphqlDocument | undefined>();

/** Nothing unless the text is a document with that operation, or with just one. */
export function readGraphql(text: string, operationName?: string): GraphqlDocument | undefined {
  if (!MAY_BE_DOCUMENT.test(text) || !text.includes("{")) return undefined;
  const key = `${operationName ?? ""} ${text}`;
  if (!remembered.has(key)) {
    if (remembered.size >= MAX_REMEMBERED) remembered.clear();
    const document = parsed(text);
    remembered.set(key, document && described(document, operationName));
  }
  return remembered.get(key);
}

function parsed(text: string): DocumentNode | undefined {
  const { parse }: typeof import("graphql") = createRequire(import.meta.url)("graphql/language");
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

function described({ definitions }: DocumentNode, wanted: string | undefined): GraphqlDocument | undefined {
  const operations = definitions.filter((each) => each.kind === "OperationDefinition");
  const [operation, other] = operations.filter(({ name }) => !wanted || name?.value === wanted);
  if (!operation || other) return undefined;
  const fragments = definitions.filter((each) => each.kind === "FragmentDefinition");
  const unspread = new Map(fragments.map(({ name, selectionSet }) => [name.value, selectionSet]));
  const rootFields = unique(fieldsOf(operation.selectionSet, unspread));
  const document: GraphqlDocument = {
    name: operation.name?.value ?? rootFields.join(","),
    isMutation: operation.operation === "mutation",
    rootFields,
    aliases: new Map(),
    variables: new Map(),
    literals: [],
  };
  for (const { selectionSet } of [operation, ...fragments]) noteFields(selectionSet, document);
  for (const { variable, defaultValue } of operation.variableDefinitions ?? [])
    if (defaultValue) noteValue(defaultValue, document.variables.get(variable.name.value) ?? [], document);
  document.literals.sort((a, b) => a.start - b.start);
  return document;
}

/** Each fragment is spread once, which also ends a cycle. */
function fieldsOf({ selections }: SelectionSetNode, unspread: Map<string, SelectionSetNode>): string[] {
  return selections.flatMap((selection) => {
    if (selection.kind === "Field") return selection.name.value;
    if (selection.kind === "InlineFragment") return fieldsOf(selection.selectionSet, unspread);
    const fragment = unspread.get(selection.name.value);
    unspread.delete(selection.name.value);
    return fragment ? fieldsOf(fragment, unspread) : [];
  });
}

function noteFields({ selections }: SelectionSetNode, document: GraphqlDocument): void {
  for (const selection of selections) {
    if (selection.kind === "FragmentSpread") continue;
    if (selection.kind === "Field") {
      const { alias, name: field } = selection;
      if (alias) document.aliases.set(alias.value, field.value);
      for (const { name, value } of selection.arguments ?? [])
        noteValue(value, [field.value, name.value], document);
    }
    if (selection.selectionSet) noteFields(selection.selectionSet, document);
  }
}

function noteValue(node: ValueNode, names: Location, document: GraphqlDocument): void {
  if (node.kind === "Variable") {
    if (!document.variables.has(node.name.value)) document.variables.set(node.name.value, names);
  } else if (node.kind === "ListValue") {
    for (const [at, item] of node.values.entries()) noteValue(item, [...names, at], document);
  } else if (node.kind === "ObjectValue") {
    for (const { name, value } of node.fields) noteValue(value, [...names, name.value], document);
  } else if ((node.kind === "IntValue" || node.kind === "StringValue") && node.loc) {
    const { start, end } = node.loc;
    document.literals.push({ names, value: node.value, isNumber: node.kind === "IntValue", start, end });
  }
}
