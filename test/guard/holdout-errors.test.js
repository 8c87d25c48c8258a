// The error for a holdout that cannot be opened, which an agent may read in CI's log.

import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { workspaceOf } from "../../src/guard/base.js";
import { Guard } from "../../src/guard/guard.js";
import { openHoldout } from "../../src/guard/holdout.js";
import { project } from "../support/project.js";

const parity = { kind: "parity", target: "http://127.0.0.1:1", files: ["secret.jsonl"] };

test.for([
  ["a link", {}, /holds a link/, "secret.test.js"],
  ["a missing recording", { "lackmus.json": { checks: { parity } } }, /matches no recording/],
  ["a broken config", { "lackmus.json": { checks: {}, secret: 1 } }, /mistake in its lackmus.json/],
])("%s is named only with --reveal", ([, files, cause, link]) => {
  const [{ root }, holdout] = [project({ "lackmus.json": { specs: [] } }), project(files)];
  if (link) symlinkSync("elsewhere", holdout.path(link));
  const open = (reveals) => () =>
    openHoldout(holdout.root, root, Guard.asItIs(workspaceOf(root)).base, reveals);
  expect(open(false)).toThrow(cause);
  expect(open(false)).toThrow(/^(?!.*secret).*--reveal/s);
  expect(open(true)).toThrow("secret");
});
