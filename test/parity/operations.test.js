import { describe, expect, test } from "vitest";
import { fc, ref, runTwin, twin } from "../../src/index.js";
import { calibrate } from "../../src/parity/calibrate/calibrate.js";
import { errorCodeIn, operationOf } from "../../src/parity/operations/operation.js";
import { createHttpApi } from "../../src/systems/http-api.js";
import {
  answering,
  exchange,
  imported,
  opened,
  optionsFor,
  raw,
  recordingText,
  replayed,
} from "../support/parity.js";

const rpc = (method, params, id = 1) => ({ jsonrpc: "2.0", id, method, params });
const result = (value, id = 1) => ({ body: { jsonrpc: "2.0", id, result: value } });
const data = (value) => ({ body: { data: value } });

test.each([
  [{ query: "query Posts { posts { id } }" }, "Posts"],
  [{ query: "{ mine: posts { id } ...F } fragment F on Query { me { id } ...F }" }, "posts,me"],
  [{ query: "query A { a } mutation B { b }", operationName: "B" }, "B"],
  [{ operationName: "Feed", extensions: { persistedQuery: { sha256Hash: "ab" } } }, "Feed"],
  [[{ query: "{ b }" }, { query: "{ a }" }], "[a,b]"],
  [rpc("orders.get", [1]), "orders.get"],
  [{ method: "get info", params: [], id: 1 }, "get%20info"],
  [{ query: "red shoes" }, undefined],
  [{ query: "{ broken" }, undefined],
  [{ query: "query A { a } query B { b }" }, undefined],
  [{ method: "card", id: 1 }, undefined],
  [[], undefined],
])("the operation of %j is %s", (json, name) => {
  const nameOf = (body) => operationOf({ method: "POST", url: "/api", body })?.name;
  expect([nameOf({ json }), nameOf({ text: JSON.stringify(json, null, 2) })]).toEqual([name, name]);
});

test.each([
  [{ data: {} }, undefined],
  [{ result: 1, error: null }, undefined],
  [{ errors: [{ message: "no" }] }, ""],
  [{ errors: [{ extensions: { code: "FORBIDDEN" } }] }, "FORBIDDEN"],
  [[{ result: 1 }, { error: { code: -32602 } }], "-32602"],
])("the error of %j is %j", (body, code) => expect(errorCodeIn(body)).toBe(code));

test("differences are grouped by operation, and a rule holds for the one that it names", async () => {
  const steps = [
    ["POST /graphql", data(1), data(2), { body: { query: "query A { n }" } }],
    ["POST /graphql", data(1), data(2), { body: { query: "query B { n }" } }],
    [`GET /graphql?query=${encodeURIComponent("{ n }")}`, data(1), data(2)],
    ["POST /rpc", result(1), result(2), { body: rpc("count") }],
  ];
  const masks = [{ route: "POST /graphql A", path: "$.body.data", as: "ignored" }];
  expect((await replayed(steps, { rules: { masks } })).found).toEqual([
    "POST /graphql B $.body.data",
    "GET /graphql n $.body.data",
    "POST /rpc count $.body.result",
  ]);
});

describe("GraphQL, where post 3 is now 503 and user 3 is now u-3", () => {
  const made = (field, noun, id) => [
    "POST /graphql",
    data({ [field]: { [noun]: { id: 3 } } }),
    data({ [field]: { [noun]: { id } } }),
    { body: { query: `mutation { ${field} { ${noun} { id } } }` } },
  ];
  const masks = [{ route: "POST /graphql", path: "$.body.data['createPost','createUser'].*.id", as: "id" }];
  const deltas = [
    { path: "$..user.id", was: { $type: "number" }, now: { $type: "string" }, reason: "Users have names" },
  ];
  const after = (step) =>
    replayed([made("createPost", "post", 503), made("createUser", "user", "u-3"), step], {
      rules: { masks, deltas },
    });
  const sentFor = async (body) =>
    JSON.parse((await after(["POST /graphql", {}, {}, { body }])).requests[2].text);

  test.each([
    ["postById(id: $x)", 3, 503],
    ["userById(id: $x)", 3, "u-3"],
    ["allPosts(first: $x)", 3, 3],
    ["commentById(id: $x)", 3, 3],
    ["posts(ids: $x)", ["3", "4"], ["503", "4"]],
    ["posts(where: $x)", { id: { _eq: 3 }, likes: { _eq: 3 } }, { id: { _eq: 503 }, likes: { _eq: 3 } }],
    [
      "updatePostByRowId(input: $x)",
      { rowId: 3, patch: { authorId: 3 } },
      { rowId: 503, patch: { authorId: "u-3" } },
    ],
  ])("%s gets %j as %j", async (field, x, carried) => {
    const { variables } = await sentFor({ query: `query ($x: T) { ${field} { id } }`, variables: { x } });
    expect(variables.x).toEqual(carried);
  });

  test("arguments in the document are carried, wherever it stands", async () => {
    const query = (post, user) =>
      `query ($u: ID = ${user}) { post(id: ${post}, first: 3) { id } user(id: $u) { id } }`;
    const [old, now] = [query(3, 3), query(503, '"u-3"')];
    expect((await sentFor({ query: old })).query).toBe(now);
    expect(await sentFor([{ query: "{ a }" }, { query: old }])).toEqual([{ query: "{ a }" }, { query: now }]);
    expect((await after(["POST /graphql", {}, {}, raw(old, "application/graphql")])).requests[2].text).toBe(
      now,
    );
    const url = `/graphql?${new URLSearchParams({ query: old, variables: '{"u":3}' })}`;
    const { searchParams } = new URL((await after([`GET ${url}`, {}])).requests[2].url, "http://a");
    expect(Object.fromEntries(searchParams)).toEqual({ query: now, variables: '{"u":"u-3"}' });
  });

  test("an answer is expected with the new ids, under any alias", async () => {
    const query = "{ a: postsByAuthorId { edges { node { id likes } } } }";
    const list = (id) => data({ a: { edges: [{ node: { id, likes: 3 } }] } });
    const verdictFor = async (id) =>
      (await after(["POST /graphql", list(3), list(id), { body: { query } }])).verdict;
    expect([await verdictFor(503), await verdictFor(3)]).toEqual(["green", "red"]);
  });
});

