import { describe, expect, test } from "vitest";
import { findSecrets } from "../../src/secrets/find.js";
import { inUrl, marked, unmarked } from "./marked.js";

const json = JSON.stringify;
const RANDOM = "9f86d081884c7d659a2f";
const filler = (length, letters = "aB3dE5gH7j") => letters.repeat(length).slice(0, length);
const pem = (kind, gap = "\n") =>
  [`-----BEGIN ${kind}-----`, filler(64), `${filler(22)}==`, `-----END ${kind}-----`].join(gap);
const PRIVATE = ["PRIVATE", "KEY"].join(" ");

const KINDS = {
  "a name beside its value": [
    json([
      { name: "password", value: "«plum»" },
      { name: "user", value: "ada" },
    ]),
    json([
      { value: "ada", name: "user" },
      { value: "«plum»", temporary: false, type: "password" },
    ]),
    json({ env: [{ value: "«plum»", from: { a: [1, "}"] }, name: "DB_PASSWORD" }] }),
    json([{ Key: "X-Api-Key", Values: ["«plum»", "«pear»"] }]),
    json([{ ParameterKey: "DBPassword", ParameterValue: "«plum»" }]),
    json([{ key: "api.token", value: { stringValue: "«plum»" } }]),
    json([{ op: "replace", path: "/user/password", value: "«plum»" }]),
    json([{ field: "Authorization", value: "Bearer «plum»" }]),
    json([
      { key: "db", value: "«hunter2»", sensitive: true },
      { key: "zone", value: "eu-west-1", sensitive: false },
    ]),
    json([{ name: "Cookie", value: "theme=dark; sid=«plum»" }, ["Set-Cookie", "sid=«pear»; Path=/"]]),
    '[{"name":"otp","value":«123456»}]',
    json([
      ["user", "ada"],
      ["password", "«plum»"],
    ]),
    json(["Host", "a.test", "X-Api-Key", `«${RANDOM}»`]),
    json(["serve", "--password", "«plum»", "--port", "80"]),
    json({ data: { url: "«cGx1bQ==»" }, kind: "Secret", metadata: { name: "db" } }),
    "env:\n- name: USER\n  value: ada\n- value: «plum»\n  name: DB_PASSWORD\n- name: PORT\n  value: '80'\n",
    "kind: Secret\nmetadata:\n  name: db\nstringData:\n  url: «plum»\n---\nkind: ConfigMap\ndata:\n  url: b\n",
    '[[env]]\nname = "API_KEY"\nvalue = "«plum»"\n[[env]]\nname = "A"\nvalue = "b"\n',
    '<a><property value="«plum»" name="db.password"/><add key="user" value="ada"/></a>',
    '<a><entry key="password">«plum»</entry><entry key="user">ada</entry></a>',
    "<a><p><value>«plum»</value><name>apiKey</name></p><p><name>user</name><value>ada</value></p></a>",
    "<member><name>password</name><value><string>«plum»</string></value></member>",
    "<dict><key>Password</key>\n<string>«plum»</string><key>User</key><string>ada</string></dict>",
    '<input type="password" name="p1" value="«plum»"><input name="q" value="pear">',
    '<textarea name="private_key">«plum»</textarea>',
    "env[0][name]=USER&env[0][value]=ada&env[1][value]=«plum»&env[1][name]=TOKEN",
    "name=user&value=ada&name=password&value=«plum»",
    "set({ name: 'password', value: '«plum»' })",
    "define('DB_PASSWORD', '«plum»'); localStorage.setItem(\"token\", \"«pear»\");",
  ],
  "a value below its name": [
    json({ password: { text: "«plum»", type: "plain" } }),
    json({ password: { old: "«plum»", new: "«pear»" }, user: { new: "ada" } }),
    json({ password: { S: "«plum»" } }),
    json({ password: { a: { b: ["«plum-kettle-1»"] } } }),
    json({ secrets: { db: "«plum-kettle-1»", createdAt: "2024-01-01T10:00:00Z" } }),
    json({ apiKeys: [{ id: "k1", name: "deploy", key: `«${RANDOM}»` }] }),
    json({ token: { access: `«${RANDOM}»`, expires: "2024-01-01T10:00:00Z" } }),
    json({ credentials: { username: "ada1815", value: "«plum»" } }),
    "password:\n  value: «plum»\nuser:\n  value: ada\n",
    "api_keys:\n- «plum-kettle»\n- '«pear-kettle»'\nusers:\n- ada-lovelace\n",
    "<password><value>«plum»</value></password><user><value>ada</value></user>",
    '<password value="«plum»"/>',
    "password[text]=«plum»&user[text]=ada",
    'id,password,name\r\n1,«plum»,Ada\r\n2,"«a,""b»",Bob\r\n',
  ],
  GraphQL: [
    'mutation { login(user: "ada", password: "«pl\\"um»") { token } }',
    '{ me(token:"«plum»" pin: «1234») { name } }',
    'mutation {\n  login(input: {\n    password: "«plum»"\n    user: "ada"\n  }) {\n    token: accessToken\n  }\n}',
    'mutation { login(password: """\n  «plum\n  pear»\n""") }',
    'mutation { set(fields: [{value: "«plum»", name: "password"}]) }',
    'mutation L($p: String = "«plum»", $u: String = "ada") { login(user: $u, password: $p) }',
    json({
      variables: { a: "ada", p: "«plum»", o: { p: "b" } },
      query: "mutation($p: String!) { login(user: $a, password: $p) }",
    }),
    json({
      query: "mutation { # it's new\n set(to: {apiKeys: [$k], password: {text: $t}}) }",
      variables: json({ k: "«plum-kettle»", t: "«pear»" }),
    }),
    json([
      { query: "mutation { a(password: $v) }", variables: { v: "«plum»" } },
      { query: "mutation { b(name: $v) }", variables: { v: "ada" } },
    ]),
    `query=${inUrl("{ a(token: $t) }")}&variables=${inUrl(json({ t: "«plum»", u: "ada" }))}`,
  ],
  settings: [
    "password: «plum»",
    '"password": «plum»',
    "password: «plum1(»\ntoken: «pear1;»\n",
    "passphrase: «plum\n  kettle»\nuser: ada\n",
    'SECRET="«plum\nkettle»"\nUSER=ada\n',
    "mysql -uroot -p«plum» shop",
    "db:\r\n  user: ada\r\n  password: «plum kettle» # old\r\n  token: \"«a\\\"b»\"\r\n  secret: '«it''s»'\r\n",
    "\ufeffpassword: &shared «p(l)um#1»\n",
    "password:\n  «plum»\nuser: ada\n",
    "a:\n  secret: |-\n    «plum\n\n    pear»\n  user: ada\n",
    "a:\n  settings: |\n    password=«plum»\n    user=ada\n",
    "db: {user: ada, password: «plum», tokens: [«plum-kettle»]}\n",
    "- { name: TOKEN, value: «plum» }\n",
    '[db]\nuser = ada\npassword = «plum»\n  api_key=«a\\b"c»\n',
    '[db]\npassword = \'«a\\b»\'\nsecret = """«plum»"""\nb = { token = "«pear»" }\n',
    "spring.datasource.password=«plum»\nspring.datasource.username=ada\n",
    "export DB_PASSWORD='«pl um»'\nAPI_KEY=«a=b==»\n# OLD_TOKEN=«pear»\nPORT=80\n",
    `STRIPE_KEY=«${RANDOM}»\n//registry.test/:_authToken=«${RANDOM}»\n`,
    "environment:\n  - POSTGRES_PASSWORD=«plum»\n  - POSTGRES_USER=ada\n",
    "GET / HTTP/1.1\r\nAuthorization: Bearer «plum»\r\nCookie: theme=dark; sid=«pear»\r\nX-Api-Key: «fig»\r\n",
    "@@ -1,3 +1,3 @@\n env:\n-  password: «plum»\n+  password: «pear»\n-TOKEN=«fig»\n",
    "docker run -e DB_PASSWORD=«plum» app --api-key=«pear» --password «fig» --port 80",
    "curl -s -u ada:«plum» https://a.test",
    "level=info user=ada password=«hunter2» took=3ms",
    "Welcome! Your password is «Xk29dj3». Change it soon.",
    "CREATE USER ada WITH PASSWORD '«plum»';",
  ],
  "a connection string": [
    "Server=db;User Id=sa;Password=«pl um@/1»;Encrypt=true",
    "Password=«plum»;Server=db",
    "Data Source=db; Pwd=«plum»; Uid=sa",
    "Driver={SQL Server};PWD={«pl;um»};UID=sa",
    'Server=db;Password="«pl;um»";',
    "host=db user=ada password=«plum» dbname=shop",
    "host=db password='«pl um»'",
    "jdbc:sqlserver://db:1433;user=sa;password=«p@ss/1»;encrypt=true",
    "jdbc:postgresql://db/shop?user=ada&password=«plum»&ssl=true",
    "jdbc:oracle:thin:ada/«plum»@db:1521:shop",
    "ada:«plum»@tcp(db:3306)/shop",
    "postgres://ada:«p/l#um»@db/shop",
    "redis://:«plum»@db:6379",
    "db:6380,password=«plum=»,ssl=True",
    `DefaultEndpointsProtocol=https;AccountName=a;AccountKey=«${RANDOM}+/==»;EndpointSuffix=b`,
    "Endpoint=sb://a.test/;SharedAccessKeyName=Root;SharedAccessKey=«pl+um=»",
    '<add name="db" connectionString="Server=db;Password=«pl&amp;um»;" />',
  ],
  "a page or a script": [
    "<script>window.cfg = { apiKey: \"«plum»\", user: 'ada' }; var csrfToken = '«pear»';</script>",
    "<script>a.b.token=`«plum»`;c['secret']='«pear»';d={\"pw\":\"«fig»\"}</script>",
    '<div data-api-key="«plum»" data-user="ada" data-props=\'{"token":"«pear»"}\'></div>',
    '<div data-page="{&quot;csrf&quot;:&quot;«plum»&quot;}"></div>',
    "<script>a(JSON.parse('{\\u0022token\\u0022:\\u0022«plum»\\u0022}'))</script>",
    '<input value="«plum»" onclick="a<b" name="csrf_token"><p>Password: <b>«hunter2»</b></p>',
    "<a>&lt;password&gt;«plum»&lt;/password&gt;</a>",
    "const password: string = \"«plum»\";\ntoken := \"«pear»\"\n$c = ['secret' => '«fig»'];",
    'const key = process.env.API_KEY ?? "«hunter2»";',
  ],
  "a short or translated name": [
    "pw",
    "user_pw",
    "pwd",
    "pswd",
    "DB_PASS",
    "Passwort",
    "neuesKennwort",
    "mot_de_passe",
    "contraseña",
    "senha",
    "wachtwoord",
    "hasło",
    "lösenord",
    "şifre",
    "пароль",
    "密码",
    "パスワード",
    "비밀번호",
    "SECRET_KEY_BASE",
  ].flatMap((name) => [json({ [name]: "«plum»" }), `${name}: «plum»\n`, `a=1&${inUrl(name)}=«plum»`]),
  "a shape": [
    ...[
      ["sk", "_live_", 24],
      ["rk", "_test_", 99],
      ["whsec", "_", 32],
      ["ghp", "_", 36],
      ["github", "_pat_", 82],
      ["glpat", "-", 20],
      ["xoxb", "-1234567890-", 24],
      ["AI", "za", 35],
      ["ya29", ".", 60],
      ["sk", "-ant-api03-", 95],
      ["sk", "-proj-", 120],
      ["sk", "-", 48],
      ["npm", "_", 36],
      ["SG", `.${filler(22)}.`, 43],
      ["hf", "_", 34],
    ].map(([start, middle, length]) => `Use «${start}${middle}${filler(length)}».`),
    `id «AK${"IA"}${filler(16, "AB2CD3")}»`,
    `https://hooks.slack.com/services/T0123/B0123/«${filler(24)}»`,
    `Got Bearer «${RANDOM}», Basic «${btoa("ada:plum")}»`,
    ...["", "RSA ", "OPENSSH ", "ENCRYPTED "].map(
      (kind) => `a\n«${pem(kind + PRIVATE)}»\n${pem("CERTIFICATE")}`,
    ),
    `«${pem(`PGP ${PRIVATE} BLOCK`, "\r\n")}»`,
    `«${pem(`EC ${PRIVATE}`, " ")}»`,
    `tls:\n  pem: |\n    «${pem(PRIVATE, "\n    ")}»\n`,
    `-----BEGIN ${PRIVATE}-----\n«${filler(64)}»\n(cut off)`,
    `(cut off)\n«${filler(64)}»\n-----END ${PRIVATE}-----`,
    `a «${btoa(pem(PRIVATE))}» ${btoa(pem("CERTIFICATE"))}`,
    `a «${btoa(json({ password: "plum" }))}» ${btoa(json({ page: 2, token: RANDOM }))}`,
    `Private-Lines: 1\n«${filler(44)}»\nPrivate-MAC: 00`,
    json({
      keys: [
        { d: "«AQAB1»", e: "AQAB", kty: "RSA", n: "AQAB2", qi: "«AQAB3»" },
        { kty: "oct", k: "«AQAB4»" },
        { d: "day" },
      ],
    }),
  ],
};

