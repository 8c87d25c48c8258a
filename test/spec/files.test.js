import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { createFile } from "../../src/support/files.js";
import { project } from "../support/project.js";

test("creating a file never replaces one that appeared in the meantime, and leaves no draft", () => {
  const user = project({ "a.json": "theirs" });
  expect(() => createFile(user.path("a.json"), "ours")).toThrow("exists already");
  expect([user.read("a.json"), readdirSync(user.root)]).toEqual(["theirs", ["a.json"]]);
});
