// Preloaded into a gate: notes when each of its children lived, and writes that to file descriptor 3 at the end.

const { subscribe } = require("node:diagnostics_channel");
const { writeSync } = require("node:fs");

const children = [];

subscribe("child_process", ({ process: child }) => {
  const life = {};
  child.once("spawn", () =>
    children.push(Object.assign(life, { args: child.spawnargs, beganMs: performance.now() })),
  );
  child.once("exit", () => Object.assign(life, { endedMs: performance.now() }));
});

process.on("exit", () => {
  const { user, system } = process.cpuUsage();
  writeSync(3, JSON.stringify({ children, cpuMs: (user + system) / 1000 }));
});
