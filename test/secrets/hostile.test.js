// Quadratic time would make each of these take minutes, and a pattern that recurses would overflow the stack.

import { expect, test } from "vitest";
import { findSecrets } from "../../src/secrets/find.js";

const LAST = "plum-kettle-4471";

test.for([
  ["", "pw"],
  ["pw: ", " "],
  ["", "\\\n"],
  ["", '{"pw":'],
  ['{"a":"', 'pw\\\\","'],
  ["", "pw:\n "],
  ["", " pw: a\n  b: c\n"],
  ["", "<pw><![CDATA["],
  ["<pw ", "a "],
  ["", "eyJ."],
  ["", "eyJ+"],
  ["Bearer ", "a-"],
  ["sk-ant-", "a"],
  ["", "-----BEGIN PRIVATE KEY-----\n"],
  ["/?a=%", "25"],
  ['{"query":"{a(pw:$a)}",', '"variables":{'],
])("after %j, %j over and over hides no later credential", ([start, piece]) => {
  const text = `${start}${piece.repeat(1e6 / piece.length)}\n\npassword=${LAST}\n`;
  expect(findSecrets(text).at(-1).value).toContain(LAST);
});
