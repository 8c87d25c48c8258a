// How much two pieces of source have in common, by the words that say what they are about.

/** What nearly every test has. */
const COMMON =
  /^(_?(assert|expect|should|require)\w*|to([A-Z]\w*)?|(not|strict|deep)*equals?|ok|be|is|not|in|t|self|this|test|it|each|def|func|function|fn|const|let|var|final|new|public|void|async|await|return|if|for|of|err|errorf?|fatalf?|true|false|null|nil|none|undefined|pytest|mark|testing)$/;

export function wordsIn(text: string): Set<string> {
  const words = text.match(/[\p{L}\p{N}_$]+/gu) ?? [];
  return new Set(words.filter((word) => !COMMON.test(word) && !COMMON.test(word.toLowerCase())));
}

/** The part of `words` that `others` has too, from 0 to 1. */
export function sharedPart(words: Set<string>, others: Set<string>): number {
  return [...words].filter((word) => others.has(word)).length / Math.max(words.size, 1);
}

/** Dice's coefficient, from 0 to 1. */
export function likeness(a: Set<string>, b: Set<string>): number {
  return (2 * sharedPart(a, b) * a.size) / Math.max(a.size + b.size, 1);
}

/** Without what a formatter may change. */
export function squeezed(text: string): string {
  return text
    .replace(/[\s;]+/g, "")
    .replace(/,(?=[)\]}])/g, "")
    .replaceAll("'", '"');
}

/** Each of `others` takes away one item with the same key. */
export function subtract<Item>(
  items: Item[],
  others: Item[],
  keyOf: (item: Item) => string = String,
): Item[] {
  const left = new Map<string, number>();
  for (const key of others.map(keyOf)) left.set(key, (left.get(key) ?? 0) + 1);
  return items.filter((item) => {
    const amount = left.get(keyOf(item)) ?? 0;
    left.set(keyOf(item), amount - 1);
    return amount <= 0;
  });
}
