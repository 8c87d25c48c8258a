import { describe, expect, test } from "vitest";
import { replaceableInJson } from "../../src/secrets/in-json.js";
import { KnownValues, MAX_KNOWN_VALUES } from "../../src/secrets/known-values.js";
import {
  exchange,
  FORM_TYPE,
  JSON_TYPE,
  message,
  secret,
  written,
  writtenRequest,
  writtenResponse,
} from "./written.js";

const JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmVk";
const RANDOM = "9f86d081884c7d659a2f";

/** "«NAME|value»" stands for the value in the traffic, and for that placeholder in the recording. */
const MARK = /«([^|]*)\|([^»]*)»/g;
const clear = (text) => text.replace(MARK, "$2");
const hidden = (text) => text.replace(MARK, (_, name) => secret(name));

describe("a header", () => {
  test.for([
    ["authorization", "Bearer «AUTHORIZATION|abc»"],
    ["authorization", "«AUTHORIZATION|abc»"],
    ["proxy-authorization", 'Digest «PROXY_AUTHORIZATION|username="a", response="b"»'],
    ["x-api-key", "«X_API_KEY|abc»"],
    ["x-csrftoken", "«X_CSRFTOKEN|abc»"],
    ["x-session", "«X_SESSION|abc»"],
    ["x-hub-signature-256", "«X_HUB_SIGNATURE256|sha256=abc»"],
    ["x-anything", `«JWT|${JWT}»`],
    ["cookie", `theme=dark; sid=«COOKIE_SID|abc»; lang=en-US; _ga="«COOKIE_GA|${RANDOM}»"; auth=`],
    ["cookie", "XSRF-TOKEN=«COOKIE_XSRF_TOKEN:url|a%3D»; id=«COOKIE_ID|a%3d»"],
    ["set-cookie", "sid=«COOKIE_SID|abc»; Path=/a1b2c3d4; HttpOnly"],
    ["set-cookie", "sid=gone; Max-Age=0"],
    ["set-cookie", "sid=deleted"],
    ["set-cookie", `sid=«COOKIE_SID|${RANDOM}»; Max-Age=0`],
    ["location", "https://a.test/#access_token=«ACCESS_TOKEN:url|a%2Fb»&token_type=bearer"],
    ["referer", "https://ada:«PASSWORD:url|p%40ss»@a.test/"],
    ["link", '</a?page=2&api_key=«API_KEY:url|abc»>; rel="next"'],
    ["idempotency-key", RANDOM],
    ["www-authenticate", 'Bearer realm="api", error="invalid_token"'],
    ["access-control-allow-credentials", "true"],
  ])("%s: %s", ([name, value]) => {
    expect(writtenRequest({ headers: { [name]: clear(value) } }).headers[name]).toBe(hidden(value));
  });
});

test.for([
  "/a?user%5Bpassword%5D=«USER_PASSWORD:url|a+b%26c»&b=1",
  "/a;jsessionid=«JSESSIONID:url|AB12»/b?c=d",
  `/a?code=«CODE:url|${RANDOM}»&state=1`,
  "/a?next=%2Fb%3Ftoken%3D«TOKEN:url:url|abc»%26c%3D1",
  "/a?pass%77ord=«PASSWORD|caf%E9+noir»",
  `/verify/«JWT:url|${JWT}»`,
  `/a?code=US&key=name&token=&pageToken=${RANDOM}&max_tokens=100000000`,
])("the URL %s", (url) => {
  expect(writtenRequest({ url: clear(url) }).url).toBe(hidden(url));
});

