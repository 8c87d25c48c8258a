// What a value looks like, as far as that tells a credential from something else.

const NO_VALUE =
  /^(|true|false|null|undefined|none|[*•]+|%[sqv]|[~^]?\d{1,3}\.\d{1,3}\.\d{1,3}|\[?(redacted|filtered)\]?)$/i;
/** As in '<input value="' + token + '">'. */
const CONCATENATION = /^['"] ?\+.{1,100}\+ ?['"]$/;
/** Such as ${DB_PASSWORD}, ${{ secrets.NPM }}, {{token}} or <your key>. */
const REFERENCE = /^(?:\$\{[\w.]+\}|\$?\{\{[^{}]+\}\}|\$[A-Z]+_[A-Z_]+|<[A-Za-z]+[ _-][A-Za-z _-]+>)$/;
const PROSE = /^[\p{L}\d ,.'’!?:()]{1,300}$/u;
const COMPLAINT =
  /(^| )(is|must|required|invalid|too|not|can['’]?t|cannot|should|missing|wrong|incorrect|expired)([ .!]|$)/i;
const CAPTION =
  /^(?=\p{Lu}\p{Ll})(?:\p{L}+ ){0,8}(?:pass(?:word|wort|phrase)|token|secret|api key)s?(?: \p{L}+){0,8}[.:?!]?$/iu;
const URL_OR_PATH = /^(?:https?:\/\/|\.{0,2}\/[a-z_.-]+(?:\/|$))/;
const DATE_VERSION_OR_ADDRESS =
  /^(?:\d{4}-\d\d-\d\d|v?\d+\.\d+|0x[\da-f]{40}$|[\w.+-]+@[\w-]+\.[a-z]{2,6}$|(?:sha|md|[hre]s|utf|base)-?\d+$)/i;

export function isNoValue(value: string): boolean {
  return NO_VALUE.test(value) || REFERENCE.test(value) || CONCATENATION.test(value);
}

export function looksLikeProse(value: string): boolean {
  return value.includes(" ") && PROSE.test(value);
}

/** As in `{"errors": {"password": "is too short"}}`, `{"password": "Your password"}` or `{"token": "/oauth/token"}`. */
export function isCaptionOrComplaint(value: string, isRefusal: boolean): boolean {
  if (URL_OR_PATH.test(value)) return !/\d/.test(value.replace(/^https?:\/\/[^/]*|\/(?:v|oauth)\d/g, ""));
  if (!PROSE.test(value)) return false;
  return (
    COMPLAINT.test(value) ||
    (/^\p{Lu}/u.test(value) && CAPTION.test(value)) ||
    (isRefusal && value.includes(" "))
  );
}

export function looksLikeToken(value: string): boolean {
  return value.length >= 16 && /^[\w+/=.:~%-]+$/.test(value) && mixesLettersAndDigits(value);
}

/** Such as hunter2, but no word, date, address or version. */
export function looksLikePassword(value: string): boolean {
  if (
    value.length < 6 ||
    /[\s\p{Cc}]/u.test(value) ||
    URL_OR_PATH.test(value) ||
    DATE_VERSION_OR_ADDRESS.test(value)
  )
    return false;
  return mixesLettersAndDigits(value);
}

function mixesLettersAndDigits(value: string): boolean {
  return /\d/.test(value) && /[a-z]/i.test(value);
}
