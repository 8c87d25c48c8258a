// Reads the operations of an OpenAPI 3 or Swagger 2 file. A `$ref` may lead into another file, and never to a host.

import { dirname, join, resolve } from "node:path";
import { JSONPointer } from "json-p3";
import { parseDocument } from "yaml";
import { decoded } from "../../../parity/rules/routes.js";
import { FORM, isJsonType } from "../../../parity/wire.js";
import { mistake } from "../../../support/errors.js";
import { readTextFile } from "../../../support/files.js";
import { isRecord } from "../../../support/objects.js";
import { quote } from "../../../support/text.js";

const METHODS = ["get", "put", "post", "delete", "options", "head", "patch"];

/** An object of the file. The file is not validated, so each field may be anything. */
export type Part = Record<string, unknown>;

interface Parameter {
  name: string;
  /** path, query, header or cookie. */
  in: string;
  isRequired: boolean;
  /** Several values stand in one, with commas. */
  isJoined: boolean;
  schema: Part;
}

export interface Content {
  type: string;
  schema: Part;
}

export interface ApiOperation {
  method: string;
  /** Without the base path. */
  path: string;
  parameters: Parameter[];
  body: Content | undefined;
  /** Its first answer below 300. */
  answer: { status: number; content: Content | undefined };
  /** Where it takes a credential, in any of its ways. Nothing if the file knows of no credentials at all. */
  credentials: Pick<Parameter, "name" | "in">[] | undefined;
}

export interface ApiDocument {
  file: string;
  basePath: string;
  operations: ApiOperation[];
  /** What a value stands for, behind any `$ref`. The same reference gives the same object. */
  follow(value: unknown): Part;
}

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export function readOpenApi(path: string, file: string): ApiDocument {
  const references = new References();
  const follow = (value: unknown): Part => references.follow(value);
  const root = follow(references.read(path, file));
  if (!/^3\.\d/.test(String(root.openapi)) && !/^2(\.0)?$/.test(String(root.swagger)))
    throw mistake(
      'The file has neither "openapi: 3.x" nor "swagger: 2.0".',
      "Give --openapi the API's description.",
      { file },
    );
  const operations = Object.entries(follow(root.paths)).flatMap(([path, item]) =>
    METHODS.filter((method) => path.startsWith("/") && isRecord(follow(item)[method])).map((method) =>
      operationIn(root, path, follow(item), method, follow),
    ),
  );
  const server = follow(listOf(root.servers)[0]);
  const url = String(root.basePath ?? server.url ?? "").replace(/\{(.*?)\}/g, (_, name) =>
    String(follow(follow(server.variables)[name]).default ?? ""),
  );
  const basePath = url.replace(/^(\w+:)?\/\/[^/]*|^\.(?=\/|$)|\/$/g, "").replace(/^(?=[^/])/, "/");
  return { file, basePath, operations, follow };
}

function operationIn(
  root: Part,
  path: string,
  item: Part,
  method: string,
  follow: ApiDocument["follow"],
): ApiOperation {
  const operation = follow(item[method]);
  const given = [...listOf(item.parameters), ...listOf(operation.parameters)].map(follow);
  const all = [...new Map(given.map((each) => [`${each.in} ${each.name}`, each])).values()];
  const contentIn = ({ content }: Part): Content | undefined => {
    const type = preferred(Object.keys(follow(content)));
    return type === undefined ? undefined : { type, schema: follow(follow(follow(content)[type]).schema) };
  };
  const parameters = all.map(
    (each): Parameter => ({
      name: String(each.name),
      in: String(each.in),
      isRequired: each.required === true || each.in === "path",
      isJoined: root.swagger ? each.collectionFormat !== "multi" : each.explode === false,
      // In Swagger 2 a parameter is its own schema.
      schema: {
        ...(contentIn(each)?.schema ?? follow(each.schema ?? each)),
        ...("example" in each && { example: each.example }),
      },
    }),
  );
  const [status = "200", answer] =
    Object.entries(follow(operation.responses)).find(([code]) => code.startsWith("2")) ?? [];
  const typeIn = (field: string): string | undefined =>
    preferred(listOf(operation[field] ?? root[field]).map(String));
  const swaggerAnswer = {
    type: typeIn("produces") ?? "application/json",
    schema: follow(follow(answer).schema),
  };
  return {
    method: method.toUpperCase(),
    path,
    parameters: parameters.filter((each) => each.in !== "body" && each.in !== "formData"),
    body: contentIn(follow(operation.requestBody)) ?? swaggerBody(parameters, typeIn("consumes")),
    answer: {
      status: Number(status) || 200,
      content: root.swagger ? swaggerAnswer : contentIn(follow(answer)),
    },
    credentials: credentialsOf(root, operation, follow),
  };
}

