// For text that may well be no JSON. It is apart from json.ts, which loads a parser to word its errors.

export function tryJson(text = ""): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
