// Finds the passwords in connection strings that are no URLs, and in a command's `--user name:password`.

import { literalAt, matchAt } from "./literals.js";
import { isSensitive } from "./names.js";
import { addIfSecret, type SecretSearch } from "./spans.js";

/** Of ADO.NET, ODBC, JDBC, libpq, Azure and StackExchange.Redis. */
const CONNECTION =
  /(?:^|[;,\s"'>:])(?:server|data source|host|hostaddr|dbname|database(?:name)?|initial catalog|user(?: id|name)?|uid|dsn|driver|endpoint|hostname|account(?:name|endpoint)|ssl|pooling|encrypt|provider|security info|integrated security) ?=|jdbc:|:\d{2,5},\w+=/i;
const SETTING = /(^|[;,\s"'>])([A-Za-z][\w.]{0,40}) ?= ?(?![=>])/g;
const BRACED = /\{([^{}\n]{0,500}(?:\}\}[^{}\n]{0,500}){0,9})\}/y;
const UP_TO_SEMICOLON = /[^;\r\n]{0,2000}/y;
const NEAR = 300;

/** The first group of each is the password. */
const WITH_USER = [
  /(?<=[\w-]:)([^\s"'\\]{1,200})@(?:tcp|unix)\(/dg,
  /\bmysql(?:dump|admin)? (?:[^\n]{0,200}? )?-p([^\s"'\\$][^\s"'\\]{0,200})/dg,
  /jdbc:oracle:\w+:[\w$#]+\/([^\s"'@\\]{1,200})@/dg,
  /\bcurl [^\n]{0,500}?(?<= )(?:-u ?|--user[ =])["']?[^\s:"']{1,100}:([^\s"'\\$][^\s"'\\]{0,200})/dg,
];

export function isInConnection(text: string, at: number): boolean {
  const before = text.slice(Math.max(0, at - NEAR), at);
  const rest = text.slice(at, at + NEAR);
  return CONNECTION.test(before.slice(before.lastIndexOf("\n") + 1) + rest.split("\n", 1)[0]);
}

export function findInConnections(text: string, search: SecretSearch): void {
  if (text.includes("=")) findSettings(text, search);
  if (!/@(?:tcp|unix)\(|jdbc:oracle|curl |mysql/.test(text)) return;
  const kind = search.names.kindOf("password");
  for (const pattern of WITH_USER)
    for (const { 1: value = "", indices } of text.matchAll(pattern)) {
      const [start, end] = indices?.[1] ?? [0, 0];
      addIfSecret(search, kind, { start, end, name: "password", value });
    }
}

function findSettings(text: string, search: SecretSearch): void {
  let foundTo = 0;
  for (const { 0: all, 1: before = "", 2: name = "", index } of text.matchAll(SETTING)) {
    const kind = search.names.kindOf(name);
    const start = index + all.length;
    if (start < foundTo || !isSensitive(kind) || !isInConnection(text, index)) continue;
    const [braced, literal] = [matchAt(BRACED, text, start), literalAt(text, start, name)];
    if (braced?.[1])
      addIfSecret(search, kind, {
        start: start + 1,
        end: start + 1 + braced[1].length,
        name,
        value: braced[1],
      });
    else if (literal && !literal.isNumber) continue;
    else {
      // It may stand in a string or an element, whose end is its end too.
      const isEnclosed = /["<>]/.test(text.slice(Math.max(0, start - NEAR), start));
      const rest = matchAt(UP_TO_SEMICOLON, text, start)?.[0] ?? "";
      const value = valueIn(isEnclosed ? rest.replace(/["<].*/, "") : rest, before, text[index - 1]);
      foundTo = start + value.length;
      // In source code, as in connect(user=name, password=password), it is a variable.
      if (!/^[\w.]+[([]|^\$\w+$/.test(value) && !(before !== ";" && /^[\w.]+(?:\)|,(?: |$))/.test(value)))
        addIfSecret(search, kind, { start, end: foundTo, name, value });
    }
  }
}

/** The settings stand apart by ";", by "," or by a space. */
function valueIn(rest: string, before: string, earlier = ""): string {
  if (before === ";" || earlier === ";") return rest.replace(/'[\s,)]*$/, "").trimEnd();
  const end = before === "," ? /,\w+=|\s|'/ : /\s|'[,)]*$/;
  return rest.slice(0, end.exec(rest)?.index);
}
