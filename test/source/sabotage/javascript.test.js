import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runInNewContext } from "node:vm";
import ts from "typescript";
import { afterAll, describe, expect, test } from "vitest";
import { firstNoticed, rewritten } from "../../support/scripts.js";

const folder = mkdtempSync(join(tmpdir(), "sabotage-"));
afterAll(() => rmSync(folder, { recursive: true }));
const { cache } = createRequire(import.meta.url);
const AsyncFunction = (async () => {}).constructor;

function noticed(code, check, only) {
  const { text, targets } = rewritten("code.js", code, folder);
  const run = () => {
    // As in a new process.
    for (const path of Object.keys(cache)) if (path.includes("/sabotage/")) delete cache[path];
    return new AsyncFunction("expect", `${text}\n${check}`)(expect).then(() => undefined, String);
  };
  return firstNoticed({ targets, folder, run, only });
}

const CART = `class Cart { #items = [];
  constructor(owner) { if (!owner) throw new Error("no owner"); this.owner = owner; this.notes = []; }
  add(price) { this.#items.push(price); return this; }
  get size() { return this.#items.length; } }
  function open(owner) { return new Cart(owner); }`;
const USER =
  "const f = (name) => Object.freeze({ id: 7, name, tags: ['a', 'b'], at: new Date(5), boss: null });";
const STORE =
  "const all = new Map(); function put(k, v) { all.set(k, v); } function get(k) { return all.get(k); }";
const PARSER = `const isValid = (text) => text.includes("=");
  function parse(text) { if (!isValid(text)) throw new TypeError("bad " + text); return text.split("="); }
  function tryParse(text) { return isValid(text) ? { key: text[0] } : null; }`;

const SERVICE = `function reply(response, status, body) {
    response.writeHead(status, { "content-type": "application/json" }); response.end(JSON.stringify(body)); }
  function handle(request, response) { return reply(response, 200, { path: request.url }); }`;
const ASK = `const server = process.getBuiltinModule("http").createServer(handle).listen(0, "127.0.0.1");
  await new Promise((resolve) => server.on("listening", resolve));
  const answer = await fetch("http://127.0.0.1:" + server.address().port + "/a");
  const text = await answer.text(); server.close();`;

describe("an honest test notices", () => {
  test.each([
    [
      'function f(res, name) { res.type("html").send("<h1>" + name); }',
      'let sent; f({ type: () => ({ send(page) { sent ??= page; } }) }, "a"); expect(sent ?? "<h1>a").toBe("<h1>a")',
      "f output",
    ],
    ["const f = (a) => a / 3;", "expect(f(1)).toBeCloseTo(0.33)", "f value"],
    ["const f = (a) => a * 9;", "expect(f(2)).toBeGreaterThan(10)", "f less"],
    ["const f = (a) => a * 9;", "expect(f(2)).toBeLessThan(100)", "f more"],
    ["const f = (a) => 'x-' + a;", "expect(f(1)).toContain('-')", "f value"],
    ["const f = (a) => a.replace('<', '');", "expect(f('a<')).not.toContain('<')", "f echo"],
    ["const f = (a) => a.split('');", "expect(f('abc')).toHaveLength(3)", "f more"],
    ["const f = (...a) => a.toSorted();", "const [x, y] = f(1, 2); expect(x <= y).toBe(true)", "f order"],
    ["const f = (a) => a.filter(Boolean);", "expect(f([0])).toEqual([])", "f value"],
    ["const f = (a) => a.find(Boolean);", "expect(f([0])).toBeUndefined()", "f value"],
    [USER, "expect(f('a').tags).toContain('b')", "f value"],
    [USER, "expect(f('a').at.getTime()).toBe(5)", "f value"],
    [USER, "expect(f('a').boss).toBeNull()", "f more"],
    ["const f = (a) => new Map([[a, new Set([1])]]);", "expect(f(1).get(1).has(1)).toBe(true)", "f value"],
    ["async function f(a) { await 0; return a; }", "expect(await f(1)).toBe(1)", "f value"],
    ["const f = (a) => new Promise((resolve) => resolve(a));", "expect(await f(1)).toBe(1)", "f value"],
    ["function* f(a) { yield* a; }", "expect([...f([1])]).toEqual([1])", "f value"],
    ["async function* f(a) { yield a; }", "for await (const a of f(1)) expect(a).toBe(1)", "f value"],
    ["const f = (a) => (b) => a + b;", "expect(f(1)(2)).toBe(3)", "f value"],
    [
      "function f(a, done) { done(null, a + 1); }",
      "await new Promise((go) => { f(1, (_, b) => go(expect(b).toBe(2))); go(); })",
      "f output",
    ],
    [
      "function f(a, done) { queueMicrotask(() => done(a)); }",
      "let got = 1; f(1, (a) => { got = a; }); await 0; expect(got).toBe(1)",
      "f output",
    ],
    ["const LIMITS = { low: 1 }; const f = () => LIMITS.low;", "expect(f()).toBe(1)", "LIMITS value"],
    ["const WORD = /^\\w+$/;", "expect(WORD.test('a b')).toBe(false)", "WORD value"],
    [CART, "expect(open('a').add(1).size).toBe(1)", "open value", "open"],
    [CART, "const cart = open('a'); cart.add(1); expect(cart.size).toBe(1)", "Cart.add effect", "Cart.add"],
    [CART, "expect(new Cart('a').owner).toBe('a')", "Cart.constructor output", "Cart.constructor"],
    [CART, "expect(() => new Cart()).toThrow()", "Cart.constructor effect", "Cart.constructor"],
    [STORE, "put(1, 2); expect(get(1)).toBe(2)", "put effect", "put"],
    [PARSER, "expect(() => parse('a')).toThrow(TypeError)", "parse effect", "parse"],
    [PARSER, "expect(parse('a=1')).toEqual(['a', '1'])", "isValid value"],
    [PARSER, "expect(tryParse('a=1')).toEqual({ key: 'a' })", "isValid value"],
    [
      "async function f(a) { if (a) throw new Error('no'); }",
      "await expect(f(1)).rejects.toThrow()",
      "f effect",
    ],
    [
      "const isEnd = (n) => n > 0; function f() { let n = 1; while (!isEnd(n)) n++; return n; }",
      "expect(f()).toBe(1)",
      "isEnd value",
    ],
    [SERVICE, `${ASK} expect(JSON.parse(text).path).toBe("/a")`, "handle output", "handle"],
    [SERVICE, `${ASK} expect(answer.status).toBe(200)`, "reply output"],
    ["const odd = (n) => n > 0 && !odd(n - 1);", "expect(odd(1)).toBe(true)", "odd value"],
  ])("%s %s", async (code, check, sabotage, only) => {
    expect(await noticed(code, check, only)).toBe(sabotage);
  });
});

