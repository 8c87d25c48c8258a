// Writes the published JSON Schemas from the zod schemas in the build.

import { mkdirSync, writeFileSync } from "node:fs";
import { z } from "zod";
import { floorsSchema } from "../dist/config/ratchet.js";
import { configSchema } from "../dist/config/schema.js";
import { lineSchema } from "../dist/parity/recording/schema.js";
import { rulesSchema } from "../dist/parity/rules/schema.js";
import { nodeSchema } from "../dist/spec/nodes.js";
import { savedCounterexampleSchema } from "../dist/twin/saved/format.js";

const SCHEMAS = [
  { file: "node.schema.json", title: "A node of a Lackmus spec graph", schema: nodeSchema },
  { file: "lackmus.schema.json", title: "lackmus.json", schema: configSchema },
  { file: "counterexample.schema.json", title: "A saved counterexample", schema: savedCounterexampleSchema },
  { file: "recording.schema.json", title: "One line of a recording", schema: lineSchema },
  { file: "rules.schema.json", title: "Parity rules", schema: rulesSchema },
  { file: "floors.schema.json", title: "The floors of ratchets", schema: floorsSchema },
];

mkdirSync("schemas", { recursive: true });
for (const { file, title, schema } of SCHEMAS) {
  const json = { title, ...z.toJSONSchema(schema, { io: "input", target: "draft-7" }) };
  writeFileSync(`schemas/${file}`, `${JSON.stringify(json, null, 2)}\n`);
}
