// Tells whether a place only mentions an id that another file declares.

import { addTo } from "../../support/lists.js";
import { nameOf } from "../../support/paths.js";
import { prefixOf } from "./id-syntax.js";
import type { DeclaredIn, ParsedSpec, UndeclaredId } from "./parsed.js";

export class IdDeclarations {
  readonly #stored: ReadonlySet<string>;
  readonly #files = new Map<string, string[]>();
  readonly #prefixes: Set<string>;
  /** No two documents declare the same id, as they do where each counts from FR-001. */
  readonly #areUnique: boolean;

  constructor(documents: Map<string, { specs: ParsedSpec[] }>, stored: ReadonlySet<string>) {
    this.#stored = stored;
    for (const [file, { specs }] of documents) {
      const criteria = specs.flatMap(({ criteria }) => criteria);
      const sure = criteria.filter(({ mentionIf = "nodes" }) => mentionIf === "nodes");
      for (const {
        names: [name],
      } of [...specs, ...sure])
        if (name && !name.needsScope) addTo(this.#files, name.text, file);
    }
    const isNumbered = (id: string): boolean => /\p{N}/u.test(id);
    this.#prefixes = new Set([...stored, ...this.#files.keys()].filter(isNumbered).map(prefixOf));
    this.#areUnique = [...this.#files.values()].every((files) => new Set(files).size === 1);
  }

  has(id: string, where: DeclaredIn, file = ""): boolean {
    if (this.#stored.has(id)) return true;
    const homes = this.#files.get(id);
    if (!homes || where === "nodes") return false;
    // One spec.md does not speak of another's ids without their scope.
    return where === "anywhere" || (this.#areUnique && homes.every((home) => nameOf(home) !== nameOf(file)));
  }

  hasSimilarId(id: string): boolean {
    return this.#prefixes.has(prefixOf(id));
  }

  isMissing({ id, mentionIf, needsSimilarId }: UndeclaredId, file: string): boolean {
    return !this.has(id, mentionIf, file) && (!needsSimilarId || this.hasSimilarId(id));
  }

  withoutMentions(specs: ParsedSpec[], file: string): ParsedSpec[] {
    return specs.flatMap((spec) => {
      const criteria = spec.criteria.filter(
        ({ names, mentionIf }) => !mentionIf || !this.has(names[0]?.text ?? "", mentionIf, file),
      );
      return criteria.length === 0 ? [] : { ...spec, criteria };
    });
  }
}
