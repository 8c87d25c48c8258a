// A live twin, derived from parity/npm.jsonl. It is yours to edit.
// It sends generated sequences of these operations to both systems, and the new one must answer as the old one does.
// Left out: POST /-/npm/v1/tokens with no body.password, since the old system crashed or hung on it.
// Left out: PUT /{name} (name) with no body._attachments.*.data, since the old system crashed or hung on it.

import { fc, type HttpApi, httpService, pool, ref, twin } from "lackmus";

const secrets: Record<string, string> = {
  PASSWORD: fromEnvironment("LACKMUS_SECRET_PASSWORD"),
};

const service = (command: string) =>
  httpService({ command, reset: (api) => api.request("POST", "/-/reset") });

const userName = pool(mostly(fc.constantFrom("ada", "bob"), fc.constant("unknown")));
const name = pool(mostly(fc.constantFrom("widget", "gadget", "@acme/tools"), fc.constant("unknown")));
const version = pool(mostly(fc.constantFrom("1.0.0", "1.1.0", "2.0.0", "0.1.0"), fc.constant("1.0.999999")));
const token = ref("token", { unknown: "unknown" });
const tokenKey = ref("tokenKey", { unknown: "99999999999999999999999999999999", gone: true });
const rev = ref("rev", { unknown: "3-9999999999999999", gone: true });

