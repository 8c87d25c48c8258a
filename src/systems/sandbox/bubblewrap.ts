// Finds a bubblewrap that can start here, and wraps a command in it.

import { spawnSync } from "node:child_process";
import { findProgram } from "../../support/programs.js";
import { oneLine } from "../../support/text.js";

const PROBE_TIMEOUT_MS = 10_000;

/** Plain data, so that it can be handed to a twin's process. */
export interface Sandbox {
  program: string;
  args: string[];
}

export interface Command {
  file: string;
  args: string[];
}

// The network stays shared: an agent needs its model, and a twin its service. With its own pids, a process
// cannot signal or inspect the oracle, and all that it leaves behind ends with it.
const ISOLATION = [
  ...["--ro-bind", "/", "/", "--dev", "/dev", "--perms", "1777", "--tmpfs", "/dev/shm", "--proc", "/proc"],
  ...["--unshare-pid", "--unshare-ipc", "--die-with-parent"],
];

/** Root may write the kernel's settings without any capability, and could undo each mount with all of them. */
const FOR_ROOT = [
  ...["--ro-bind", "/proc/sys", "/proc/sys"],
  ...["--ro-bind-try", "/proc/sysrq-trigger", "/proc/sysrq-trigger", "--cap-drop", "ALL"],
];

/** Enough to hand a database to another user, which Postgres demands of root. */
const TO_CHANGE_USER = ["SETUID", "SETGID", "CHOWN", "FOWNER", "DAC_OVERRIDE", "KILL"].flatMap((name) => [
  "--cap-add",
  `CAP_${name}`,
]);

/** A sandbox in which nothing is writable yet, or why none can start. */
export function findBubblewrap(): Sandbox | { why: string } {
  if (process.platform !== "linux") return { why: "bubblewrap needs Linux" };
  const program = findProgram("bwrap");
  if (!program) return { why: "bubblewrap (bwrap) is not installed" };
  const variants =
    process.getuid?.() === 0
      ? [
          [...ISOLATION, ...FOR_ROOT, ...TO_CHANGE_USER],
          // Root in a container lacks the right to mount, but may get it in a namespace of its own.
          ["--unshare-user", ...ISOLATION, ...FOR_ROOT],
        ]
      : [ISOLATION];
  let complaint = "";
  for (const args of variants) {
    const probe = spawnSync(program, [...args, "/bin/sh", "-c", "echo $$"], {
      cwd: "/",
      encoding: "utf8",
      timeout: PROBE_TIMEOUT_MS,
    });
    // The first process after bubblewrap's own, which shows that the namespace is real.
    if (probe.status === 0 && probe.stdout.trim() === "2") return { program, args };
    complaint = oneLine(probe.stderr || probe.error?.message || "it isolates nothing");
  }
  return { why: `bubblewrap cannot start (${complaint})` };
}

/** That depends on bubblewrap's version, the kernel, and what is mounted in the folder. */
export function canOverlay({ program, args }: Sandbox, folder: string): boolean {
  const flags = ["--overlay-src", folder, "--tmp-overlay", folder];
  return (
    spawnSync(program, [...args, ...flags, "/bin/sh", "-c", ":"], { cwd: "/", timeout: PROBE_TIMEOUT_MS })
      .status === 0
  );
}

export function inSandbox(
  { program, args }: Sandbox,
  command: Command,
  user: { uid?: number; gid?: number } = {},
): Command {
  // The mounts are made first, since the other user may not reach the paths that they name.
  const changeUser = [
    ...(user.uid === undefined ? [] : ["--reuid", String(user.uid)]),
    ...(user.gid === undefined ? [] : ["--regid", String(user.gid), "--clear-groups"]),
  ];
  const prefix = changeUser.length > 0 ? ["setpriv", ...changeUser, "--"] : [];
  return { file: program, args: [...args, "--", ...prefix, command.file, ...command.args] };
}
