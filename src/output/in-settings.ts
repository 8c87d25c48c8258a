// The secrets in variables, commands and settings. Every start reads those, so this does without the finders for whole files.

import { withoutJsonEscapes, withoutPercentEscapes } from "../secrets/escapes.js";
import { holdsCredential, placeholderNameOf } from "../secrets/names.js";
import { looksLikePassword, looksLikeToken } from "../secrets/values.js";
import { kindOfName } from "../secrets/vocabulary.js";

export const OUR_VARIABLE = /^LACKMUS_SECRET_/;

/** Most names have none of these, and the vocabulary takes some milliseconds to compile. */
const HINT = /pass|pw|psk|secret|token|key|auth|cred|sess|jwt|otp|pin|srf|sig|hmac|bearer|_pat$/i;
/** Variables have such names more often than fields do, as in TOKEN_FOR_DEPLOYS. */
const TELLING_WORD = /(^|_)(pat|secret|token|password)(_|$)/i;
/** The shell's folders, and the address at which OAuth hands out tokens. */
const NAMES_A_PLACE = /^(OLD)?PWD$|(TOKEN|token)_(UR[IL]|ur[il]|ENDPOINT|endpoint)$/;
const A_PATH = /^(~|\.{0,2})(\/[\w.@ -]+)+\/?$/;
const RANDOM_PART = /(?=[^/]*[A-Z])(?=[^/]*\d)[^/.]{12}/;

/** A password may hold an "@" that nobody has escaped. */
const URL_LOGIN = /(nats|tls)?:\/\/([^\s:/@]*)(?::([^\s/]*))?@/g;
/** As in `A=b cmd`, `?a=b`, `A=b;`, `"a": "b"`, `--a b` and `A: Bearer b`. */
const PAIR =
  /(?<![\w-])(?:--([\w-]+) +(?!-)|([\w-]+)(=|: |": ?))(?:Bearer |Basic )?(?=("(?:[^"\\]|\\.)*"|'[^']*'|[^\s"';&]+))/g;
/** The shell fills it in, or the program. */
const REFERENCE = /^(\$[({A-Za-z_]|`|\{\w+\}$)/;

export function isSecretVariable(name: string, value: string): boolean {
  if (OUR_VARIABLE.test(name)) return true;
  if (!HINT.test(name) || NAMES_A_PLACE.test(name) || (A_PATH.test(value) && !RANDOM_PART.test(value)))
    return false;
  return (
    holdsCredential(kindOfName(name), value, "request") || (TELLING_WORD.test(name) && looksLikeToken(value))
  );
}

export function* secretsIn(text: string): Generator<[name: string, value: string]> {
  for (const [, nats, user = "", password] of text.includes("@") ? text.matchAll(URL_LOGIN) : []) {
    const [name, value] = password ? ["PASSWORD", password] : ["TOKEN", user];
    if ((password || nats || looksLikeToken(user)) && !REFERENCE.test(value))
      yield [name, withoutPercentEscapes(value).text];
  }
  for (const [, flag, field, sign, written = ""] of HINT.test(text) ? text.matchAll(PAIR) : []) {
    const name = flag ?? field ?? "";
    const bare = written.replace(/^(["'])(.*)\1$/s, "$2");
    const value = written[0] === '"' ? withoutJsonEscapes(bare).text : bare;
    // As in a test's name, "password: rejects a short one".
    const isProse = sign === ": " && !looksLikePassword(value);
    if (!isProse && !REFERENCE.test(value) && isSecretVariable(name, value))
      yield [placeholderNameOf(name), value];
  }
}
