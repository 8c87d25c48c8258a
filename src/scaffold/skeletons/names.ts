// Identifiers for any id or file name. They are ASCII, since languages differ on which letters are legal, or the same.

import { basename, extname } from "node:path";

const MAX_NAME_LENGTH = 80;

function wordsIn(text: string): string[] {
  const plain = text.normalize("NFKD").replace(/\p{M}/gu, "");
  return plain.slice(0, MAX_NAME_LENGTH).match(/[A-Za-z0-9]+/g) ?? [];
}

export function snakeCase(text: string): string {
  return wordsIn(text).join("_").toLowerCase();
}

/** Starts with a capital, so it is no keyword in Java, Go, C# or F#. */
export function pascalCase(text: string): string {
  const name = wordsIn(text)
    .map((word) => word.charAt(0).toUpperCase() + word.slice(1))
    .join("");
  return /^[A-Z]/.test(name) ? name : `Spec${name}`;
}

/** The text itself if it can name a class already. */
export function classNameFor(text: string): string {
  return /^[A-Z]\w*$/.test(text) ? text : pascalCase(text);
}

export function fileStemOf(path: string): string {
  return basename(path, extname(path));
}

/** Gives each name once. A second function of one name would not compile, or in Python replace the first. */
export function uniqueNames(taken: string[] = []): (wanted: string) => string {
  const given = new Set(taken);
  const nextNumber = new Map<string, number>();
  return (wanted) => {
    let [name, number] = [wanted, nextNumber.get(wanted) ?? 2];
    while (given.has(name)) name = `${wanted}_${number++}`;
    nextNumber.set(wanted, number);
    given.add(name);
    return name;
  };
}

/** `test_req_1` for REQ-1, and another name for each id that comes to the same. */
export function testNames(): (id: string) => string {
  const unique = uniqueNames();
  return (id) => unique(`test_${snakeCase(id) || "criterion"}`);
}