export default twin("npm", {
  oracle: service("node server.js 5"),
  system: service("node server.js 6"),
  rules: {
    masks: [
      { path: "$.headers['x-ratelimit-reset']", as: "timestamp" },
      { path: "$..created", as: "timestamp" },
      { route: "GET /-/npm/v1/tokens", path: "$.body.objects[*].token", as: "id" },
      { path: "$..modified", as: "timestamp" },
      { path: "$..time[*]", as: "timestamp" },
    ],
  },
})
  .operation("GET /-/ping", {
    real: (api) => send(api, "GET", "/-/ping"),
  })
  .operation("PUT /-/user/org.couchdb.user:{userName}", {
    args: {
      userName,
      variant: variants("no body.name", "no body.password", "wrong body.password", "no body.email"),
    },
    real: (api, { userName, variant }) =>
      send(api, "PUT", encoded`/-/user/org.couchdb.user:${userName}`, {
        body: { name: userName, password: secrets.PASSWORD, email: `${userName}@example.com` },
      }, variant),
    makes: { token: (answer) => answer.body.token },
  })
  .operation("GET /-/whoami", {
    args: { token, variant: variants("no headers.authorization") },
    real: (api, { token, variant }) =>
      send(api, "GET", "/-/whoami", { headers: { authorization: `Bearer ${token}` } }, variant),
  })
  .operation("GET /-/npm/v1/user", {
    args: { token, variant: variants("no headers.authorization") },
    real: (api, { token, variant }) =>
      send(api, "GET", "/-/npm/v1/user", { headers: { authorization: `Bearer ${token}` } }, variant),
  })
  .operation("PUT /{name} (name)", {
    args: {
      name,
      token,
      latest: version,
      shasum: fc.constantFrom(
        "4aa7bf5d1e97de59d64d4f58f54014c675867ba6", "076b0c142f6ee2a2e8e49263a02e09bac79c9951",
        "9b198b0eb38bc4d89647f84b9b417e19b24ddd31", "06218bccea9eb02a04ad1a92e3859ba4b0f9ca71",
      ),
      data: fc.constantFrom(
        "d2lkZ2V0IDEuMC4w", "d2lkZ2V0IDEuMS4w", "Z2FkZ2V0IDIuMC4w", "QGFjbWUvdG9vbHMgMC4xLjA=",
      ),
      length: around(12, 17),
      variant: variants(
        "no headers.authorization", "no body.name", "no body.dist-tags", "no body.versions",
        "no body._attachments", "no body.dist-tags.latest", "no body.versions.*", "no body._attachments.*",
        "no body.versions.*.name", "no body.versions.*.version", "no body.versions.*.description",
        "no body.versions.*.license", "no body.versions.*.dist", "no body._attachments.*.length",
        "no body.versions.*.dist.shasum", "no body.versions.*.dist.tarball",
      ),
    },
    real: (api, { name, token, latest, shasum, data, length, variant }) =>
      send(api, "PUT", encoded`/${name}`, {
        headers: { authorization: `Bearer ${token}` },
        body: {
          name,
          "dist-tags": { latest },
          versions: {
            [latest]: {
              name,
              version: latest,
              description: `About ${name}`,
              license: "MIT",
              dist: { shasum, tarball: `${api.url}/${name}/-/${name}-${latest}.tgz` },
            },
          },
          _attachments: { [`${name}-${latest}.tgz`]: { data, length } },
        },
      }, variant),
  })
  .operation("PUT /{name} (_id)", {
    args: {
      name,
      token,
      userName,
      users: fc.boolean(),
      variant: variants("no headers.authorization", "no body._id", "no body.users", "no body.users.*"),
    },
    real: (api, { name, token, userName, users, variant }) =>
      send(api, "PUT", encoded`/${name}`, {
        headers: { authorization: `Bearer ${token}` },
        body: { _id: name, users: { [userName]: users } },
      }, variant),
  })
  .operation("GET /{name}", {
    args: { name, withWrite: fc.boolean(), token: maybe(token) },
    real: (api, { name, withWrite, token }) =>
      send(api, "GET", encoded`/${name}`, {
        query: { write: withWrite ? "true" : undefined },
        headers: { authorization: ifGiven(token, (token) => `Bearer ${token}`) },
      }),
    makes: { rev: (answer) => answer.body._rev },
  })
  .operation("GET /{name}/{version}", {
    args: { name, version },
    real: (api, { name, version }) => send(api, "GET", encoded`/${name}/${version}`),
  })
  .operation("GET /{name}/-/{name}-{version}.tgz", {
    args: { name, version },
    real: (api, { name, version }) => send(api, "GET", encoded`/${name}/-/${name}-${version}.tgz`),
  })
  .operation("GET /missing", {
    real: (api) => send(api, "GET", "/missing"),
  })
  .operation("PUT /-/package/{name}/dist-tags/stable", {
    args: { name, token, body: version, variant: variants("no headers.authorization") },
    real: (api, { name, token, body, variant }) =>
      send(api, "PUT", encoded`/-/package/${name}/dist-tags/stable`, {
        headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
        body: JSON.stringify(body),
      }, variant),
  })
  .operation("GET /-/package/{name}/dist-tags", {
    args: { name },
    real: (api, { name }) => send(api, "GET", encoded`/-/package/${name}/dist-tags`),
  })
  .operation("DELETE /-/package/{name}/dist-tags/stable", {
    args: { name, token, variant: variants("no headers.authorization") },
    real: (api, { name, token, variant }) =>
      send(api, "DELETE", encoded`/-/package/${name}/dist-tags/stable`, {
        headers: { authorization: `Bearer ${token}` },
      }, variant),
  })
  .operation("POST /-/npm/v1/tokens", {
    args: {
      token,
      readonly: fc.boolean(),
      variant: variants(
        "no headers.authorization", "wrong body.password", "no body.readonly", "no body.cidr_whitelist",
      ),
    },
    real: (api, { token, readonly, variant }) =>
      send(api, "POST", "/-/npm/v1/tokens", {
        headers: { authorization: `Bearer ${token}` },
        body: { password: secrets.PASSWORD, readonly, cidr_whitelist: [] },
      }, variant),
    makes: { tokenKey: (answer) => answer.body.key },
  })
  .operation("GET /-/npm/v1/tokens", {
    args: { token, variant: variants("no headers.authorization") },
    real: (api, { token, variant }) =>
      send(api, "GET", "/-/npm/v1/tokens", { headers: { authorization: `Bearer ${token}` } }, variant),
  })
  .operation("DELETE /-/npm/v1/tokens/token/{tokenKey}", {
    args: { tokenKey, token, variant: variants("no headers.authorization") },
    real: (api, { tokenKey, token, variant }) =>
      send(api, "DELETE", encoded`/-/npm/v1/tokens/token/${tokenKey}`, {
        headers: { authorization: `Bearer ${token}` },
      }, variant),
    retires: { tokenKey: (answer) => answer.status < 300 },
  })
  .operation("GET /-/_view/starredByUser", {
    args: { userName, token, variant: variants("no query.key", "no headers.authorization") },
    real: (api, { userName, token, variant }) =>
      send(api, "GET", "/-/_view/starredByUser", {
        query: { key: `"${userName}"` },
        headers: { authorization: `Bearer ${token}` },
      }, variant),
  })
  .operation("DELETE /{name}/-rev/{rev}", {
    args: { name, rev, token, variant: variants("no headers.authorization") },
    real: (api, { name, rev, token, variant }) =>
      send(api, "DELETE", encoded`/${name}/-rev/${rev}`, { headers: { authorization: `Bearer ${token}` } }, variant),
    retires: { rev: (answer) => answer.status < 300 },
  });

