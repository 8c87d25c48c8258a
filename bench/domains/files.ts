// A tree of folders and files, with move, rename and recursive delete.

import { fc, pool, ref, twin } from "lackmus";
import {
  type AnyTwin,
  domain,
  type Fault,
  type KnownStep,
  onDisk,
  pause,
  type Reply,
  request,
  step,
  times,
  together,
} from "../domain.ts";

const folderId = (number: number): string => `<folder#${number}>`;
const [FIRST, SECOND] = [folderId(1), folderId(2)];
const mkdir = (name: string, parent: string | null = null): KnownStep =>
  step("createFolder", { parent, name });
const move = (node: string, parent: string): KnownStep => step("move", { node, parent });
const renameFirst = step("rename", { node: FIRST, name: "b" });
const deleteFirst = step("delete", { node: FIRST });

const faults = {
  // A rename leaves the old name in the index, so it cannot be used again.
  oldNameTaken: { class: "repeated value", shortest: [mkdir("a"), renameFirst, mkdir("a")] },
  // The check for cycles starts above the target, so a folder can move into itself.
  intoItself: { class: "same entity twice", shortest: [mkdir("a"), move(FIRST, FIRST)] },
  // A new path reaches children and grandchildren, and no further.
  staleDeepPaths: {
    class: "deep state",
    shortest: [mkdir("a"), ...times(3, (n) => mkdir("a", folderId(n))), renameFirst],
  },
  // A recursive delete removes only its first batch of rows.
  oneBatchDeleted: {
    class: "size threshold",
    shortest: [mkdir("a"), ...times(12, (n) => mkdir(`${n}`, FIRST)), deleteFirst],
  },
  // Descendants are found by a path prefix without the slash, so deleting "a" takes "ab" along.
  prefixSibling: { class: "cross-entity", shortest: [mkdir("a"), mkdir("ab"), deleteFirst] },
  // A move waits after its check for cycles, so two folders can move into each other.
  crossedMoves: {
    class: "race",
    concurrency: 2,
    shortest: [mkdir("a"), mkdir("b"), ...together(move(FIRST, SECOND), move(SECOND, FIRST))],
  },
  // Booting reads rows oldest first and skips those whose parent it has not seen yet.
  youngerParent: {
    class: "restart",
    shortest: [mkdir("a"), mkdir("b"), move(FIRST, SECOND), step("restart")],
  },
} satisfies Record<string, Fault>;

type Planted = keyof typeof faults;

const DELETE_BATCH = 12;

interface Row {
  id: string;
  /** Null at the root. */
  parent: string | null;
  name: string;
  path: string;
  /** Only files have it. */
  content?: string;
}

interface Disk {
  lastId: number;
  rows: Map<string, Row>;
}

class Drive {
  readonly #disk: Disk;
  readonly #fault: Planted | undefined;
  readonly #nodes = new Map<string, Row>();
  /** From "parent/name" to the id that holds that name. */
  readonly #names = new Map<string, string>();