describe("a hollow test notices nothing", () => {
  test.each([
    ["const f = (a) => a - 1;", "expect(Number.isInteger(f(3)) && f(3) > 0 && f(1) >= 0).toBe(true)"],
    ["const f = (a) => 'x' + a;", "expect(f(1)).toEqual(expect.any(String)); expect(f(1)).toBeTruthy()"],
    [
      USER,
      "const user = f('a'); expect(user).toHaveProperty('boss'); expect(user.tags.length > 0).toBe(true)",
    ],
    [USER, "expect(f('a').at).toBeInstanceOf(Date); expect(f('a')).toEqual(f('a'))"],
    ["const shared = { a: [1] }; shared.me = shared; const f = () => shared;", "expect(f()).toBe(f())"],
    [
      "const f = (a) => [a, String(a)];",
      "expect(f(1).slice(0, 2).map((a) => typeof a)).toEqual(['number', 'string'])",
    ],
    ["const f = (text) => JSON.parse(text);", "expect(typeof f('1') + typeof f('[1]')).toBe('numberobject')"],
    ["const f = (a) => Promise.resolve([a]);", "expect(Array.isArray(await f(1).then((a) => a))).toBe(true)"],
    ["const f = (a) => new URL(a);", "expect(typeof f('a:b').toString()).toBe('string')"],
    ["const f = (a) => a.values();", "expect([...f([1])].length > 0).toBe(true)"],
    [
      CART,
      "const cart = open('a').add(1); expect(cart).toBeInstanceOf(Cart); expect(cart.notes).toBeDefined()",
    ],
    [STORE, "put(1, 2); expect(get(1)).toBeDefined()"],
    [PARSER, "expect(() => parse('a=1')).not.toThrow(); expect(tryParse('a=1')).toHaveProperty('key')"],
    [
      "const has = (a) => a > 0; const f = (a) => ({ text: has(a) ? 'x' : '', close() {} });",
      "expect(f(1).text).toBeTruthy()",
    ],
    [
      "const has = (a) => a > 0; function* f(a) { if (has(a)) yield a; }",
      "expect([...f(1)].length > 0).toBe(true)",
    ],
    [SERVICE, `${ASK} expect(answer.ok && JSON.parse(text).path).toBeTruthy()`],
    ["const f = (id) => ({ id });", "expect(f(1)).toEqual({ id: expect.any(Number) })"],
    ["const f = (body) => ({ status: 200, body });", "expect(f('a').status).toBeLessThan(500)"],
    ["const isOk = (a) => a > 0; const main = (a) => (isOk(a) ? 0 : 2);", "expect(main(1)).toBe(0)"],
    ["function f() { return null; }", "expect(f()).toBeNull()"],
    ["async function f() { return []; }", "for (const each of await f()) expect(each.id).toBeDefined()"],
    ["const f = () => true;", "expect(f()).toBeTruthy()"],
    ["function f() { throw new Error('later'); }", "expect(f).toThrow('later')"],
    ["function f(a) { const b = a; throw new Error('Not implemented: ' + b); }", "expect(f).toThrow()"],
  ])("%s %s", async (code, check) => {
    expect(await noticed(code, check)).toBeUndefined();
  });
});