describe("a body", () => {
  const part = (name, value) => `--b\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${value}\r\n`;

  test.for([
    [
      "application/json",
      '{ "a": [{ "newPassword": "«NEW_PASSWORD|a\\"b»", "client_secret" : "«CLIENT_SECRET|c»" }] }',
    ],
    [
      "application/json",
      '{ "pass\\u0077ord": "«PASSWORD|a»", "Password": "«PASSWORD_2|b»", "password_2": "«PASSWORD2|c»" }',
    ],
    ["application/json", '{ "apiKeys": ["«API_KEYS|abcdefgh»", null, "«API_KEYS_2|ijklmnop»"], "a": ["b"] }'],
    [
      "application/json",
      '{ "inner": "{\\"token\\":\\"«TOKEN:json|abc»\\"}", "u": "https:\\/\\/a\\/?a=1\\u0026token=«TOKEN_2:url|d»" }',
    ],
    [
      "application/json",
      `{ "headers": { "Authorization": "Bearer «AUTHORIZATION|a»" }, "session": "«SESSION|${RANDOM}»" }`,
    ],
    ["text/plain", '{"SESSION-ID":"«SESSION_ID|a»","otp":«OTP|123456»}'],
    ["application/x-ndjson", '{"token":"«TOKEN|a»"}\n{"token":"«TOKEN_2|b»"}\n'],
    ["text/event-stream", 'event: a\ndata: {"refreshToken":"«REFRESH_TOKEN|a»"}\n\n'],
    [
      FORM_TYPE["content-type"],
      "password=«PASSWORD:url|a+b»&c=d&payload=%7B%22token%22%3A%22«TOKEN:json:url|e»%22%7D",
    ],
    ["text/plain", 'Say "a"\nC:\\token\n"token": "«TOKEN:json|a»"'],
    ["application/json", '{ "html": "<input name=token value=\\"«TOKEN:xml|a»\\">" }'],
    ["text/plain", "access_token=«ACCESS_TOKEN:url|a»&scope=b"],
    ["text/plain", "Open https://a.test/reset?token=«TOKEN:url|a». Or not;token=b"],
    [
      "text/xml",
      '<a secret="«SECRET:xml|a»"><w:Password t="1"> «PASSWORD:xml|b» </w:Password><token><![CDATA[«TOKEN|<c>»]]></token></a>',
    ],
    [
      "text/html",
      `<input value='«CSRF:xml|a»' type=hidden name="_csrf"><meta name="csrf-token" content="«CSRF_TOKEN:xml|b»">`,
    ],
    ["text/html", '<input type="password" name="password" value=""><input name="q" value="token">'],
    ["multipart/form-data; boundary=b", `${part("a", "b")}${part("password", "«PASSWORD|c\r\nd»")}--b--\r\n`],
  ])("of %s: %s", ([type, body]) => {
    const request = { headers: { "content-type": type }, body: clear(body) };
    expect(writtenRequest(request).body).toEqual({ text: hidden(body) });
  });

  test("that is not UTF-8 keeps its other bytes", () => {
    const body = `${part("file", "\xff\0\xfe")}${part("password", "«PASSWORD|gr\xc3\xbcn123»")}--b--\r\n`;
    const headers = { "content-type": 'multipart/form-data; boundary="b"' };
    const [{ request, response }] = written([
      exchange({ headers, body: Buffer.from(clear(body), "latin1") }, { json: ["grün123"] }),
    ]).lines;
    expect(Buffer.from(request.body.base64, "base64").toString("latin1")).toBe(hidden(body));
    expect(response.body.json).toEqual([secret("PASSWORD")]);
  });

  test("stays valid JSON where a match would end within an escape", () => {
    const body = `"\\u000aeyJ${"a".repeat(10)}.b.c <a token='b'>"`;
    expect(writtenResponse({ body }).body.json).toBe(`\n${secret("JWT")} <a token='${secret("TOKEN:xml")}'>`);
    const text = '["a\\"b\\u0041c\\\\d"]';
    const fitting = [...text].flatMap((_, end) =>
      replaceableInJson(text, end > 2 ? [{ start: 2, end }] : []),
    );
    expect(fitting.map(({ end }) => end)).toEqual([3, 5, 6, 12, 13, 15, 16]);
  });

  test("in UTF-16 is searched", () => {
    const utf16 = (text) => Buffer.from(text, "utf16le");
    const { base64 } = writtenRequest({ body: utf16("\ufeff<pwd>abc</pwd>") }).body;
    const expected = [utf16("\ufeff<pwd>"), Buffer.from(secret("PWD:xml:utf16le")), utf16("</pwd>")];
    expect(base64).toBe(Buffer.concat(expected).toString("base64"));
  });

  test("keeps the fields that only look like credentials", () => {
    const json = {
      ...{
        tokenType: "Bearer",
        token_count: 12345,
        maxTokens: 100000000,
        total_tokens: "123456789",
        token: 5,
      },
      ...{ passwordChangedAt: "2024-01-01", hasPassword: "yes", password: null, secret: "", pwd: "********" },
      ...{ author: "Ada", nextPageToken: RANDOM, idempotencyToken: RANDOM, key: RANDOM, compass: "north" },
      ...{
        signature: "Best regards",
        session: "morning",
        tokens: ["Hello"],
        errors: { password: ["is too short"] },
      },
    };
    expect(writtenResponse({ json }).body.json).toEqual(json);
  });

  test("holds a complaint only in an answer", () => {
    const json = { password: "zu kurz" };
    expect(writtenResponse({ status: 422, json }).body.json).toEqual(json);
    expect(writtenResponse({ json }).body.json).toEqual({ password: secret("PASSWORD") });
    expect(writtenRequest({ json: { password: "is too short" } }).body.json.password).toBe(
      secret("PASSWORD"),
    );
  });

  test("with a word of megabytes is written", () => {
    const body = `eyJ${"a".repeat(9e6)}`;
    expect(writtenResponse({ body }).body.text.length).toBe(body.length);
  });
});