function mostly<Usual, Rare>(usual: fc.Arbitrary<Usual>, rare: fc.Arbitrary<Rare>) {
  return fc.oneof({ arbitrary: usual, weight: 5 }, { arbitrary: rare, weight: 1 });
}

function maybe<Value>(arbitrary: fc.Arbitrary<Value>) {
  return fc.option(arbitrary, { nil: undefined, freq: 2 });
}

/** Mostly within the range that was recorded. */
function around(min: number, max: number) {
  const wider = { min: Math.min(0, 2 * min) - 1, max: Math.max(0, 2 * max) + 1 };
  return mostly(fc.integer({ min, max }), fc.integer(wider));
}

/** Now and then a request lacks one of its parts, or has a wrong secret. "*" is the first field there. */
function variants(...names: string[]) {
  return fc.oneof({ arbitrary: fc.constant("whole"), weight: 3 }, fc.constantFrom(...names));
}

function ifGiven<Value, Result>(value: Value | undefined, use: (value: Value) => Result) {
  return value === undefined ? undefined : use(value);
}

function encoded(texts: TemplateStringsArray, ...values: unknown[]) {
  const segments = values.map((value) => encodeURIComponent(String(value)).replaceAll("%40", "@"));
  return String.raw({ raw: texts }, ...segments);
}

function fromEnvironment(variable: string) {
  const value = process.env[variable];
  if (value === undefined) throw new Error(`Set the environment variable ${variable}, as for a replay.`);
  return value;
}

type Fields = Record<string, unknown>;
type Parts = { query?: Fields; headers?: Fields; cookies?: Fields; form?: Fields; body?: unknown };

function send(api: HttpApi, method: string, path: string, given: Parts = {}, variant = "whole") {
  const { query, headers, cookies, form, body } = variant === "whole" ? given : varied(given, variant);
  const search = String(new URLSearchParams(pairsOf(query)));
  const cookie = pairsOf(cookies).map((pair) => pair.join("="));
  return api.request(method, search ? `${path}?${search}` : path, {
    headers: { ...Object.fromEntries(pairsOf(headers)), cookie: cookie.join("; ") || undefined },
    body: form ? new URLSearchParams(pairsOf(form)) : body,
  });
}

function pairsOf(fields: Fields = {}) {
  const textOf = (value: unknown) => (typeof value === "object" ? JSON.stringify(value) : String(value));
  return Object.entries(fields).flatMap(([name, value]) =>
    [value ?? []].flat().map((each): [string, string] => [name, textOf(each)]),
  );
}

function varied(given: Parts, variant: string) {
  const parts = structuredClone(given);
  const keys = variant.replace(/^\w+ /, "").split(".");
  let parent: Fields = parts;
  for (const [at, step] of keys.entries()) {
    const key = step === "*" ? String(Object.keys(parent)[0]) : step;
    if (at < keys.length - 1) parent = Object(parent[key]);
    else parent[key] = variant.startsWith("no ") ? undefined : String(parent[key]).replace(/\S*$/, "wrong");
  }
  return parts;
}
