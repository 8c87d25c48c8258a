// The flags of the commands that make and use recordings.

import { type Command, Option } from "commander";
import { type DefineCommands, withCiFlags } from "./shared.js";
import { integer, milliseconds } from "./values.js";

const PROXY_FLAGS =
  "target start ready migrations dependency listen hostHeader ca insecure webhook webhookForward nats subject settle".split(
    " ",
  );

const SUCH_ROUTES = 'such as "GET /static/*" or "/*.css"';

function withReplayOptions(command: Command): Command {
  return command
    .option("--target <url>", "the running system; nothing is sent anywhere else")
    .addOption(new Option("--start <command>", "start the system, which serves on PORT").conflicts("target"))
    .option("--ready <path>", "with --start: answers 2xx once the system is ready")
    .option("--migrations <path>", "with --start: SQL for a Postgres database of its own")
    .option(
      "--reset <request|command>",
      'such as "POST /reset", or a shell command (default with --start: restart)',
    )
    .option("--real-clock", "with --start: do not set its clock to the recorded time")
    .option("--rules <file>", "masks and deltas")
    .option("--exclude <route...>", `send nothing on these, ${SUCH_ROUTES}`)
    .option("--webhook <[host:]port>", "where the system sends its webhooks")
    .option("--nats <url>", "where the system publishes (default with --start: a server of its own)")
    .option("--wait <duration>", "for an event (default: 2s)", milliseconds)
    .option("--settle <duration>", "after a write, for events that were not recorded (default: 50ms)")
    .option("--timeout <duration>", "for one answer (default: 30s)", milliseconds)
    .option("--ca <file>", "trust these certificates for an https target")
    .addOption(new Option("--insecure", "do not verify the target's certificate").conflicts("ca"));
}

export const defineParityCommands: DefineCommands = (command, run) => {
  command(
    "record",
    "record a system's traffic through a proxy until Ctrl-C, or convert a HAR file",
    "record --target http://127.0.0.1:3000 --listen 4000 --out parity/orders.jsonl",
  )
    .requiredOption("--out <file>", "the recording to write")
    .option("--force", "replace that file if it exists")
    .option("--target <url>", "the system to record")
    .addOption(new Option("--start <command>", "or start it; it serves on PORT").conflicts("target"))
    .option("--ready <path>", "with --start: answers 2xx once the system is ready")
    .option(
      "--migrations <path>",
      "with --start: SQL for a Postgres database, whose changed rows are recorded",
    )
    .option(
      "--dependency <name=url...>",
      "with --start: record its calls to URL, whose proxy is in the variable NAME",
    )
    .option("--listen <[host:]port>", "where the proxy listens (default host: 127.0.0.1); 0 takes any port")
    .addOption(
      new Option("--host-header <which>", "(default: keep for an IP address or localhost)").choices([
        "keep",
        "target",
      ]),
    )
    .option("--ca <file>", "trust these certificates for an https target")
    .addOption(new Option("--insecure", "do not verify the target's certificate").conflicts("ca"))
    .option("--webhook <[host:]port>", "record the webhooks that are sent here")
    .option("--webhook-forward <url>", "hand them on to their real receiver")
    .option("--nats <url>", "record the messages on this NATS server")
    .option("--subject <pattern...>", "only these NATS subjects (default: >)")
    .option("--settle <duration>", "after a write, requests wait this long for its events (default: 100ms)")
    .addOption(new Option("--from <file.har>", "convert this HAR file").conflicts(PROXY_FLAGS))
    .option("--host <name...>", "convert only the requests to these hosts")
    .option("--exclude <route...>", `record nothing on these, ${SUCH_ROUTES}`)
    .option("--secret <name...>", "further headers, cookies, parameters and fields that hold credentials")
    .option("--keep <name...>", "names that look like credentials, and are not")
    .action(async (options) => run((await import("../record-command.js")).recordCommand(options)));
  const replay = withReplayOptions(
    command(
      "replay <file...>",
      "send recordings to a system, and compare its answers",
      "replay parity/orders.jsonl --target http://127.0.0.1:3000 --rules parity/rules.json",
    ),
  )
    .option("--accept", "write the differences into the rules, as the narrowest deltas")
    .option("--reason <text>", "with --accept: why they are intended")
    .option(
      "--only <group...>",
      'with --accept: only these, such as "GET /orders/:id $.status", a route or a path',
    )
    .option(
      "--shrink-time <duration>",
      "shrink all differences for at most this long (default: 30s)",
      milliseconds,
    )
    .option("--shrunk <file>", "write the first shrunk example as a recording")
    .addOption(new Option("--no-shrink", "send nothing a second time").conflicts(["shrinkTime", "shrunk"]));
  withCiFlags(replay).action(async (files, options) =>
    run((await import("../replay-commands.js")).replayCommand(files, options)),
  );
  withReplayOptions(
    command(
      "calibrate <file...>",
      "replay on the recorded system itself, and propose masks for what varies",
      'calibrate parity/orders.jsonl --start "node legacy.js" --out parity/rules.json',
    ),
  )
    .option("--out <file>", "write the rules with the proposals to this new file")
    .option("--write", "add the proposals to the file that --rules names")
    .action(async (files, options) =>
      run((await import("../replay-commands.js")).calibrateCommand(files, options)),
    );
  command(
    "derive-twin <file...>",
    "write a live twin from recordings, and check it on the old system",
    'derive-twin parity/orders.jsonl --oracle "node legacy.js" --start "node server.js" --out twin/orders.twin.ts',
  )
    .requiredOption("--oracle <command>", "starts the old system, which serves on PORT")
    .requiredOption("--start <command>", "starts the new system; only the twin runs it")
    .requiredOption("--out <file>", "a new file that ends in .twin.ts")
    .option("--exclude <route...>", `write no operation for these, ${SUCH_ROUTES}`)
    .option("--openapi <file>", "also add the operations that the traffic never showed")
    .option("--rules <file>", "masks and deltas, which the twin shares with replay")
    .option("--ready <path>", "answers 2xx once a system is ready")
    .option("--migrations <path>", "SQL for a Postgres database of each system's own")
    .option("--reset <request|command>", 'such as "POST /reset", or a shell command (default: restart)')
    .option("--steps <count>", "of the check (default: 100 for each operation, at least 1,000)", integer(1))
    .option("--time <duration>", "end the check after this long (default: 2m)", milliseconds)
    .action(async (files, options) =>
      run((await import("../derive-twin-command.js")).deriveTwinCommand(files, options)),
    );
};
