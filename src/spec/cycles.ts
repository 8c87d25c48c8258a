// Finds cycles in a directed graph, in linear time and without recursion.

/** At least one cycle of every tangle, none sharing a node. Each lists its ids in order, once. */
export function findCycles(edges: Map<string, string[]>): string[][] {
  const cycles: string[][] = [];
  const visited = new Set<string>();
  for (const start of edges.keys()) {
    if (visited.has(start)) continue;
    visited.add(start);
    const path = [{ id: start, next: 0, lastReported: -1 }];
    const depthOf = new Map([[start, 0]]);
    for (let top = path.at(-1); top; top = path.at(-1)) {
      const target = edges.get(top.id)?.[top.next++];
      if (target === undefined) {
        depthOf.delete(top.id);
        path.pop();
      } else if (!visited.has(target)) {
        visited.add(target);
        depthOf.set(target, path.length);
        path.push({ id: target, next: 0, lastReported: top.lastReported });
      } else if ((depthOf.get(target) ?? -1) > top.lastReported) {
        const first = depthOf.get(target) ?? 0;
        const members = path.slice(first);
        for (const [offset, member] of members.entries()) member.lastReported = first + offset;
        cycles.push(members.map(({ id }) => id));
      }
    }
  }
  return cycles;
}
