// The counts of a system that runs in this process. Its modules were loaded before the run, so V8 names only those
// in which a function ran. The others are found through their imports.

import type { Debugger, Profiler } from "node:inspector";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { foldersUpFrom, isFile, realPathOf, textIfFile } from "../../support/files.js";
import { candidatesFor, SOURCE_FILE } from "../../support/imports.js";
import { COUNTED_BY_OTHERS, type Counters, type CountsSink } from "./counters.js";
import { startCounting } from "./counting.js";
import type { Inspector, LoadedScript } from "./inspector.js";
import { isInPackage, NOT_THE_SYSTEMS, pathOf } from "./paths.js";
import { readScript, type Script } from "./script.js";
import type { FunctionCounts } from "./script-coverage.js";

/** By path and hash, for the later runs in this process. */
const parsed = new Map<string, Script | undefined>();

export class OwnCounters implements Counters {
  /** Another run took counts while this one was under way. */
  isDisturbed = false;
  readonly #sink: CountsSink;
  readonly #twinFiles: Set<string>;
  #session: Inspector | undefined;
  readonly #byId = new Map<string, Script | undefined>();
  readonly #onDisk = new Map<string, Script | undefined>();
  /** Those in which a function has run. */
  readonly #active = new Set<Script>();

  constructor(sink: CountsSink, twinFiles: Set<string>) {
    this.#sink = sink;
    this.#twinFiles = twinFiles;
    const session = startCounting();
    if (session === "taken") sink.giveUp(COUNTED_BY_OTHERS);
    if (session === "taken" || !session) return;
    this.#session = session;
    session.readers.add(this);
    if (session.readers.size > 1) for (const reader of session.readers) reader.isDisturbed = true;
    // What ran before this run.
    this.#take();
  }

  collect(): void {
    const counted = new Map<Script, FunctionCounts[]>();
    for (const { scriptId, functions } of this.#take()) {
      const script = this.#scriptOf(scriptId);
      const ran = script ? functions.filter(({ ranges }) => ranges.some(({ count }) => count > 0)) : [];
      if (!script || ran.length === 0) continue;
      counted.set(script, [...(counted.get(script) ?? []), ...ran]);
    }
    const news = [...counted.keys()].filter((script) => !this.#active.has(script));
    for (const script of news) this.#active.add(script);
    for (const script of this.#withImports(news)) if (!counted.has(script)) counted.set(script, []);
    this.#sink.add(counted);
  }

  /** A test file may import much else. So an import of the twin's is the system's only if it leads to code that ran. */
  addIdleScripts(): void {
    const isTwins = ({ path }: Script): boolean => this.#twinFiles.has(path);
    const loaded = this.#loadedByPath();
    for (const imported of [...this.#active]
      .filter(isTwins)
      .flatMap((twin) => this.#importsOf(twin, loaded))) {
      const all = this.#withImports([imported]);
      if (all.some((script) => this.#active.has(script) && !isTwins(script)))
        this.#sink.add(new Map(all.map((script) => [script, []])));
    }
  }

  close(): void {
    this.#session?.readers.delete(this);
  }

  #take(): Profiler.ScriptCoverage[] {
    if (this.isDisturbed) this.#sink.giveUp("another twin ran in this process at the same time");
    const session = this.isDisturbed ? undefined : this.#session;
    return (
      session?.post<Profiler.TakePreciseCoverageReturnType>("Profiler.takePreciseCoverage")?.result ?? []
    );
  }

  #scriptOf(scriptId: string): Script | undefined {
    if (!this.#byId.has(scriptId)) {
      const loaded = this.#session?.scripts.get(scriptId);
      this.#byId.set(scriptId, loaded && this.#read(loaded));
    }
    return this.#byId.get(scriptId);
  }

  #read({ scriptId, url, hash }: LoadedScript): Script | undefined {
    const path = pathOf(url);
    if (!path || NOT_THE_SYSTEMS.test(path)) return undefined;
    const key = `${path} ${hash}`;
    if (!parsed.has(key)) {
      const reply = this.#session?.post<Debugger.GetScriptSourceReturnType>("Debugger.getScriptSource", {
        scriptId,
      });
      parsed.set(key, reply && readScript(path, reply.scriptSource));
    }
    return parsed.get(key);
  }

  /** Not through the twin's files. A package is only searched for constants, so there one level is enough. */
  #withImports(scripts: Script[]): Script[] {
    const found = new Set(scripts);
    const loaded = scripts.length > 0 ? this.#loadedByPath() : new Map();
    for (const script of found) {
      if (this.#twinFiles.has(script.path) || (isInPackage(script.path) && !scripts.includes(script)))
        continue;
      for (const imported of this.#importsOf(script, loaded)) found.add(imported);
    }
    return [...found];
  }

  #importsOf({ path, imports }: Script, loaded: Map<string | undefined, string>): Script[] {
    return imports.flatMap((specifier) => {
      // Vite writes a path from its own root.
      const folders = specifier.startsWith("/") ? [...foldersUpFrom(dirname(path))] : [dirname(path)];
      const files = folders.flatMap((folder) =>
        candidatesFor(join(folder, specifier.replace(/^\/@fs\//, "/"))),
      );
      const scriptId = files.map((file) => loaded.get(file)).find(Boolean);
      return (scriptId && this.#scriptOf(scriptId)) || this.#constantsOnDisk(files.find(isFile)) || [];
    });
  }

  /** V8 forgets a script that has left no function behind, such as a file of constants. */
  #constantsOnDisk(file: string | undefined): Script | undefined {
    const path = file && realPathOf(file);
    if (!path || !SOURCE_FILE.test(path) || NOT_THE_SYSTEMS.test(path)) return undefined;
    if (!this.#onDisk.has(path)) {
      const source = textIfFile(path) ?? "";
      const script = readScript(path, source) ?? readScript(path, withoutTypes(source, path));
      this.#onDisk.set(path, script && { ...script, functions: [] });
    }
    return this.#onDisk.get(path);
  }

  /** The id of the newest script from each file. */
  #loadedByPath(): Map<string | undefined, string> {
    return new Map(
      [...(this.#session?.scripts.values() ?? [])].map(({ url, scriptId }) => [pathOf(url), scriptId]),
    );
  }
}

/** Empty if that fails. */
function withoutTypes(source: string, filename: string): string {
  try {
    const { createJiti }: typeof import("jiti") = createRequire(import.meta.url)("jiti");
    return createJiti(filename, { fsCache: false }).transform({ source, filename, ts: true });
  } catch {
    return "";
  }
}
