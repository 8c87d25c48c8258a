// The languages whose source Lackmus can read. Asking this does not load the parser.

import { extname } from "node:path";

export type Language = "javascript" | "python" | "go" | "java" | "csharp" | "fsharp" | "rust";

/** By a file's ending: its language, and its grammar in `grammars/`. TypeScript counts as JavaScript. */
const ENDINGS: Record<string, [Language, string]> = {
  ".js": ["javascript", "javascript"],
  ".cjs": ["javascript", "javascript"],
  ".mjs": ["javascript", "javascript"],
  ".jsx": ["javascript", "javascript"],
  ".ts": ["javascript", "typescript"],
  ".cts": ["javascript", "typescript"],
  ".mts": ["javascript", "typescript"],
  ".tsx": ["javascript", "tsx"],
  ".py": ["python", "python"],
  ".go": ["go", "go"],
  ".java": ["java", "java"],
  ".cs": ["csharp", "c_sharp"],
  ".fs": ["fsharp", "fsharp"],
  ".fsx": ["fsharp", "fsharp"],
  ".rs": ["rust", "rust"],
};

export function languageOf(file: string): Language | undefined {
  return ENDINGS[extname(file).toLowerCase()]?.[0];
}

export function grammarOf(file: string): string | undefined {
  return ENDINGS[extname(file).toLowerCase()]?.[1];
}
