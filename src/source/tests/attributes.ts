// What the attributes of .NET and the annotations of Java say about a test.

import { ANY } from "../computed-names.js";
import { stringOf } from "../nodes.js";
import type { Node } from "../parse.js";
import type { TestNode, TraitMarker } from "./syntax.js";

const MARKS_TEST = /(Fact|Theory|Test|Property)$|^Test(Case|Method|Factory|Template)|^DataTestMethod$/;

export interface Attribute {
  node: Node;
  /** As written, perhaps with a namespace. */
  name: string;
  values: { key?: string; value: Node | undefined }[];
}

export function readAttributes(
  attributes: Attribute[],
  isSuite: boolean,
): Pick<TestNode, "kind" | "isSkipped" | "displayName"> {
  const names = attributes.map(shortNameOf);
  const values = attributes.flatMap((each) =>
    each.values.map(({ key = shortNameOf(each), value }) => ({ key, value })),
  );
  const shown = stringOf(values.find(({ key }) => key === "DisplayName")?.value);
  return {
    kind: isSuite ? "suite" : names.some((name) => MARKS_TEST.test(name)) ? "test" : "helper",
    isSkipped:
      names.some((name) => /^(Disabled|Ignore)$/.test(name)) || values.some(({ key }) => key === "Skip"),
    displayName: shown === ANY ? undefined : shown,
  };
}

export function traitsAmong(attributes: Attribute[]): TraitMarker[] {
  return attributes.flatMap((attribute) => {
    const [key = "", value = ANY] = attribute.values.map((each) => stringOf(each.value));
    if (shortNameOf(attribute) !== "Trait" || key.toLowerCase() !== "spot" || value.includes(ANY)) return [];
    return { value, line: attribute.node.startPosition.row + 1, start: attribute.node.startIndex };
  });
}

function shortNameOf({ name }: Attribute): string {
  return name.replace(/^.*\.|(?<=.)Attribute$/g, "");
}