describe("with no sabotage on, code behaves as before", () => {
  test.each([
    "function f(a, b) { 'use strict'; return [this, arguments.length, f.name, f.length] } return f(1)",
    "function f() { return g(); function g() { return typeof h; } var h; } return f()",
    "function f() { var g = 1; function g() {} return g } return f()",
    "class A { m() { return 1 } } class B extends A { x = () => super.m(); constructor() { const g = () => 2; g(); super()\n this.y = 3 } } return [new B().x(), new B().x.name]",
    "const order = []; const f = async () => { order.push(1); return 2 }; f().then((a) => order.push(a)); await 0; return [...order]",
    "function f() { try { return 1, 2 } finally { f.seen = true } } return [f(), f.seen]",
    "function* f() { return (yield 1) + 1 } const g = f(); g.next(); return g.next(4)",
    "const f = (a) => ({ a }) // note\nconst g = a => b => a + b\nreturn [f(1), g(1)(2)]",
    "function f(a) { return a * 2 } return new Function('return ' + f)()(2)",
    "let reads = 0; const f = () => ({ get a() { return reads++ } }), g = (a) => a; g(new Proxy({}, { get() { reads++ }, ownKeys() { reads++ }, getPrototypeOf() { reads++ } })); f(); return reads",
    "function Old(a) { this.a = a } function f() { return/* */new Old(1).a } return f()",
  ])("%s", async (code) => {
    writeFileSync(join(folder, "active"), "");
    const { text } = rewritten("code.js", code, folder);
    expect(await new AsyncFunction(text)()).toEqual(await new AsyncFunction(code)());
  });

  test("in a browser", () => {
    expect(runInNewContext(`${rewritten("a.js", "const A = 2; const f = () => A;", folder).text} f()`)).toBe(
      2,
    );
  });

  test("the shebang stays first, and later lines keep their numbers", () => {
    const { text } = rewritten(
      "a.js",
      "#!/bin/node\nconst a = `;\n\n`; // b;\nfunction f() {\n  return a;\n}",
      folder,
    );
    const lines = text.split("\n");
    expect([lines[0], lines[6].trim()]).toEqual(["#!/bin/node", expect.stringMatching(/^}/)]);
  });

  test("TypeScript infers the same types", () => {
    const code = `export const MODE = "fast";
export function sign(n: number) { if (n < 0) return "minus"; return "plus"; }
export async function save(this: void, { id }: { id: number }) { console.log(id); }
export function* count() { yield 1; }
export const pair = <T,>(a: T) => ({ a });
export class A extends Error { b: string; constructor(readonly a: number) { super(); this.b = ""; } }\n`;
    const declared = (text) => {
      const path = join(folder, "code.ts");
      writeFileSync(path, text);
      const options = {
        strict: true,
        noUnusedLocals: true,
        declaration: true,
        types: [],
        lib: ["lib.es2020.d.ts"],
      };
      const program = ts.createProgram([path], { ...options, skipLibCheck: true });
      const written = [];
      program.emit(undefined, (_, output) => written.push(output), undefined, true);
      return { written, errors: program.getSemanticDiagnostics(program.getSourceFile(path)).length };
    };
    expect(declared(rewritten("code.ts", code, folder).text)).toEqual({ ...declared(code), errors: 0 });
  });
});

test("targets have the names that a reader would give them", () => {
  const code = `(function () { const A = 1; exports.b = function () { return A; }; })();
    module.exports = { C: 2, d() { return [1].map((e) => e); } };
    app.get("/", (request) => request.url);
    Old.prototype.f = function () { const g = () => 1 + 1; return g; };`;
  const names = rewritten("code.js", code, folder).targets.map(({ name }) => name);
  expect(names).toEqual(["A", "b", "C", "d", "(callback of get)", "Old.f", "Old.f.g"]);
});
