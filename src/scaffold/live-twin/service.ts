// The code that starts a system in a derived twin, as a replay would start it.

import type { Recording } from "../../parity/recording/reader.js";
import { RESET_REQUEST } from "../../parity/replay/harness.js";
import { arrow, type Code, call, field, literal, object } from "./code.js";
import { dependenciesOf } from "./dependencies.js";

export interface ServiceOptions {
  /** From the project's folder to the one in which the commands run, if that is another. */
  cwd?: string;
  ready?: string;
  migrations?: string;
  /** A request such as "POST /reset", or a shell command. */
  reset?: string;
}

export function serviceCode(
  { cwd, ready, migrations, reset }: ServiceOptions,
  recordings: Recording[],
): Code {
  const dependencies = dependenciesOf(recordings);
  const options = [
    "command",
    cwd !== undefined && field("cwd", literal(cwd)),
    ready !== undefined && field("ready", literal(ready)),
    migrations !== undefined &&
      field("database", ["postgres(", object([field("migrations", literal(migrations))]), ")"]),
    dependencies.length > 0 && field("dependencies", object(dependencies)),
    reset !== undefined && field("reset", ["(api) => ", resetCode(reset, cwd)]),
  ].filter((code) => code !== false);
  return ["const service = ", arrow("command: string", ["httpService(", object(options), ")"]), ";"];
}

function resetCode(reset: string, cwd: string | undefined): Code {
  const [, method, path] = RESET_REQUEST.exec(reset) ?? [];
  if (method && path) return call("api.request", literal(method), literal(path));
  const options = [
    ...(cwd === undefined ? [] : [field("cwd", literal(cwd))]),
    "env: { ...process.env, TARGET_URL: api.url }",
  ];
  return call("promisify(exec)", literal(reset), object(options));
}