describe("one name is one value", () => {
  test("from a login to its later uses", () => {
    const token = "t0k/en+1=";
    const encoded = encodeURIComponent(token);
    const login = exchange({ json: { password: "hunter2" } }, { json: { echo: token, access_token: token } });
    const later = {
      url: `/a/${encoded}?q=${encoded.toLowerCase()}&token=${token}`,
      headers: { authorization: `Bearer ${token}`, cookie: `sid=${token}`, "x-api-key": "other" },
    };
    const event = message({ subject: "login.hunter2", body: '{"t0k\\/en\\u002b1=":1}' });
    const { lines, variables, warnings } = written([login, exchange(later), { event }]);
    const [raw, url] = [secret("ACCESS_TOKEN"), secret("ACCESS_TOKEN:url")];
    expect(lines[0].response.body.json).toEqual({ echo: raw, access_token: raw });
    expect(lines[1].request).toMatchObject({
      url: `/a/${url}?q=${url}&token=${raw}`,
      headers: { authorization: `Bearer ${raw}`, cookie: `sid=${raw}` },
    });
    expect(lines[2].event).toMatchObject({
      subject: `login.${secret("PASSWORD")}`,
      body: { json: { [raw]: 1 } },
    });
    expect(variables).toEqual(["LACKMUS_SECRET_PASSWORD", "LACKMUS_SECRET_X_API_KEY"]);
    expect(warnings).toEqual([]);
  });

  test("within an exchange, even in a header that has not changed", () => {
    const request = { url: "/abcdefg", headers: { "x-a": "abcdefg" } };
    const { lines, warnings } = written([
      exchange(request),
      exchange(request, { json: { token: "abcdefg" } }),
    ]);
    expect(lines[1].request).toMatchObject({
      url: `/${secret("TOKEN:url")}`,
      headers: { "x-a": secret("TOKEN") },
    });
    expect(lines[0].request).toEqual(lines[1].request);
    expect(warnings).toEqual([]);
  });

  test("for the password within Basic", () => {
    const headers = { authorization: `Basic ${btoa("ada:hunter2")}` };
    const { lines, variables } = written([exchange({ headers }, { body: "hunter2" })]);
    expect(lines[0].response.body.text).toBe(secret("PASSWORD"));
    expect(variables).toEqual(["LACKMUS_SECRET_AUTHORIZATION"]);
  });

  test("for a number, but not within a longer one", () => {
    const answer = { json: [123456, "123456", 91234567, 123456.5, -123456, "91234567"] };
    const [{ request, response }] = written([exchange({ json: { otp: 123456 } }, answer)]).lines;
    expect(request.body.json).toEqual({ otp: secret("OTP:number") });
    expect(response.body.json).toEqual([secret("OTP:number"), secret("OTP"), ...answer.json.slice(2)]);
  });

  test("but a short value, a common word or a piece of JSON's syntax is not searched for", () => {
    const request = { json: { token: ["abcde", "password", 'ab","cd', "nabcde"] } };
    const json = ["abcde", "password", "ab", "cd", "\nabcde"];
    expect(written([exchange(request, { json })]).lines[0].response.body.json).toEqual(json);
  });

  test("under other escapes, but a spelling that replay cannot make is a value of its own", () => {
    const { lines } = written([
      exchange({ json: { password: "salt&pepper" } }, { body: "<p>salt&amp;pepper</p><pwd>gr&uuml;n</pwd>" }),
    ]);
    expect(lines[0].response.body.text).toBe(`<p>${secret("PASSWORD:xml")}</p><pwd>${secret("PWD")}</pwd>`);
  });

  test("while there is room: the values used longest ago are forgotten", () => {
    const known = new KnownValues();
    for (let index = 0; index <= MAX_KNOWN_VALUES; index++) known.learn(`value-${index}.`, "token");
    known.learn("value-0.", "token");
    known.trim();
    const found = known.findIn(`value-0. value-1. value-${MAX_KNOWN_VALUES}.`);
    expect(found.map(({ value }) => value)).toEqual(["value-0.", `value-${MAX_KNOWN_VALUES}.`]);
    expect(known.hasForgotten).toBe(true);
  });
});

