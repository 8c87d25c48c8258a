// An opened document is a JSON object, so that rules and the comparison treat it as any other value. These are its
// keys. Each starts with a NUL, which tells it from a field's name, and says all that a path or a selector needs.

export type Key = string | number;
export type Location = readonly Key[];

const [ELEMENT, TEXT, ITEM, FIELD] = ["\0<", "\0>", "\0#", "\0."];
const NAMES_ID = /(^|[_-])(id|pk)$|[a-z]Id$/;

/** An element's name. */
export const TAG = `${FIELD}tag`;
/** An element's place among its siblings, if it has moved. */
export const POSITION = `${FIELD}position`;

export type Attribute = [name: string, value: string];

export interface ElementHead {
  tag: string;
  attributes: Attribute[];
  /** The selector that stands for it in a path, such as `td.price`. */
  step: string;
  /** Among the siblings with its tag, from 1. */
  nth: number;
  /** What else `step` selects: nothing in the document, nothing among the siblings, or some of those. */
  reach: "document" | "parent" | "siblings";
  isXml?: true;
}

export function elementKey(head: ElementHead): string {
  return ELEMENT + JSON.stringify(head);
}

export function attributeKey(name: string): string {
  return `${FIELD}@${name}`;
}

/** `index` counts the texts of one element. */
export function textKey(index: number, isOnly: boolean): string {
  return TEXT + (isOnly ? "" : index);
}

/** For a line, or for a part of a multipart body. */
export function itemKey(index: number, name?: string): string {
  return ITEM + index + (name === undefined ? "" : ` ${name}`);
}

/** Where something new stands among the old siblings: after `from` to `to` of them, since those between are gone. */
export interface Gap {
  from: number;
  to: number;
  of: number;
}

/** For what only the new document has. `serial` keeps it apart from all other keys. */
export function addedKey(key: string, serial: number, gap?: Gap): string {
  return `${key}\0${serial}${gap ? ` ${gap.from} ${gap.to} ${gap.of}` : ""}`;
}

export function gapIn(key: Key | undefined): Gap | undefined {
  const [, from, to, of] = isAddedKey(key)
    ? (String(key).split("\0").at(-1) ?? "").split(" ").map(Number)
    : [];
  return from === undefined || to === undefined || of === undefined ? undefined : { from, to, of };
}

export function isAddedKey(key: Key | undefined): boolean {
  return isDocumentKey(key) && (key as string).includes("\0", 1);
}

/** How a path picks this line or text: by its number, or as "+" and "+2" if only the new document has it. */
export function indexText(key: Key, index: number, isNumbered: boolean): string {
  if (isAddedKey(key)) return `['+${isNumbered ? index : ""}']`;
  return isNumbered ? `[${index}]` : "[*]";
}

/** The reverse of `indexText`. */
export function isPickedBy(selector: Key, key: Key, index: number | undefined): boolean {
  return isAddedKey(key) ? selector === "+" || selector === `+${index}` : selector === index;
}

export function isDocumentKey(key: Key | undefined): boolean {
  return typeof key === "string" && key.charCodeAt(0) === 0;
}

/** Of HTML or XML. */
export function isMarkupKey(key: Key | undefined): boolean {
  return isDocumentKey(key) && !(key as string).startsWith(ITEM);
}

export function isElementKey(key: Key | undefined): boolean {
  return typeof key === "string" && key.startsWith(ELEMENT);
}

function contentOf(key: Key | undefined, opening: string): string | undefined {
  return typeof key === "string" && key.startsWith(opening) ? key.slice(2).split("\0", 1)[0] : undefined;
}

export function headIn(key: Key | undefined): ElementHead | undefined {
  const content = contentOf(key, ELEMENT);
  return content?.startsWith('{"tag":') ? JSON.parse(content) : undefined;
}

export function textIn(key: Key | undefined): { index: number; isOnly: boolean } | undefined {
  const content = contentOf(key, TEXT);
  return content === undefined ? undefined : { index: Number(content), isOnly: content === "" };
}

export function itemIn(key: Key | undefined): { index: number; name: string | undefined } | undefined {
  const [, index, name] = /^(\d+)(?: (.*))?$/s.exec(contentOf(key, ITEM) ?? "") ?? [];
  return index === undefined ? undefined : { index: Number(index), name };
}

/** "tag", "position", or "@" and an attribute's name. */
export function fieldIn(key: Key | undefined): string | undefined {
  return contentOf(key, FIELD);
}

export function fieldKey(field: string): string {
  return FIELD + field;
}

/** The place that the value would have in JSON. Its names tell what an id there is of. */
export function plainLocation(location: Location): Location {
  if (!location.some(isDocumentKey)) return location;
  return location.flatMap((key, at): Key | Key[] => {
    const [item, part] = [itemIn(key), itemIn(location[at - 1])];
    if (item) return at === location.length - 1 ? [item.index, "line"] : item.index;
    if (part && key === "body" && at === location.length - 1) return part.name ?? "part";
    const head = headIn(key);
    // The root of XML only wraps the answer, and the tags of HTML name no data.
    if (head) return head.isXml && isElementKey(location[at - 1]) ? head.tag : [];
    return isDocumentKey(key) ? nameOf(fieldIn(key), location.slice(0, at)) : key;
  });
}

/** Of an element's field, or with none, of its text. */
function nameOf(field: string | undefined, owner: Location): string[] {
  const [head, parent] = [headIn(owner.at(-1)), headIn(owner.at(-2))];
  const named = (element: ElementHead | undefined, attribute: string): string | undefined =>
    element?.attributes.find(([name]) => name === attribute)?.[1];
  if (field === "@value" || field === "@content")
    return [named(head?.tag === "option" ? parent : head, "name") ?? field.slice(1)];
  if (field !== undefined) return [field.replace("@", "")];
  if (head?.isXml) return isElementKey(owner.at(-2)) ? [] : [head.tag];
  const labels = `${named(head, "id") ?? ""} ${named(head, "class") ?? ""}`.split(" ");
  return [labels.find((label) => NAMES_ID.test(label)) ?? "text"];
}
