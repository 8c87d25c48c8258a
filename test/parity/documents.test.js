// Bodies that are compared by their structure: HTML, XML, NDJSON, multipart, and other text by its lines.

import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { accept } from "../../src/parity/accept/accept.js";
import { calibrate } from "../../src/parity/calibrate/calibrate.js";
import { instantOf } from "../../src/parity/comparison/time/timestamps.js";
import { describeReplay } from "../../src/parity/replay/describe.js";
import { LiveComparer } from "../../src/twin/live/comparer.js";
import {
  exchange,
  opened,
  optionsFor,
  raw,
  recorded,
  recordingText,
  replayed,
  replayOn,
  rulesOf,
  serve,
} from "../support/parity.js";
import { tempFolder } from "../support/project.js";

const html = (source) => raw(source, "text/html");
const page = (body, head = "") =>
  html(`<!doctype html><html><head>${head}</head><body>${body}</body></html>`);
const xml = (source) => raw(source, "application/xml");
const text = (...lines) => raw(lines.join("\n"), "text/plain");
const ndjson = (...values) =>
  raw(values.map((each) => `${JSON.stringify(each)}\n`).join(""), "application/x-ndjson");
const list = (...items) => page(`<ul id="all">${items.map((item) => `<li>${item}</li>`).join("")}</ul>`);
const mixed = (boundary, ...parts) =>
  `${parts.map(([head, content]) => `--${boundary}\r\n${head}\r\n\r\n${content}\r\n`).join("")}--${boundary}--\r\n`;

/** Each difference as [exact path, old, new]. */
async function changes(old, now, rules) {
  const result = await replayed([["GET /a", old, now]], { rules });
  expect(result.verdict).toBe(result.differences.length > 0 ? "red" : "green");
  const value = (shown) => (shown === "(absent)" ? undefined : JSON.parse(shown));
  return result.differences.map(({ example }) => [
    example.at,
    value(example.expected),
    value(example.actual),
  ]);
}

describe("no difference", () => {
  test.each([
    ["layout", page("<ul><li>a b</li></ul>"), page("\n <ul>\n  <li>\n a\n b </li>\n </ul>\n")],
    ["links on lines of their own", page("<a>x</a><a>y</a>"), page("<a>x</a>\n<a>y</a>")],
    ["the order of attributes and classes", page('<p a="1" class="x y">'), page("<P class='y  x' a=1></P>")],
    ["entities and comments", page("<p>caf&eacute;<!-- 1 -->s"), page("<p>cafés")],
    ["how a flag is set", page("<input checked>"), page('<input checked="checked"/>')],
    ["a script's indentation", page("<script>a()\nb()</script>"), page("<script>\n  a()\n  b()\n</script>")],
    [
      "XML's spelling",
      xml('<?xml version="1.0"?><a:r xmlns:a="u" x="1" y="2"><a:n></a:n><a:t>&lt;</a:t></a:r>'),
      xml('<r y="2" x="1" xmlns="u">\n  <n/>\n  <t><![CDATA[<]]></t>\n</r>\n'),
    ],
    ["the order of a line's fields", ndjson({ a: 1, b: 2 }, {}), ndjson({ b: 2, a: 1 }, {})],
  ])("%s", async (_, old, now) => {
    expect(await changes(old, now)).toEqual([]);
  });
});