  constructor(disk: Disk, fault?: Planted) {
    this.#disk = disk;
    this.#fault = fault;
    for (const row of disk.rows.values()) {
      if (fault !== "youngerParent" || this.#exists(row.parent)) this.#index(row);
    }
  }

  create(parent: string | null, name: string, content?: string): Reply<{ id: string }> {
    const refused = this.#objectionTo(parent, name);
    if (refused) return { refused };
    const id = `node_${++this.#disk.lastId}`;
    const row = { id, parent, name, path: this.#pathIn(parent, name), content };
    this.#disk.rows.set(id, row);
    this.#index(row);
    return { id };
  }

  write(id: string, content: string): Reply<{ size: number }> {
    const row = this.#nodes.get(id);
    if (!row) return { refused: "missing" };
    row.content = content;
    return { size: content.length };
  }

  rename(id: string, name: string): Reply<{ path: string }> {
    const row = this.#nodes.get(id);
    if (!row) return { refused: "missing" };
    const oldName = `${row.parent}/${row.name}`;
    const reply = this.#place(row, row.parent, name);
    if (this.#fault === "oldNameTaken") this.#names.set(oldName, id);
    return reply;
  }

  async move(id: string, parent: string | null): Promise<Reply<{ path: string }>> {
    const isCycle = this.#lineageOf(parent)
      .slice(this.#fault === "intoItself" ? 1 : 0)
      .includes(id);
    if (this.#fault === "crossedMoves") await pause();
    const row = this.#nodes.get(id);
    if (!row || !this.#exists(parent)) return { refused: "missing" };
    return isCycle ? { refused: "cycle" } : this.#place(row, parent, row.name);
  }

  delete(id: string): Reply<{ deleted: true }> {
    const top = this.#nodes.get(id);
    if (!top) return { refused: "missing" };
    const prefix = this.#fault === "prefixSibling" ? top.path : `${top.path}/`;
    const rows = [
      top,
      ...[...this.#nodes.values()].filter((row) => row !== top && row.path.startsWith(prefix)),
    ];
    for (const row of this.#fault === "oneBatchDeleted" ? rows.slice(0, DELETE_BATCH) : rows) {
      this.#names.delete(`${row.parent}/${row.name}`);
      this.#nodes.delete(row.id);
      this.#disk.rows.delete(row.id);
    }
    return { deleted: true };
  }

  list(parent: string | null): Reply<{ names: string[] }> {
    if (!this.#exists(parent)) return { refused: "missing" };
    return {
      names: this.#childrenOf(parent)
        .map(({ name }) => name)
        .sort(),
    };
  }

  /** Every path, with a file's content, or null for a folder. */
  export(): Map<string, string | null> {
    return new Map([...this.#nodes.values()].map(({ path, content }) => [path, content ?? null]));
  }

  #index(row: Row): void {
    this.#nodes.set(row.id, row);
    this.#names.set(`${row.parent}/${row.name}`, row.id);
  }

  #exists(parent: string | null): boolean {
    return parent === null || this.#nodes.has(parent);
  }

  #childrenOf(parent: string | null): Row[] {
    return [...this.#nodes.values()].filter((row) => row.parent === parent);
  }

  #pathIn(parent: string | null, name: string): string {
    return `${parent === null ? "" : this.#nodes.get(parent)?.path}/${name}`;
  }

  /** The folder and those above it. It ends even where a fault has made a cycle. */
  #lineageOf(folder: string | null): string[] {
    const lineage: string[] = [];
    for (let id = folder; id !== null && !lineage.includes(id); id = this.#nodes.get(id)?.parent ?? null) {
      lineage.push(id);
    }
    return lineage;
  }

  #objectionTo(parent: string | null, name: string, owner?: string): string | undefined {
    if (!this.#exists(parent)) return "missing";
    if (!/^[^/]+$/.test(name)) return "name";
    const holder = this.#names.get(`${parent}/${name}`);
    return holder === undefined || holder === owner ? undefined : "taken";
  }

  #place(row: Row, parent: string | null, name: string): Reply<{ path: string }> {
    const refused = this.#objectionTo(parent, name, row.id);
    if (refused) return { refused };
    this.#names.delete(`${row.parent}/${row.name}`);
    this.#index(Object.assign(row, { parent, name }));
    const depths = new Map([[row, 0]]);
    for (const [each, depth] of depths) {
      each.path = this.#pathIn(each.parent, each.name);
      if (this.#fault === "staleDeepPaths" && depth === 2) continue;
      for (const child of this.#childrenOf(each.id)) if (!depths.has(child)) depths.set(child, depth + 1);
    }
    return { path: row.path };
  }
}

type Tree = Map<string, { parent: string | null; name: string; content: string | null }>;

const folder = ref("folder", { unknown: "no-such-folder" });
const file = ref("file", { unknown: "no-such-file" });
const node = fc.oneof(folder, file);
const parent = fc.option(folder);
const name = pool(fc.string());
const content = fc.string();

function pathOf(tree: Tree, id: string | null): string {
  const node = id === null ? undefined : tree.get(id);
  return node ? `${pathOf(tree, node.parent)}/${node.name}` : "";
}

function isWithin(tree: Tree, id: string | null, top: string): boolean {
  return id !== null && (id === top || isWithin(tree, tree.get(id)?.parent ?? null, top));
}

function refusal(
  tree: Tree,
  parent: string | null,
  name: string,
  self?: string,
): { refused: string } | undefined {
  if (parent !== null && !tree.has(parent)) return { refused: "missing" };
  if (name === "" || name.includes("/")) return { refused: "name" };
  const isTaken = [...tree].some(([id, node]) => id !== self && node.parent === parent && node.name === name);
  return isTaken ? { refused: "taken" } : undefined;
}

function filesTwin(fault?: Planted): AnyTwin {
  return twin("files", {
    model: (): Tree => new Map(),
    system: onDisk(
      (): Disk => ({ lastId: 0, rows: new Map() }),
      (disk) => new Drive(disk, fault),
    ),
  })
    .operation("createFolder", {
      args: { parent, name },
      model: (tree, { parent, name }, { fresh }) => {
        const refused = refusal(tree, parent, name);
        if (refused) return refused;
        const id = fresh("folder");
        tree.set(id, { parent, name, content: null });
        return { id };
      },
      real: ({ service }, { parent, name }) => request(() => service.create(parent, name)),
    })
    .operation("createFile", {
      args: { parent, name, content },
      model: (tree, { parent, name, content }, { fresh }) => {
        const refused = refusal(tree, parent, name);
        if (refused) return refused;
        const id = fresh("file");
        tree.set(id, { parent, name, content });
        return { id };
      },
      real: ({ service }, { parent, name, content }) => request(() => service.create(parent, name, content)),
    })
    .operation("write", {
      args: { file, content },
      model: (tree, { file, content }) => {
        const found = tree.get(file);
        if (!found) return { refused: "missing" };
        found.content = content;
        return { size: content.length };
      },
      real: ({ service }, { file, content }) => request(() => service.write(file, content)),
    })
    .operation("rename", {
      args: { node, name },
      model: (tree, { node, name }) => {
        const found = tree.get(node);
        if (!found) return { refused: "missing" };
        const refused = refusal(tree, found.parent, name, node);
        if (refused) return refused;
        found.name = name;
        return { path: pathOf(tree, node) };
      },
      real: ({ service }, { node, name }) => request(() => service.rename(node, name)),
    })
    .operation("move", {
      args: { node, parent },
      model: (tree, { node, parent }) => {
        const found = tree.get(node);
        if (!found) return { refused: "missing" };
        if (isWithin(tree, parent, node)) return { refused: "cycle" };
        const refused = refusal(tree, parent, found.name, node);
        if (refused) return refused;
        found.parent = parent;
        return { path: pathOf(tree, node) };
      },
      real: ({ service }, { node, parent }) => request(() => service.move(node, parent)),
    })
    .operation("delete", {
      args: { node },
      model: (tree, { node }, { retire }) => {
        if (!tree.has(node)) return { refused: "missing" };
        for (const id of [...tree.keys()].filter((id) => isWithin(tree, id, node))) {
          tree.delete(id);
          retire(id);
        }
        return { deleted: true };
      },
      real: ({ service }, { node }) => request(() => service.delete(node)),
    })
    .operation("list", {
      args: { parent },
      model: (tree, { parent }) => {
        if (parent !== null && !tree.has(parent)) return { refused: "missing" };
        const children = [...tree.values()].filter((node) => node.parent === parent);
        return { names: children.map((node) => node.name).sort() };
      },
      real: ({ service }, { parent }) => request(() => service.list(parent)),
    })
    .observe("export", {
      model: (tree) => new Map([...tree].map(([id, { content }]) => [pathOf(tree, id), content])),
      real: ({ service }) => service.export(),
    })
    .onRestart(() => {
      // Nothing may be lost.
    });
}

export default domain("files", faults, filesTwin);