test("names can be added and exempted, in any case style", () => {
  const request = {
    url: "/?user[tax_id]=1&token=abcdefg",
    headers: { "tax-id": "2", cookie: `cart=${RANDOM}` },
    json: { taxId: 3, größe: "4", token: "abcdefg", badge: JWT },
  };
  const options = { secrets: ["TAX_ID"], keep: ["Token", "cart", "badge"] };
  expect(writtenRequest(request, options)).toMatchObject({
    url: `/?user[tax_id]=${secret("USER_TAX_ID:url")}&token=abcdefg`,
    headers: { "tax-id": secret("TAX_ID"), cookie: `cart=${RANDOM}` },
    body: { json: { ...request.json, taxId: secret("TAX_ID_2:number") } },
  });
  expect(writtenRequest(request, { secrets: ["Größe"] }).body.json.größe).toBe(secret("GR_E"));
});

test("traffic that looks like a placeholder is escaped", () => {
  const [fake, escaped] = [secret("HOME"), `${secret("")}HOME}}`];
  const [first, second] = written([
    exchange(
      { url: `/${fake}`, headers: { a: fake }, json: { [fake]: fake } },
      { body: [0xff, ...Buffer.from(fake)] },
    ),
    exchange({ headers: JSON_TYPE, body: `["\\u007b${fake.slice(1)}"]` }),
  ]).lines;
  expect(first.request).toMatchObject({
    url: `/${escaped}`,
    headers: { a: escaped },
    body: { json: { [escaped]: escaped } },
  });
  expect(atob(first.response.body.base64)).toBe(`\xff${escaped}`);
  expect(second.request.body).toEqual({ text: `["${escaped}"]` });
});

test("a word that says a credential is wrong is not taken out of the answer", () => {
  const body = { error: "invalid token", code: "expired_token" };
  const refusals = ["invalid", "expired_token"].map((word) =>
    exchange({ headers: { authorization: `Bearer ${word}` } }, { status: 401, json: body }),
  );
  expect(written(refusals).lines.map(({ response }) => response.body.json)).toEqual([body, body]);
});
