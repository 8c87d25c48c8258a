// Reads and writes floors.json.

import { join } from "node:path";
import { applyEdits, findNodeAtLocation, modify, type Node, parseTree } from "jsonc-parser";
import { FLOORS_FILE, FLOORS_FORMAT_VERSION, floorsSchema } from "../../config/ratchet.js";
import { raisesFloor, standingOf } from "../../core/policy/ratchet.js";
import type { Level } from "../../core/results/ratchet.js";
import { mistake, type Place } from "../../support/errors.js";
import { createFile, exists, replaceFile } from "../../support/files.js";
import { type JsonFile, locate, readJsonFile } from "../../support/json.js";
import { parseWith } from "../../support/schema.js";
import { isInRange, isShare } from "./figure.js";

export interface Floor extends Level {
  place: Place;
}

export function readFloors(root: string): Map<string, Floor> {
  const json = fileIn(root);
  return json ? floorsIn(json) : new Map();
}

/**
 * Stores each level that is new or better, and returns those names. The file is read again, since a
 * floor may have risen while the checks ran. The rest of it keeps its every character.
 */
export function raiseFloors(root: string, levels: Map<string, Level>): string[] {
  const json = fileIn(root);
  const floors = json && floorsIn(json);
  const raised = [...levels].filter(([name, level]) => raisesFloor(standingOf(level, floors?.get(name))));
  if (raised.length === 0) return [];
  let text = json?.text ?? `{\n  "version": ${FLOORS_FORMAT_VERSION},\n  "floors": {}\n}\n`;
  for (const [name, level] of raised) text = withFloor(text, name, level);
  if (json) replaceFile(join(root, FLOORS_FILE), { ...json, text });
  else createFile(join(root, FLOORS_FILE), text);
  return raised.map(([name]) => name);
}

function fileIn(root: string): JsonFile | undefined {
  const path = join(root, FLOORS_FILE);
  return exists(path) ? readJsonFile(path, FLOORS_FILE) : undefined;
}

function floorsIn(json: JsonFile): Map<string, Floor> {
  const entries = Object.entries(parseWith(floorsSchema, json).floors);
  return new Map(
    entries.map(([name, { measures, better, floor }]) => {
      const place = locate(json, ["floors", name]);
      // A number is taken as it is written, since a double would round it.
      const { offset, length } = floorNode(json.text, name) as Node;
      const figure = typeof floor === "string" ? floor : json.text.slice(offset, offset + length);
      if (!isInRange(figure))
        throw mistake("This floor is out of range.", "Give a figure that the check can reach.", place);
      return [name, { measures, better, figure, place }];
    }),
  );
}

function floorNode(text: string, name: string): Node | undefined {
  return findNodeAtLocation(parseTree(text) as Node, ["floors", name, "floor"]);
}

function withFloor(text: string, name: string, level: Level): string {
  const { measures, better, figure } = level;
  const node = floorNode(text, name);
  if (node) {
    const content = isShare(figure) ? JSON.stringify(figure) : figure;
    return applyEdits(text, [{ offset: node.offset, length: node.length, content }]);
  }
  const [indent = "  "] = /^[ \t]+/m.exec(text) ?? [];
  const formattingOptions = { insertSpaces: indent[0] === " ", tabSize: indent.length };
  const edits = modify(text, ["floors", name], { measures, better, floor: 0 }, { formattingOptions });
  return withFloor(applyEdits(text, edits), name, level);
}
