// Preloaded into a process: writes its peak resident memory, in bytes, to file descriptor 3 at the end.

const { writeSync } = require("node:fs");

process.on("exit", () => writeSync(3, String(process.resourceUsage().maxRSS * 1024)));
