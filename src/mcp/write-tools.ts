// The tools that change nodes. A server has them only with --allow-write.

import { z } from "zod";
import { openProject } from "../config/project.js";
import { deleteNode, deriveTestNodes, upsertNode } from "./node-edits.js";
import { type Tool, tool } from "./tool.js";

const annotations = {
  readOnlyHint: false,
  destructiveHint: true,
  idempotentHint: true,
  openWorldHint: false,
};

export const WRITE_TOOLS: Tool[] = [
  tool(
    {
      name: "upsert",
      description:
        "Creates a node, or replaces the whole node that has its id. To change one, get it first. A change that gives the graph a new error is refused.",
      annotations,
    },
    {
      node: z
        .record(z.string(), z.unknown())
        .describe(
          'Such as { "id": "spec-spend", "kind": "spec", "title": "Spend", "criteria": [{ "id": "REQ-1", "given": "…", "when": "…", "then": "…" }] }. An error names the fields of a kind.',
        ),
    },
    ({ node }, { cwd }) => upsertNode(openProject(cwd), node),
  ),
  tool(
    {
      name: "delete",
      description: "Deletes the file of one node. It is refused while another node refers to it.",
      annotations,
    },
    { id: z.string() },
    ({ id }, { cwd }) => deleteNode(openProject(cwd), id),
  ),
  tool(
    {
      name: "derive_tests",
      description: "Stores a test node for each criterion that lacks one, and updates the derived ones.",
      annotations: { ...annotations, destructiveHint: false },
    },
    {},
    (_, { cwd }) => deriveTestNodes(openProject(cwd)),
  ),
];