describe("one change is one difference", () => {
  const rows = (cell) => html(`<tr><td>a</td><td>${cell}</td></tr>`);
  const data = (json) => page(`<script id="data" type="application/json">${json}</script>`);
  test.each([
    ["a text", list("a", "b"), list("a", "c"), "$.body.css(#all > li:nth-of-type(2)).text", "b", "c"],
    [
      "an attribute",
      page("", '<link rel="icon" type="x">'),
      page("", '<link rel="icon">'),
      "$.body.css(head > link[rel=icon]).@type",
      "x",
      undefined,
    ],
    [
      "an inserted element",
      list("a", "b"),
      list("<b>x</b>", "a", "b"),
      "$.body.css(#all > li:new(1))",
      undefined,
      "<li><b>x</b></li>",
    ],
    [
      "a lost one",
      list("a", "b", "c"),
      list("b", "c"),
      "$.body.css(#all > li:nth-of-type(1))",
      "<li>a</li>",
      undefined,
    ],
    [
      "one that moved",
      list("a", "b", "c"),
      list("b", "c", "a"),
      "$.body.css(#all > li:nth-of-type(1)).position",
      1,
      3,
    ],
    [
      "another tag",
      page("<div id=top>Hi</div>"),
      page("<header id=top>Hi</header>"),
      "$.body.css(#top).tag",
      "div",
      "header",
    ],
    [
      "new wrappers",
      page("<h1>a</h1><p>b</p>"),
      page("<main><div><h1>a</h1><p>b</p></div></main>"),
      "$.body.css(body > main:new)",
      undefined,
      "<main><div>…</div></main>",
    ],
    [
      "a wrapper of some",
      page("<p>a</p><p>b</p>"),
      page("<p>a</p><div hidden><p>b</p></div>"),
      "$.body.css(body > div:new)",
      undefined,
      '<div hidden="">‹2›</div>',
    ],
    [
      "a lost wrapper",
      page("<form class=f><input name=a><input name=b></form>"),
      page("<input name=a><input name=b>"),
      "$.body.css(body > form.f).tag",
      '<form class="f">',
      undefined,
    ],
    [
      "a space between words",
      page("<p>Hi <b>Ada</b>"),
      page("<p>Hi<b>Ada</b>"),
      "$.body.css(body > p > b).text",
      " Ada",
      "Ada",
    ],
    [
      "space in <pre>",
      page("<pre>a  b</pre>"),
      page("<pre>a b</pre>"),
      "$.body.css(body > pre).text",
      "a  b",
      "a b",
    ],
    ["a new text", page("<p>a<br>"), page("<p>a<br>b"), "$.body.css(body > p).text['+1']", undefined, "b"],
    ["a stray cell", html("<p>\n<td a=1>"), html("<p>\n<td a=2>"), "$.body[1]", "<td a=1>", "<td a=2>"],
    ["a fragment's cell", rows(1), rows(2), "$.body.css(tr > td:nth-of-type(2)).text", "1", "2"],
    [
      "a template",
      html("<template><p>a</template>"),
      html("<template><p>b</template>"),
      "$.body.css(template > p).text",
      "a",
      "b",
    ],
    [
      "the doctype",
      html("<!doctype html><p>"),
      html("<html><p>"),
      "$.body.css().@doctype",
      "html",
      undefined,
    ],
    ["JSON in a script", data('{"a":1,"b":2}'), data('{"b":3,"a":1}'), "$.body.css(#data).text.b", 2, 3],
    [
      "XML's text",
      xml("<r><a><n>1</n></a></r>"),
      xml("<r><a><n>1 </n></a></r>"),
      "$.body.css(r > a > n).text",
      "1",
      "1 ",
    ],
    [
      "a namespace",
      xml('<r xmlns="u"><a/></r>'),
      xml('<r xmlns="v"><a/></r>'),
      "$.body.css(r).@xmlns",
      "u",
      "v",
    ],
    ["broken XML", xml("<r>\n<a/></r>"), xml("<r>\n<a></r>"), "$.body[1]", "<a/></r>", "<a></r>"],
    ["an inserted line", text("a", "b", "c"), text("a", "x", "b", "c"), "$.body['+1']", undefined, "x"],
    ["a field of a line", ndjson({ a: { b: 1 } }), ndjson({ a: { b: "1" } }), "$.body[0].a.b", 1, "1"],
    ["a line more", ndjson({ a: 1 }), ndjson({ a: 0 }, { a: 1 }), "$.body['+0']", undefined, { a: 0 }],
  ])("%s", async (_, old, now, path, was, is) => {
    expect(await changes(old, now)).toEqual([[path, was, is]]);
    // The path that is printed serves a mask and a delta.
    const [before, after] = [was, is].map((value) => value ?? { $absent: true });
    expect(await changes(old, now, { deltas: [{ path, was: before, now: after, reason: "r" }] })).toEqual([]);
    expect(await changes(old, now, { masks: [{ path, as: "ignored" }] })).toEqual([]);
  });

  test("in a part of a part", async () => {
    const body = (boundary, total) => {
      const inner = mixed(`in${boundary}`, ["Content-Type: text/xml", `<r><sum>${total}</sum></r>`]);
      const head = `Content-Disposition: form-data; name="all"\r\nContent-Type: multipart/mixed; boundary=in${boundary}`;
      const bytes = Buffer.from(
        mixed(boundary, ["Content-Type: image/png", "\x89PNG"], [head, inner]),
        "latin1",
      );
      return raw(bytes, `multipart/form-data; boundary=${boundary}`);
    };
    const [{ path }] = (await replayed([["GET /a", body("a", 1), body("b", 2)]])).differences;
    expect(path).toBe("$.body['$latin1'][?@.name=='all'].body[*].body.css(r > sum).text");
    expect(await changes(body("a", 1), body("b", 2), { masks: [{ path, as: "ignored" }] })).toEqual([]);
  });

  test("among thousands of lines that all have a masked part", async () => {
    const lines = (took) => Array.from({ length: 3000 }, (_, at) => `job ${at} took ${took}`);
    const masks = [{ path: "$.body[*]", as: "ignored", pattern: "took (\\d+)" }];
    expect(await changes(text(...lines(1)), text(...lines(2).toSpliced(7, 0, "new")), { masks })).toEqual([
      ["$.body['+7']", undefined, "new"],
    ]);
  });
});