const WRAPPERS = [
  ["as it is", (text) => text, {}],
  ["in an answer", (text) => text, { side: "answer" }],
  ["in JSON", (text) => json({ a: text }), { syntax: "json" }],
  ["in an event stream", (text) => `event: a\ndata: ${json([text])}\n\n`, { syntax: "json text" }],
  ["in JSON in a URL", (text) => `/?a=${inUrl(json([text]))}`, { syntax: "url" }],
  [
    "six times in JSON",
    (text) => [1, 2, 3, 4, 5, 6].reduce((inner) => json({ a: inner }), text),
    { syntax: "json" },
  ],
];

describe.each(Object.entries(KINDS))("%s", (_, texts) => {
  test.for(WRAPPERS)("is found %s", ([, wrap, options]) => {
    const wrapped = texts.map(wrap);
    expect(wrapped.map((text) => marked(unmarked(text), options))).toEqual(wrapped);
  });
});

test.for([
  json({ NAME: "«plum»" }),
  json([{ name: "NAME", value: "«plum»" }]),
  json([["NAME", "«plum»"]]),
  json({ NAME: { text: "«plum»" } }),
  'mutation { a(NAME: "«plum»") }',
  json({ query: "mutation { a(NAME: $v) }", variables: { v: "«plum»" } }),
  `query=${inUrl('{ a(NAME: "«plum»") }')}&b=1`,
  "NAME: «plum»\n",
  "NAME=«plum»\n",
  "Server=db;NAME=«plum»;",
  '<a name="NAME" value="«plum»"/>'.replace("<a", "<field"),
  "<script>let NAME = '«plum»'</script>",
  "id,NAME\n1,«plum»\n",
])("--secret and --keep hold in %s", (form) => {
  const [own, usual] = [form.replace("NAME", "taxId"), form.replace("NAME", "password")];
  expect(marked(unmarked(own))).toBe(unmarked(own));
  expect(marked(unmarked(own), { secrets: ["tax-id"] })).toBe(own);
  expect(marked(unmarked(usual))).toBe(usual);
  expect(marked(unmarked(usual), { keep: ["Password"] })).toBe(unmarked(usual));
});

test("any text can be searched, and gives the values with their escapes undone", () => {
  expect(findSecrets('user: ada\npassword: "a\\"b"\n')).toMatchObject([
    { start: 21, end: 25, name: "password", value: 'a"b' },
  ]);
});
