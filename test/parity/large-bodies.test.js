// Bodies over 8 MiB, which are compared in pieces.

import { expect, test } from "vitest";
import { membersOf } from "../../src/parity/json-spans.js";
import { exchange, opened, raw, recordingText, replayed } from "../support/parity.js";

const FILLER = "x".repeat(3000);
const rows = (change = (row) => row) => Array.from({ length: 3000 }, (_, n) => change({ n, filler: FILLER }));
const shown = ({ differences }) =>
  differences.map(({ example }) => [example.at, example.expected, example.actual]);

test("JSON: masks hold in every piece, ids are carried, and each difference has its index", async () => {
  const old = { items: rows((row) => ({ ...row, by: "old-0001", took: 1 })), owner: "old-0001" };
  const items = rows((row) => ({ ...row, n: row.n === 1500 ? -1 : row.n, by: "new-0001", took: 2 }));
  const masks = [
    { path: "$..took", as: "ignored" },
    { path: "$.body.owner", as: "id" },
  ];
  const result = await replayed(
    [["GET /a", { body: old }, { body: { owner: "new-0001", items: [...items, 7] } }]],
    {
      rules: { masks },
    },
  );
  expect(shown(result)).toEqual([
    ["$.body.items[1500].n", "1500", "-1"],
    ["$.body.items[3000]", "(absent)", "7"],
  ]);
  expect([result.fields, result.unusedMasks]).toMatchObject([
    { compared: 9002, masked: 1, ignored: 3000 },
    [],
  ]);
});

test("text: a line that moved past equal pieces differs, under its own number", async () => {
  const lines = rows(({ n }) => `${n} "é" ${FILLER}`);
  const text = (all) => raw(all.join("\n"), "text/csv");
  const result = await replayed([
    ["GET /a", text(lines.toSpliced(5, 0, "moved")), text(lines.toSpliced(2000, 0, "moved"))],
  ]);
  expect(shown(result)).toEqual([
    ["$.body[5]", '"moved"', "(absent)"],
    ["$.body['+2000']", "(absent)", '"moved"'],
  ]);
});

test("one long string, and bytes, are held to their last byte", async () => {
  const long = (last) => ({ body: { data: FILLER.repeat(3000) + last } });
  const bytes = (last) => raw(Buffer.alloc(7e6, 0xff).fill(last, 7e6 - 1), "image/png");
  const { found } = await replayed([
    ["GET /same", long("a")],
    ["GET /other", long("a"), long("b")],
    ["GET /same", bytes(1)],
    ["GET /other", bytes(1), bytes(2)],
  ]);
  expect(found).toEqual(["GET /other $.body.data", "GET /other $.body"]);
});

test("a recording's turn keeps such a body as bytes, and still knows the credentials in it", () => {
  const recording = opened(
    recordingText([exchange("GET /a", { body: [...rows(), "{{LACKMUS_SECRET_TOKEN}}"] })]),
  );
  const [{ response, largeBody }] = recording.turns();
  expect([JSON.stringify(response).length < 200, largeBody.form]).toEqual([true, "json"]);
  expect(recording.credentials.factsOf("LACKMUS_SECRET_TOKEN")).toBeDefined();
});

test.each(["[1 2]", "[1,]", "[,1]", '{"a" 1}', "[1}", "[1"])("%s is not taken apart", (text) => {
  expect(() => [...membersOf(Buffer.from(text), 0)]).toThrow(SyntaxError);
});
