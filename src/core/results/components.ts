// How the `dependsOn` of each component compares with the code.

interface Code {
  name: string;
  /** Its manifest, relative to the project. */
  file: string;
}

/** A dependency that the code has and the node lacks. */
export interface Edge {
  package: string;
  /** The component that names that package, if one does. */
  component?: string;
  /** The file that declares it. */
  file: string;
}

export interface ComparedComponent {
  id: string;
  package?: Code;
  /** In `dependsOn`, and not in the code. */
  missing: { component: string; hasCode: boolean }[];
  extra: Edge[];
  /** Something that it rests on could not be read or followed. */
  isUnresolved?: boolean;
  /** The project has no other package, so no manifest can show an edge. */
  isSolePackage?: boolean;
  /** Under guard: the manifest that it named at the base, if it now names none, or only the top or a test project. */
  fileAtBase?: string;
}

export interface CodeComparison {
  components: ComparedComponent[];
  /** Packages that need a node and have none. */
  orphans: Code[];
}