describe("no difference hides another", () => {
  test("every line is shown, and every change inside a new wrapper", async () => {
    expect(await changes(text("a 1", "b", "c 1"), text("a 2", "b", "c 3"))).toEqual([
      ["$.body[0]", "a 1", "a 2"],
      ["$.body[2]", "c 1", "c 3"],
    ]);
    const table = (name) => `<table id=t><tr><td>Ada<td>1<tr><td>${name}<td>2</table>`;
    expect(
      (await changes(page(table("Bob")), page(`<div>${table("Eve")}</div>`))).map(([, , now]) => now),
    ).toEqual(["Eve", "<div>…</div>"]);
  });

  test("a link that leaves its wrapper and moves is still compared", async () => {
    const [link, buttons] = [
      (to) => `<a class="delete" href="/books/1/${to}">Delete this book now</a>`,
      ["save", "next", "stay"]
        .map((name) => `<input type=submit name=${name} value="Save it and then go on to ${name}">`)
        .join(""),
    ];
    const found = await changes(page(`<p>${link("delete")}</p>${buttons}`), page(buttons + link("erase")));
    expect(found.map(([path]) => path)).toEqual(
      ["body > p).tag", "body > p > a.delete).@href", "body > p > a.delete).position"].map(
        (end) => `$.body.css(${end}`,
      ),
    );
  });

  test("two rows that change places are two differences", async () => {
    const rows = (...names) =>
      list(...names.map((name) => `<a class="user link" href="/users/${name}/">${name}</a>`));
    expect(
      (await changes(rows("ada", "bob", "eve"), rows("eve", "bob", "ada"))).map(([, ...places]) => places),
    ).toEqual([
      [1, 3],
      [3, 1],
    ]);
  });

  test("two trees are green only if they are equal", async () => {
    const { tree } = fc.letrec((tie) => ({
      tree: fc
        .array(fc.oneof({ maxDepth: 3 }, fc.constantFrom("<x/>", "<y>1</y>", "<y>2</y>"), tie("element")), {
          maxLength: 3,
        })
        .map((nodes) => nodes.join("")),
      element: fc
        .tuple(fc.constantFrom("a", "b"), tie("tree"))
        .map(([tag, inner]) => `<${tag}>${inner}</${tag}>`),
    }));
    const unwrapped = (source) => source.replace(/<a>((?:(?!<a>).)*?)<\/a>/, "$1");
    const pairs = fc.sample(fc.tuple(tree, tree), { seed: 1, numRuns: 60 }).flatMap(([a, b]) => [
      [a, b],
      [a + b, b + a],
      [a, unwrapped(a)],
      [unwrapped(a) + b, a + b],
    ]);
    const { routes } = await replayed(
      pairs.map((pair, at) => [`GET /?p${at}`, ...pair.map((each) => xml(`<r>${each}</r>`))]),
    );
    expect(routes.map(({ differing }) => differing === 0)).toEqual(pairs.map(([a, b]) => a === b));
  });

  test("one change on many pages is one group, and another at the same path a second", async () => {
    const steps = Array.from({ length: 70 }, (_, at) => {
      const titled = (site) => page(`<p class="p${at}">x</p>`, `<title>Page ${at} | ${site}</title>`);
      return [`GET /?p${at}`, titled("Admin"), titled(at === 69 ? "Error" : "Site")];
    });
    const result = await replayed(steps);
    expect(result.differences.map(({ path, count, routes }) => [path, count, routes?.length])).toEqual([
      ["$.body.css(head > title).text", 69, 69],
      ["$.body.css(head > title).text", 1, undefined],
    ]);
    expect(describeReplay(result)).toContain("$.body.css(head > title).text, in 69 exchanges on 69 routes");
  });

  test("a column that differs in every row leaves room for the rest", async () => {
    const prices = (factor, total) =>
      page(
        `<ul>${Array.from({ length: 1100 }, (_, at) => `<li>item${at} ${(at + 1) * factor}`).join("")}</ul><p>${total}`,
      );
    const { differences } = await replayed([["GET /a", prices(1, "a"), prices(10_000, "b")]]);
    expect(differences).toHaveLength(22);
    expect(differences.at(-1).path).toBe("$.body.css(body > p).text");
  });
});

