// Reads a shell command or script, without running it. The only module that knows the parser, unbash.

import { createRequire } from "node:module";
import type { CommandArgument, Redirection, SyntaxNode } from "unbash";

export interface SimpleCommand {
  /** As it is written. */
  text: string;
  /** Its assignments, its program and its arguments. Quotes are removed, and expansions stay as they are written. */
  words: string[];
  /** The files that it reads, and those that it writes, by a redirection. */
  inputs: string[];
  outputs: string[];
  hereDocuments: string[];
  /** The target of each `cd` before it, but for those in a subshell that has ended. */
  folders: string[];
  /** It stands in `$(…)` or the like, and so only gives another command a word. */
  isSubstituted: boolean;
}

export interface ShellScript {
  /** In the order of the text, with those inside substitutions and compound commands. */
  commands: SimpleCommand[];
  /** It has no syntax error, none of the `INVOLVED` constructs, and does not rewire descriptors. */
  isPlain: boolean;
}

type Shell = Pick<SimpleCommand, "folders" | "isSubstituted">;

const INVOLVED = /^(For|Select|Case|Elif|Function|Coproc|TestCommand|Arithmetic\w*)$/;
const SUBSTITUTION = /^(CommandExpansion|ProcessSubstitution)$/;

let parser: typeof import("unbash") | undefined;

/** Loading it takes 10 ms, and a plain gate reads no shell text. */
function unbash(): typeof import("unbash") {
  parser ??= createRequire(import.meta.url)("unbash") as typeof import("unbash");
  return parser;
}

export function readShell(text: string): ShellScript {
  const script: ShellScript = { commands: [], isPlain: true };
  const visit = (node: SyntaxNode, source: string, shell: Shell): void => {
    const add = (words: readonly CommandArgument[], redirects: readonly Redirection[] = []): string[] => {
      const targetsOf = (operator: RegExp): string[] =>
        redirects.flatMap((each) =>
          each.type === "Redirect" && operator.test(each.operator) ? (each.target?.value ?? []) : [],
        );
      const command = {
        text: source.slice(node.pos, node.end),
        words: words.map(unquoted),
        inputs: targetsOf(/^<>?$/),
        outputs: targetsOf(/^(&?>[>|]?|<>)$/),
        hereDocuments: redirects.flatMap((each) => (each.type === "HereDoc" ? each.body.text : [])),
        ...shell,
      };
      script.commands.push(command);
      return command.words;
    };
    if (INVOLVED.test(node.type) || (node.type === "Redirect" && node.operator.includes("&")))
      script.isPlain = false;
    if (node.type === "Command") {
      const assignments = node.prefix.filter((each) => each.type === "Assignment");
      const words = add([...assignments, ...(node.name ? [node.name] : []), ...node.args], node.redirects);
      if (node.name?.value === "cd")
        shell.folders = [...shell.folders, node.args.length > 0 ? (words.at(-1) as string) : "~"];
    }
    if (node.type === "Redirected") add([], node.redirects);
    // As in `runner=(node run.js)`, which is run later through its variable.
    if (node.type === "ArrayValue") add(node.elements);
    const subshell = SUBSTITUTION.test(node.type)
      ? { ...shell, isSubstituted: true }
      : node.type === "Subshell" && { ...shell };
    const own = (node.type === "Script" && node.source) || source;
    unbash().forEachChild(node, (child) => visit(child, own, subshell || shell));
  };

  // The parser may give up at an error. A step of a workflow can be in another shell's language, so the next line is read too.
  const shell = { folders: [], isSubstituted: false };
  for (let rest = text; rest !== ""; ) {
    const tree = unbash().parse(rest);
    visit(tree, rest, shell);
    const [error] = tree.errors ?? [];
    if (!error) break;
    script.isPlain = false;
    const lineEnd = rest.indexOf("\n", Math.max(error.pos, tree.commands.at(-1)?.end ?? 0));
    rest = lineEnd < 0 ? "" : rest.slice(lineEnd + 1);
  }
  return script;
}

/** The first steps of `a && b && …`, as they are written, as long as each is a simple command that ends there. */
export function leadingSteps(text: string): { steps: string[]; isWhole: boolean } {
  const { commands, errors = [] } = unbash().parse(text);
  const [first] = commands;
  if (!first || errors.length > 0) return { steps: [], isWhole: false };
  const { commands: chain, operators } =
    first.command.type === "AndOr" ? first.command : { commands: [first.command], operators: [] };
  const isAlone = commands.length === 1 && !first.background;
  const end = chain.findIndex(
    ({ type }, index) => type !== "Command" || (operators[index] ?? (isAlone ? "&&" : ";")) !== "&&",
  );
  const steps = chain.slice(0, end < 0 ? undefined : end).map(({ pos, end }) => text.slice(pos, end));
  return { steps, isWhole: end < 0 };
}

function unquoted(word: CommandArgument): string {
  if (word.type === "Word") return word.value;
  return `${word.name}=${word.value.type === "Word" ? word.value.value : ""}`;
}
