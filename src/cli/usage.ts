// What each group of commands is given to define its flags.

import type { Command } from "commander";
import type { Outcome } from "./outcome.js";

export type DefineCommands = (
  command: (usage: string, description: string, example: string) => Command,
  run: (outcome: Outcome | Promise<Outcome>) => Promise<void>,
) => void;