describe("rules", () => {
  test("a selector covers what it names, and the share counts inside the page", async () => {
    const shop = (advert, price) => page(`<div class="box ad">${advert}</div><p class=box>${price}</p>`);
    const rules = { masks: [{ path: "$.body.css(div.ad, [data-x=')'])", as: "ignored" }] };
    const result = await replayed([["GET /a", shop("<b>x</b>", 1), shop("y<img>", 1)]], { rules });
    expect(result).toMatchObject({ verdict: "green", fields: { compared: 9, ignored: 4 } });
    expect(await changes(shop("x", 1), shop("y", 2), rules)).toHaveLength(1);
  });

  test("a path for JSON covers nothing in a page", async () => {
    const masks = ["$..tag", "$.body.*", "$.body[?@]"].map((path) => ({ path, as: "ignored" }));
    expect(await changes(list("a"), list("b"), { masks })).toHaveLength(1);
  });

  test.each([
    ["children", "$.body.css(#all)", list],
    ["lines", "$.body", text],
  ])("%s may be unordered", async (_, path, body) => {
    const rules = { masks: [{ path, as: "unordered" }] };
    const result = await replayed([["GET /a", body("a", "b", "c"), body("c", "b", "a")]], { rules });
    expect(result).toMatchObject({ verdict: "green", unusedMasks: [] });
    expect(await changes(body("a", "b", "c"), body("c", "a", "a"), rules)).toHaveLength(1);
  });

  test("ids that are each the next row's old one stay with their rows, and are carried", async () => {
    const orders = (first) =>
      list(...[0, 1, 2].map((at) => `<a href="/orders/${first + at}">Order ${first + at}</a>`));
    const form = (id) => page(`<input name="orderId" value="${id}"><input name="amount" value="2">`);
    const { verdict, requests } = await replayed(
      [
        ["GET /orders", orders(1), orders(2)],
        ["GET /orders/2", form(2), form(3)],
      ],
      { rules: { masks: [{ route: "GET /orders", path: "$.body.css(a).@href", as: "id" }] } },
    );
    expect([verdict, requests[1].url]).toEqual(["green", "/orders/3"]);
  });

  test("a pattern for the whole body matches in its source, and follows an insertion", async () => {
    const rows = (...ids) => list(...ids.map(([name, id]) => `<a data-key="${id}">${name}</a>`));
    const masks = [{ path: "$.body", as: "id", pattern: 'data-key="([^"]+)"' }];
    const { differences, requests, unusedMasks } = await replayed(
      [
        ["GET /a", rows(["Ada", "old-0001"]), rows(["Bob", "new-0002"], ["Ada", "new-0001"])],
        ["GET /b/old-0001", {}],
      ],
      { rules: { masks } },
    );
    expect(differences.map(({ example }) => JSON.parse(example.actual))).toEqual([
      '<li><a data-key="‹id›">Bob</a></li>',
    ]);
    expect([requests[1].url, unusedMasks]).toEqual(["/b/new-0001", []]);
    const twice = (second) => rows(["Ada", "old-0001"], ["Bob", second]);
    expect(await changes(twice("old-0002"), twice("old-0001"), { masks })).toHaveLength(1);
  });

  test("a delta for a lost element holds wherever the recording has it", async () => {
    const gone = (path, was) => ({ deltas: [{ path, was, now: { $absent: true }, reason: "r" }] });
    expect(await changes(list("a", "b"), list("a", "b"), gone("$.body.css(li)", "<li>a</li>"))).toEqual([
      ["$.body.css(#all > li:nth-of-type(1))", undefined, "<li>a</li>"],
    ]);
    expect(await changes(list("a"), list("a"), gone("$.body.css(ul).tag", '<ul id="all">'))).toHaveLength(1);
  });

  test("such a pattern may match a whole attribute", async () => {
    const rows = (...names) => list(...names.map((name) => `<a data-at="${Math.random()}">${name}</a>`));
    const masks = [{ path: "$.body", as: "ignored", pattern: 'data-at="[^"]*"' }];
    expect(await changes(rows("Ada"), rows("Bob", "Ada"), { masks })).toHaveLength(1);
  });

  test("a delta for the whole text, and a rule for NDJSON's only line, hold as they read", async () => {
    const deltas = [{ path: "$.body", was: "<p>a\n", now: "<p>b\n", reason: "r" }];
    expect(await changes(html("<p>a\n"), html("<p>b\n"), { deltas })).toEqual([]);
    expect(
      await changes(ndjson({ n: 1 }), ndjson({ n: 2 }), { masks: [{ path: "$.body.n", as: "ignored" }] }),
    ).toEqual([]);
  });

  test.each(["$.body.css(a", "$.body.css(a:nope)", "$.body.css(a).href"])("%s is refused", (path) => {
    expect(() => rulesOf({ masks: [{ path, as: "ignored" }] })).toThrow(/css\(/);
  });
});

test("--accept takes a new form with its token, and no page may then lack it", async () => {
  const form = () => `<form id=out><input name=csrf_token value="${crypto.randomUUID()}">Log out</form>`;
  const [old, now] = [
    () => page("<div id=top>Hi<br></div>"),
    () => page(`<div id=top>Hi<br>there${form()}</div>`),
  ];
  const recording = opened(recordingText(["GET /a", "GET /b"].map((call) => exchange(call, old()))));
  const rulesFile = { path: join(tempFolder(), "rules.json"), file: "rules.json" };
  const options = optionsFor((await serve(now)).origin, { harness: { reset: "POST /reset" } });
  const { verdict, accepted } = await accept([recording], { ...options, rulesFile, reason: "r" });
  expect([verdict, ...accepted.deltas.map(({ path }) => path)]).toEqual([
    "green",
    "$.body.css(#top).text['+']",
    "$.body.css(#top > #out:new)",
  ]);
  const lacking = await serve(({ url }) => (url === "/a" ? now() : old()));
  expect((await replayOn(lacking, recording, { rules: { deltas: accepted.deltas } })).differing).toBe(1);
});

test("calibrate masks the ids and times in pages, and nothing beside them; a form's token is carried", async () => {
  const site = (extra = () => "", owner = "Ada") => {
    let [token, id] = [];
    return serve(({ method, url, text: sent }) => {
      if (url === "/reset") return {};
      if (url === "/new" && method === "GET") {
        token = crypto.randomUUID();
        return page(`${extra()}<form><input type="hidden" name="csrf_token" value="${token}"></form>`);
      }
      if (method === "POST" && sent !== `csrf_token=${token}`) return { status: 403 };
      if (method === "POST") id = crypto.randomUUID();
      else if (url !== `/notes/${id}`) return { status: 404 };
      return page(
        `${extra()}<div id=note><p>${id}</p><p>${owner}</p><time>Seen ${new Date().toISOString()}</time></div>`,
      );
    });
  };
  const old = await site();
  const recording = await recorded(old, async ({ origin }) => {
    const [, token] = /value="(.*?)"/.exec(await (await fetch(`${origin}/new`)).text());
    const made = await fetch(`${origin}/new`, {
      method: "POST",
      body: new URLSearchParams({ csrf_token: token }),
    });
    await (await fetch(`${origin}/notes/${/<p>(.*?)</.exec(await made.text())[1]}`)).text();
  });
  const { masks, verdict } = await calibrate(
    [recording],
    optionsFor(old.origin, { harness: { reset: "POST /reset" } }),
  );
  expect([verdict, ...masks.map(({ route, path, as }) => `${route} ${path} ${as}`)]).toEqual([
    "green",
    "POST /new $.body.css(#note > p:nth-of-type(1)).text id",
    "POST /new $.body.css(#note > time).text timestamp",
    "GET /notes/:id $.body.css(#note > time).text timestamp",
  ]);
  expect(
    (await replayOn(await site(undefined, "Eve"), recording, { rules: { masks } })).differences,
  ).toHaveLength(1);
  const logout = () => `<nav><input name="csrf_token" value="${crypto.randomUUID()}"></nav>`;
  const { differences } = await replayOn(await site(logout), recording, { rules: { masks } });
  expect(differences.map(({ count, example }) => [count, JSON.parse(example.actual)])).toEqual([
    [3, '<nav><input name="csrf_token" value="‹token›"/></nav>'],
  ]);
});

test.each([
  ["Jan. 2, 2027, 5:59 a.m.", "2027-01-02T05:59"],
  ["Sept. 30, 2027, 12:01 a.m.", "2027-09-30T00:01"],
  ["March 3, 2027, noon", "2027-03-03T12:00"],
  ["May 1st, 2027 at 5 PM", "2027-05-01T17:00"],
  ["Saturday, 2 January 2027 17:05:09", "2027-01-02T17:05:09"],
  ["2 Jan 2027", "2027-01-02"],
  ["Sun, 2 Jan 2027", undefined],
  ["Feb 30, 2027", undefined],
])("the written time %s is %s", (written, iso) => {
  expect(instantOf(written)).toEqual(instantOf(iso));
});

test("a live twin compares pages too, and offers a mask for no more than what differs", () => {
  const captured = (token, load) => {
    const body = `<input name="csrf_token" value="${token}"><ul><li>Up</li><li>${load}</li></ul>`;
    const json = { status: 200, headers: { "content-type": "text/html" }, body };
    return { parts: [{ json, isHttp: true }], origins: [], sent: "" };
  };
  const comparer = new LiveComparer(rulesOf());
  const [old, now] = [captured(crypto.randomUUID(), 1), captured(crypto.randomUUID(), 2)];
  const { mismatches } = comparer.compare({
    name: "status",
    where: "answer",
    old,
    now,
    made: [],
    scoped: [],
  });
  comparer.close();
  expect(mismatches.map(({ shownPath, mask }) => [shownPath, JSON.parse(mask).path])).toEqual([
    [".body.css(ul > li:nth-of-type(2)).text", "$.body.css(ul > li:nth-of-type(2)).text"],
  ]);
});
