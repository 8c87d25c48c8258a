// A machine without Postgres.

import { expect, test, vi } from "vitest";
import { postgres } from "../../src/index.js";
import { started } from "../support/systems.js";

vi.mock("../../src/systems/postgres/local-binaries.js", () => ({ findLocalPostgres: () => undefined }));
vi.stubEnv("LACKMUS_POSTGRES", "");

test("gets PGlite, and is told so", async () => {
  const { handle, notes } = await started(postgres());
  expect([await handle.query("select 1 as n"), notes]).toEqual([
    [{ n: 1 }],
    [expect.stringContaining("PGlite")],
  ]);
});

test("gets no stand-in when local binaries were asked for", async () => {
  await expect(started(postgres({ server: "local" }))).rejects.toThrow("Install Postgres");
});
