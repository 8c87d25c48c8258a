// Tells a value without quotes from the source code or the sentence that may stand in the same place.

import type { Names, Side } from "./names.js";
import { looksLikePassword, looksLikeProse } from "./values.js";

/** "env" is `NAME=value`, "yaml" is `name: value`, and "ini" is `name = value`, as a statement is too. */
export type SettingSyntax = "env" | "yaml" | "ini" | "code";

const REFERENCE = /^(?:\$[A-Za-z_]+$|\$[A-Za-z_]\w*[,)]|\$\(|%\w+%$|![A-Z]\w+ |\*[a-z_-]+$|~$)/;
const NO_SECRET = /^(?:read|write|inherit|yes|no|on|off|nil|optional)$/i;
const TYPE =
  /^\[?(?:[Ss]tring|str|Int|int|ID|number|bool|[Bb]oolean|bytes|any|Optional\[\w+\])[\]!?,;]{0,4}(?:$| [|=@])/;
const OPERATION = /^(?:(?:await|new|async|function|typeof|yield|lambda) |[a-z_][\w.]*[([].*[)\]]$)/;
const MEMBER = /^[A-Za-z_$][\w$]{0,30}(?:\??\.[A-Za-z_$][\w$]{0,40}){1,8}$/;
const OBJECT = /^(?:[\w$]{1,2}|this|self|process|var|settings|config)\./;
const DECLARATION = /^(?:const|let|var|val|private|public|static|final|return) /;
const END_OF_STATEMENT = /[,;{([](?:$| +\/[/*])|\(["')]/;

/** Such as `await login()`, `user.password` or `String!`. */
export function isExpression(value: string, names: Names): boolean {
  return OPERATION.test(value) || isTypeOrMember(value, names);
}

/** For what follows a name at the start of a line. */
export function isSettingValue(name: string, value: string, setting: SettingSyntax, names: Names): boolean {
  if (REFERENCE.test(value) || /[^\P{Cc}\t]/u.test(value)) return false;
  if (setting === "env") return !(name.endsWith("PWD") && value.startsWith("/"));
  if (DECLARATION.test(name) || NO_SECRET.test(value) || isTypeOrMember(value, names)) return false;
  if (setting === "yaml" && looksLikePassword(value)) return true;
  if (END_OF_STATEMENT.test(value) || OPERATION.test(value)) return false;
  return setting !== "code" || (looksLikePassword(value) && !/[([{]/.test(value));
}

/** Such as "Secret: a love story", or the message "token: signature mismatch". */
export function isSentence(name: string, value: string, side: Side, isOnlyLine: boolean): boolean {
  if (!looksLikeProse(value) || /authorization$/i.test(name)) return false;
  return /^\p{Lu}\p{Ll}/u.test(name) || (side !== "request" && isOnlyLine);
}

function isTypeOrMember(value: string, names: Names): boolean {
  return TYPE.test(value) || (MEMBER.test(value) && (OBJECT.test(value) || names.kindOf(value) !== "plain"));
}
