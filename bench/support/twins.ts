// Moves between a twin and its definition, so that the harness can measure a system without changing the twin.

import { DEFINITION, type Definition, definitionOf } from "../../dist/twin/definition.js";
import type { Domain, Fault } from "../domain.ts";

export interface Planted {
  /** As "domain/fault". */
  name: string;
  fault: Fault;
  /** Over a new system each time. */
  define(): Definition;
}

export function define(domain: Domain, fault?: string): Definition {
  return definitionOf(domain.twin(fault)) as Definition;
}

export function plantedIn(domains: Domain[], only: RegExp): Planted[] {
  const all = domains.flatMap((domain) =>
    Object.entries(domain.faults).map(([name, fault]) => ({
      name: `${domain.name}/${name}`,
      fault,
      define: () => define(domain, name),
    })),
  );
  return all.filter(({ name }) => only.test(name));
}

/** What `runTwin` takes. */
export function twinOf(definition: Definition): { name: string; [DEFINITION]: Definition } {
  return { name: definition.name, [DEFINITION]: definition };
}

export function withSystem(definition: Definition, changes: Partial<Definition["system"]>): Definition {
  return { ...definition, system: { ...definition.system, ...changes } };
}

/** Calls `onUp` each time that the system has started. */
export function whenUp(definition: Definition, onUp: () => void): Definition {
  return withSystem(definition, {
    async start(context) {
      const handle = await definition.system.start(context);
      onUp();
      return handle;
    },
  });
}
