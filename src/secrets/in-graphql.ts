// Finds the GraphQL variables that a query passes to a sensitive argument, as `$p` in `login(password: $p)`.

import { nestedFieldsFor, readBrackets } from "./brackets.js";
import { type DecodedText, withoutDecoding, withoutFormEscapes, withoutJsonEscapes } from "./escapes.js";
import { literalAt } from "./literals.js";
import { isSensitive } from "./names.js";
import { type FieldVisitor, NestedFields } from "./nested-fields.js";
import { addIfSecret, inSource, type SecretSearch, type SecretSpan } from "./spans.js";

const DEFAULT = /\$(\w+)\s*:\s*[\w[\]!]+\s*=\s*/g;

/** For each variable, the name of the argument. */
type Arguments = Map<string, string>;

export function findInGraphql(text: string, search: SecretSearch): void {
  if (/(?:^|[?&])variables=/.test(text)) findInParameters(text, search);
  if (!/:\s*\[?\$\w/.test(text)) return;
  if (/^\s*[[{]/.test(text) && text.includes('"variables"')) findInOperations(text, search);
  else if (/^\s*(?:query|mutation|subscription)\b/m.test(text.slice(0, 2000))) findDefaults(text, search);
}

function argumentsIn(query: string, search: SecretSearch): Arguments {
  const found: Arguments = new Map();
  const nested = new NestedFields(search.names, true, (kind, { value, name, start }) => {
    if (query[start] === "$" && isSensitive(kind) && kind !== "likely") found.set(value.slice(1), name);
  });
  const opening = /[({]/g;
  for (let match = opening.exec(query); match; match = opening.exec(query))
    opening.lastIndex = readBrackets(query, match.index, "", nested, "graphql");
  nested.end();
  return found;
}

function findDefaults(query: string, search: SecretSearch): void {
  const passed = argumentsIn(query, search);
  for (const { 0: all, 1: variable = "", index } of query.matchAll(DEFAULT)) {
    const name = passed.get(variable);
    const literal = name && literalAt(query, index + all.length, name);
    if (literal) addIfSecret(search, search.names.kindOf(name), literal);
  }
}

function findInParameters(text: string, search: SecretSearch): void {
  const [query, variables] = [
    /(?:^|[?&])query=([^&#]*)/d.exec(text),
    /(?:^|[?&])variables=([^&#]*)/d.exec(text),
  ];
  if (!query || !variables) return;
  const view = withoutFormEscapes(variables[1] as string);
  findInVariables(
    withoutFormEscapes(query[1] as string).text,
    view,
    variables.indices?.[1]?.[0] as number,
    search,
  );
}

/** Each operation of a batch has its own variables. */
function findInOperations(text: string, search: SecretSearch): void {
  const open: { query?: string; variables?: number | SecretSpan }[] = [];
  let depthOfVariables = Number.POSITIVE_INFINITY;
  readBrackets(text, text.search(/[[{]/), "", {
    open(name, at) {
      const parent = open.at(-1);
      if (parent && name === "variables" && open.length < depthOfVariables) {
        parent.variables = at;
        depthOfVariables = open.length;
      }
      open.push({});
    },
    add(field) {
      const operation = open.at(-1);
      if (!operation || open.length > depthOfVariables) return;
      if (field.name === "query") operation.query = field.value;
      else if (field.name === "variables") operation.variables = field;
    },
    close() {
      const { query, variables } = open.pop() ?? {};
      if (open.length === depthOfVariables) depthOfVariables = Number.POSITIVE_INFINITY;
      if (query === undefined || variables === undefined) return;
      if (typeof variables === "number")
        findInVariables(query, withoutDecoding(text.slice(variables)), variables, search);
      else
        findInVariables(
          query,
          withoutJsonEscapes(text.slice(variables.start, variables.end)),
          variables.start,
          search,
        );
    },
  });
}

function findInVariables(query: string, view: DecodedText, offset: number, search: SecretSearch): void {
  const passed = argumentsIn(query, search);
  const start = view.text.search(/\S/);
  if (passed.size === 0 || view.text[start] !== "{") return;
  const found: SecretSpan[] = [];
  const nested = nestedFieldsFor({ ...search, found }, view.text);
  readBrackets(view.text, start, "", renaming(nested, passed));
  nested.end();
  for (const span of found) search.found.push(inSource(span, view, offset, true));
}

/** Gives each variable the name of its argument. An item of a list has the name of the list. */
function renaming(nested: NestedFields, passed: Arguments): FieldVisitor {
  const path: string[] = [];
  const renamed = (name: string): string =>
    (path.length === 1 || path.at(-1) === name ? passed.get(name) : undefined) ?? name;
  return {
    open(name) {
      nested.open(renamed(name));
      path.push(name);
    },
    add: (field) => nested.add({ ...field, name: renamed(field.name) }),
    close() {
      path.pop();
      nested.close();
    },
  };
}
