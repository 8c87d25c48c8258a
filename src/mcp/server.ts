// `lackmus mcp`: serves the tools over stdio, until the client goes.

import { createRequire } from "node:module";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  type Tool as ListedTool,
  ListToolsRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { conceal, concealData } from "../output/conceal.js";
import { watchStream, writeText } from "../output/streams.js";
import { isLackmusError, messageOf, mistake } from "../support/errors.js";
import { isFolder, realPathOf } from "../support/files.js";
import { didYouMean, printable, quote, shorten } from "../support/text.js";
import { GRAPH_TOOLS } from "./graph-tools.js";
import { ProgressReporter } from "./progress.js";
import { RUN_TOOLS } from "./run-tools.js";
import { clipped, MAX_ANSWER_CHARS } from "./sizes.js";
import type { Tool, ToolAnswer } from "./tool.js";
import { WRITE_TOOLS } from "./write-tools.js";

const INSTRUCTIONS = [
  "Lackmus decides whether the work in this project is done.",
  "Read what is required with context, and put [spot: ID] into the name of each test that covers a criterion.",
  "The work is done only when gate says green and not partial, and diff shows what is still open.",
  "If the verdict is needs-person, stop and tell the user.",
].join(" ");

interface ServerOptions {
  allowWrite?: boolean;
  base?: string;
  project?: string;
}

export async function serveOnStdio(options: ServerOptions): Promise<void> {
  const server = createServer(options);
  const closed = new Promise<void>((resolve) => {
    server.onclose = resolve;
  });
  server.onerror = (error) => writeText("stderr", `${shorten(printable(messageOf(error)), 1000)}\n`);
  // The SDK does not notice that its client is gone. Closing aborts the calls that still run.
  const close = (): unknown => setImmediate(() => server.close());
  process.stdin.once("end", close).once("error", close);
  watchStream("stdout");
  process.stdout.once("error", close);
  await server.connect(new StdioServerTransport());
  await closed;
  process.stdin.destroy();
}

/** With handlers of our own, since the SDK's word a bad argument without its fix, and drop an unknown one. */
function createServer({ allowWrite, base, project = "." }: ServerOptions): McpServer["server"] {
  const cwd = realPathOf(project);
  if (!cwd || !isFolder(cwd))
    throw mistake(`--project ${quote(project)} is not a folder.`, "Give the folder that holds lackmus.json.");
  const tools = [...GRAPH_TOOLS, ...RUN_TOOLS, ...(allowWrite ? WRITE_TOOLS : [])];
  const { version } = createRequire(import.meta.url)("../../package.json");
  const { server } = new McpServer(
    { name: "lackmus", version },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: tools.map(listed) }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    const progressToken = params._meta?.progressToken;
    const progress = new ProgressReporter((update) => {
      if (progressToken === undefined) return;
      sendNotification({ method: "notifications/progress", params: { progressToken, ...update } }).catch(
        () => {},
      );
    });
    try {
      const call = { cwd, base, signal, onProgress: (message: string) => progress.report(conceal(message)) };
      return resultOf(concealData(await toolNamed(params.name, tools).run(params.arguments ?? {}, call)));
    } catch (error) {
      return errorResultOf(error);
    } finally {
      progress.end();
    }
  });
  return server;
}

function listed({ name, description, annotations, input }: Tool): ListedTool {
  const { $schema: _, ...inputSchema } = z.toJSONSchema(input, { io: "input" });
  return { name, description, annotations, inputSchema: inputSchema as ListedTool["inputSchema"] };
}

function toolNamed(name: string, tools: Tool[]): Tool {
  const found = tools.find((each) => each.name === name);
  if (found) return found;
  if (WRITE_TOOLS.some((each) => each.name === name))
    throw mistake("This server changes no node.", "Ask the user to start it with --allow-write.");
  const names = tools.map((each) => each.name);
  throw mistake(
    `There is no tool ${quote(name)}.`,
    `${didYouMean(name, names)}The tools are: ${names.join(", ")}.`,
  );
}

function resultOf(answer: ToolAnswer): CallToolResult {
  if (typeof answer === "string") return { content: [{ type: "text", text: answer }] };
  return { content: [{ type: "text", text: JSON.stringify(answer) }], structuredContent: answer };
}

function errorResultOf(error: unknown): CallToolResult {
  const text = isLackmusError(error)
    ? error.message
    : `Unexpected error: ${messageOf(error)}\n  Fix: This is a bug in Lackmus. Please report it.`;
  return { isError: true, content: [{ type: "text", text: clipped(printable(text), MAX_ANSWER_CHARS / 4) }] };
}
