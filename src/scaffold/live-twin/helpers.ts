// The functions at the end of a derived twin. It gets those that it calls, so that its owner can change them.

/** The variant in which a request lacks nothing. */
export const WHOLE = "whole";

const HELPERS: Record<string, string> = {
  mostly: `function mostly<Usual, Rare>(usual: fc.Arbitrary<Usual>, rare: fc.Arbitrary<Rare>) {
  return fc.oneof({ arbitrary: usual, weight: 5 }, { arbitrary: rare, weight: 1 });
}`,
  maybe: `function maybe<Value>(arbitrary: fc.Arbitrary<Value>) {
  return fc.option(arbitrary, { nil: undefined, freq: 2 });
}`,
  around: `/** Mostly within the range that was recorded. */
function around(min: number, max: number) {
  const wider = { min: Math.min(0, 2 * min) - 1, max: Math.max(0, 2 * max) + 1 };
  return mostly(fc.integer({ min, max }), fc.integer(wider));
}`,
  textLike: `function textLike(...recorded: string[]) {
  return mostly(fc.constantFrom(...recorded), fc.string({ maxLength: 12 }));
}`,
  variants: `/** Now and then a request lacks one of its parts, or has a wrong secret. "*" is the first field there. */
function variants(...names: string[]) {
  return fc.oneof({ arbitrary: fc.constant("${WHOLE}"), weight: 3 }, fc.constantFrom(...names));
}`,
  ifGiven: `function ifGiven<Value, Result>(value: Value | undefined, use: (value: Value) => Result) {
  return value === undefined ? undefined : use(value);
}`,
  lookUp: `function lookUp(key: unknown, table: Record<string, string | undefined>) {
  return Object.hasOwn(table, String(key)) ? table[String(key)] : "wrong";
}`,
  inJson: `function inJson(value: unknown) {
  return JSON.stringify(String(value)).slice(1, -1);
}`,
  encoded: `function encoded(texts: TemplateStringsArray, ...values: unknown[]) {
  const segments = values.map((value) => encodeURIComponent(String(value)).replaceAll("%40", "@"));
  return String.raw({ raw: texts }, ...segments);
}`,
  textAfter: `function textAfter(label: string, text: unknown) {
  return String(text).split(label)[1]?.match(/^[^\\s"'<>;,&?]+/)?.[0];
}`,
  fromEnvironment: `function fromEnvironment(variable: string) {
  const value = process.env[variable];
  if (value === undefined) throw new Error(\`Set the environment variable \${variable}, as for a replay.\`);
  return value;
}`,
  answering: `/** Each call gets the answer to the recorded one that is most like it. */
function answering(recorded: Record<string, FakeAnswer>) {
  const wordsOf = (call: string) => call.split(/[ /?&]/);
  return httpFake({
    state: () => ({}),
    answer(_, { method, path }) {
      const asked = wordsOf(\`\${method} \${path}\`);
      const likeness = (call: string) => wordsOf(call).filter((word, at) => word === asked[at]).length;
      const calls = Object.keys(recorded).filter((call) => call.startsWith(\`\${method} \`));
      return recorded[calls.sort((a, b) => likeness(b) - likeness(a))[0] ?? ""] ?? { status: 404 };
    },
  });
}`,
  receiver: `/** Takes every webhook. Its state has its URL, for the requests that name one. */
function receiver() {
  let url = "";
  const fake = httpFake({ state: () => ({ url }), answer: () => ({}) });
  const start: typeof fake.start = async (...given) => {
    const handle = await fake.start(...given);
    url = handle.url;
    await fake.reset(handle);
    return handle;
  };
  return { ...fake, start };
}`,
  send: `type Fields = Record<string, unknown>;
type Parts = { query?: Fields; headers?: Fields; cookies?: Fields; form?: Fields; body?: unknown };

function send(api: HttpApi, method: string, path: string, given: Parts = {}, variant = "${WHOLE}") {
  const { query, headers, cookies, form, body } = variant === "${WHOLE}" ? given : varied(given, variant);
  const search = String(new URLSearchParams(pairsOf(query)));
  const cookie = pairsOf(cookies).map((pair) => pair.join("="));
  return api.request(method, search ? \`\${path}?\${search}\` : path, {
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
  const keys = variant.replace(/^\\w+ /, "").split(".");
  let parent: Fields = parts;
  for (const [at, step] of keys.entries()) {
    const key = step === "*" ? String(Object.keys(parent)[0]) : step;
    if (at < keys.length - 1) parent = Object(parent[key]);
    else parent[key] = variant.startsWith("no ") ? undefined : String(parent[key]).replace(/\\S*$/, "wrong");
  }
  return parts;
}`,
};

/** No constant and no argument of the twin may hide one of these. */
export const HELPER_NAMES = [
  ...Object.keys(HELPERS),
  ..."pairsOf varied fc ref pool twin httpService httpFake postgres nats exec promisify process".split(" "),
  ..."api service secrets variant encodeURIComponent decodeURIComponent".split(" "),
];

/** Whether the code seems to call a function of that name. */
export function calls(code: string, name: string): boolean {
  return new RegExp(`(?<![\\w.])${name}[(\`]`).test(code);
}

export function helpersFor(code: string): string[] {
  const direct = Object.keys(HELPERS).filter((name) => calls(code, name));
  const all = [code, ...direct.map((name) => HELPERS[name])].join("\n");
  return Object.entries(HELPERS).flatMap(([name, helper]) => (calls(all, name) ? helper : []));
}