describe("JSON-RPC, where order 3 is now 503", () => {
  const masks = [{ route: "POST /rpc orders.create", path: "$.body.result.id", as: "id" }];
  const made = ["POST /rpc", result({ id: 3 }), result({ id: 503 }), { body: rpc("orders.create", []) }];

  test.each([
    ["orders.get", { id: 3 }, {}, { id: 503 }],
    ["payOrder", [3, 3], {}, [503, 3]],
    ["orders.addItem", [3, 3], {}, [503, 3]],
    ["orders.list", [3], {}, [3]],
    ["users.get", [3], {}, [3]],
    ["notes.create", ["hi", 3], { id: 3, orderId: 3 }, ["hi", 503]],
  ])("%s gets its id in %j, and keeps the number of the call", async (method, params, answer, carried) => {
    const step = ["POST /rpc", result(answer, 3), undefined, { body: rpc(method, params, 3) }];
    const { requests } = await replayed([made, step], { rules: { masks } });
    expect(JSON.parse(requests[1].text)).toEqual(rpc(method, carried, 3));
  });

  test("no mask frees the number of the call", async () => {
    const step = ["POST /rpc", result(0, 1), result(0, 2), { body: rpc("ping", []) }];
    expect((await replayed([step], { rules: { masks: [{ path: "$..id", as: "id" }] } })).verdict).toBe("red");
  });

  test("a batch may be answered in any order, but not with its answers swapped", async () => {
    const batch = (...pairs) => ({ body: pairs.map(([id, value]) => result(value, id).body) });
    const sent = { body: [rpc("a", [], 1), rpc("b", [], 2)] };
    const foundFor = async (now) =>
      (await replayed([["POST /rpc", batch([1, "a"], [2, "b"]), now, sent]])).found;
    expect(await foundFor(batch([2, "b"], [1, "a"]))).toEqual([]);
    expect(await foundFor(batch([2, "a"], [1, "b"]))).toEqual(["POST /rpc [a,b] $.body[*].result"]);
  });
});

test("calibrate masks an id in the operation that makes it, and carries it from there", async () => {
  const answers = (id) => [data({ createPost: { post: { id } } }), data({ postById: { id } })];
  const queries = ["mutation Write { createPost { post { id } } }", "{ postById(id: 3) { id } }"];
  const lines = answers(3).map((answer, at) =>
    exchange("POST /graphql", answer, { body: { query: queries[at] } }),
  );
  const system = await answering(answers(8));
  const { masks, unexplained } = await calibrate([opened(recordingText(lines))], optionsFor(system.origin));
  expect(masks).toMatchObject([
    { route: "POST /graphql Write", path: "$.body.data.createPost.post.id", as: "id" },
  ]);
  expect([unexplained, system.requests[1].text]).toEqual([[], '{"query":"{ postById(id: 8) { id } }"}']);
});

test.each([
  [{ query: "mutation ($p: String) { login(password: $p) }", variables: { p: "c0rrect-horse" } }],
  [{ query: 'mutation { login(input: { password: "c0rrect-horse" }) }' }],
])("a credential is known by its argument in %j", (body) => {
  const { text } = imported([["POST /graphql", data({ login: true }), { body }]]);
  expect([text.includes("c0rrect-horse"), text.includes("LACKMUS_SECRET_PASSWORD")]).toEqual([false, true]);
});

test("a live twin counts outcomes by operation, and holds a rule to the one that it names", async () => {
  const server = (firstId, more) => {
    let next;
    const answerTo = ({ query, variables: { id, title } }) => {
      if (query.startsWith("query")) return { data: { postById: { id, ...more } } };
      if (title === "") return { errors: [{ extensions: { code: "EMPTY" } }] };
      return { data: { createPost: { post: { id: next++ } } } };
    };
    const send = async ({ body }) => ({
      status: 200,
      headers: { "content-type": "application/json" },
      body: Buffer.from(JSON.stringify(answerTo(JSON.parse(body)))),
    });
    const reset = () => {
      next = firstId;
    };
    return {
      start: () => createHttpApi(() => ({ url: `http://port-${firstId}.test`, send })),
      reset,
      stop() {},
    };
  };
  const delta = {
    route: "POST /graphql Post",
    path: "$.body.data.*.v",
    was: { $absent: true },
    now: 2,
    reason: "x",
  };
  const ask = (query) => (api, variables) => api.post("/graphql", { query, variables });
  const posts = twin("posts", { oracle: server(1), system: server(2, { v: 2 }), rules: { deltas: [delta] } })
    .operation("write", {
      args: { title: fc.constantFrom("", "a") },
      real: ask("mutation Write($title: String) { createPost(title: $title) { post { id } } }"),
      makes: { post: ({ body }) => body.data?.createPost.post.id },
    })
    .operation("read", {
      args: { id: ref("post") },
      real: ask("query Post($id: Int) { postById(id: $id) { id } }"),
    });
  const { verdict, report, reach } = await runTwin(posts, { seed: 1, steps: 40 });
  expect(verdict, report).toBe("green");
  expect(reach.outcomes.write.map(({ outcome }) => outcome).sort()).toEqual([
    "Write: 200",
    "Write: 200 error EMPTY",
  ]);
});
