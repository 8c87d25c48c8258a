// Programs are written against all of this. A snapshot may gain lines; a line that changes or goes is a break.

import { expect, test } from "vitest";
import { defineProgram } from "../../src/cli/program.js";
import { EXIT_CODES } from "../../src/core/results/verdict.js";
import { libraryApi } from "../support/public-api.js";

test("the library's declarations are those of the snapshot", async () => {
  await expect(libraryApi()).toMatchFileSnapshot("library.snapshot.txt");
});

test("the commands, flags and exit codes are those of the snapshot", async () => {
  const linesOf = (command, above) => {
    const name = [...above, command.name()];
    const operands = command.registeredArguments.map((each) => command.createHelp().argumentTerm(each));
    const flags = command.options.map(({ flags, argChoices = [] }) => [...name, flags, ...argChoices]);
    return [[...name, ...operands], ...flags, ...command.commands.flatMap((each) => linesOf(each, name))];
  };
  const lines = [
    ...linesOf(
      defineProgram(() => {}),
      [],
    ),
    ...Object.entries(EXIT_CODES),
  ];
  const text = lines.map((words) => `${words.join(" ")}\n`);
  await expect(text.sort().join("")).toMatchFileSnapshot("command.snapshot.txt");
});
