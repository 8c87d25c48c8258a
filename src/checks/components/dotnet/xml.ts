// Reads an MSBuild file into a tree. No entity but XML's own five is expanded.

import { SaxesParser } from "saxes";
import { messageOf, mistake, type Place } from "../../../support/errors.js";

const MAX_DEPTH = 100;

export interface MsbuildElement {
  /** In lower case, since MSBuild ignores case in the names of properties and items. */
  name: string;
  attributes: Record<string, string | undefined>;
  children: MsbuildElement[];
  text: string;
  place: Place;
}

export function parseProject(text: string, file: string): MsbuildElement {
  const parser = new SaxesParser({ xmlns: false });
  const top: MsbuildElement = { name: "", attributes: {}, children: [], text: "", place: { file } };
  const open = [top];
  let line = 1;
  const addText = (more: string): void => {
    (open.at(-1) as MsbuildElement).text += more;
  };
  parser.on("opentagstart", () => {
    // The parser has read one character past the name, which may be a line break.
    line = parser.column === 0 ? parser.line - 1 : parser.line;
  });
  parser.on("opentag", ({ name, attributes }) => {
    const element = { name: name.toLowerCase(), attributes, children: [], text: "", place: { file, line } };
    open.at(-1)?.children.push(element);
    if (open.push(element) > MAX_DEPTH) throw new Error(`it nests deeper than ${MAX_DEPTH} levels`);
  });
  parser.on("closetag", () => open.pop());
  parser.on("text", addText);
  parser.on("cdata", addText);
  try {
    parser.write(text).close();
  } catch (error) {
    const cause = messageOf(error).replace(/^\d+:\d+: |\.$/g, "");
    throw mistake(`Broken XML: ${cause}.`, "Correct the syntax.", { file, line: parser.line });
  }
  const [project] = top.children;
  if (project?.name === "project") return project;
  throw mistake("This is no MSBuild file: it does not start with <Project>.", "Correct or remove it.", {
    file,
  });
}