function preferred(types: string[]): string | undefined {
  return (
    types.find((type) => isJsonType(type.split(";")[0])) ?? types.find((type) => type === FORM) ?? types[0]
  );
}

function swaggerBody(parameters: Parameter[], type: string | undefined): Content | undefined {
  const body = parameters.find((each) => each.in === "body");
  if (body) return { type: type ?? "application/json", schema: body.schema };
  const fields = parameters.filter((each) => each.in === "formData");
  const schema = {
    properties: Object.fromEntries(fields.map(({ name, schema }) => [name, schema])),
    required: fields.filter(({ isRequired }) => isRequired).map(({ name }) => name),
  };
  return fields.length === 0 ? undefined : { type: type?.startsWith("multipart/") ? type : FORM, schema };
}

function credentialsOf(
  root: Part,
  operation: Part,
  follow: ApiDocument["follow"],
): ApiOperation["credentials"] {
  const schemes = follow(root.securityDefinitions ?? follow(root.components).securitySchemes);
  if (Object.keys(schemes).length === 0) return undefined;
  return listOf(operation.security ?? root.security)
    .flatMap((way) => Object.keys(follow(way)))
    .map((name) => follow(schemes[name]))
    .map((scheme) =>
      scheme.type === "apiKey"
        ? { name: String(scheme.name), in: String(scheme.in) }
        : { name: "authorization", in: "header" },
    );
}

class References {
  readonly #roots = new Map<string, unknown>();
  /** Of each object with a `$ref`. */
  readonly #homes = new WeakMap<object, { path: string; file: string }>();
  readonly #targets = new WeakMap<object, Part>();

  /** JSON is YAML too. */
  read(path: string, file: string): unknown {
    if (this.#roots.has(path)) return this.#roots.get(path);
    const document = parseDocument(readTextFile(path, file).text, { merge: true, uniqueKeys: false });
    const [error] = document.errors;
    if (error) {
      const { line, col: column } = error.linePos?.[0] ?? {};
      throw mistake(`Broken YAML or JSON: ${error.message.split(/ at line \d/)[0]}.`, "Correct the syntax.", {
        file,
        line,
        column,
      });
    }
    const root: unknown = document.toJS({ maxAliasCount: -1 });
    const open = new Set([root]);
    for (const value of open) {
      if (typeof value !== "object" || value === null) continue;
      if ("$ref" in value) this.#homes.set(value, { path, file });
      for (const part of Object.values(value)) open.add(part);
    }
    this.#roots.set(path, root);
    return root;
  }

  follow(value: unknown, way: unknown[] = []): Part {
    if (!isRecord(value) || way.includes(value)) return {};
    const { $ref, ...beside } = value;
    const home = this.#homes.get(value);
    if (typeof $ref !== "string" || !home) return value;
    const target = this.#targets.get(value) ?? this.follow(this.#targetOf($ref, home), [...way, value]);
    if (!this.#targets.has(value))
      this.#targets.set(value, Object.keys(beside).length > 0 ? { ...target, ...beside } : target);
    return this.#targets.get(value) as Part;
  }

  #targetOf(reference: string, { path, file }: { path: string; file: string }): unknown {
    const [other = "", pointer = ""] = reference.split("#").map(decoded);
    if (/^([a-z][\w+.-]*:|\/\/)/i.test(other))
      throw mistake(
        `${quote(reference)} is a URL, and Lackmus fetches nothing.`,
        "Save that file beside this one, and refer to it by its path.",
        { file },
      );
    const root =
      other === ""
        ? this.read(path, file)
        : this.read(resolve(dirname(path), other), join(dirname(file), other));
    const target = /^(\/|$)/.test(pointer) ? new JSONPointer(pointer).resolve(root as never, null) : null;
    if (target === null)
      throw mistake(`The reference ${quote(reference)} leads nowhere.`, "Correct it.", { file });
    return target;
  }
}
