// What the command line decides. Each part has its own defaults for what it leaves open.

export interface Settings {
  seeds?: number;
  firstSeed: number;
  steps?: number;
  /** Picks faults by "domain/fault" or by the name of a patch, in `alarms` domains by name, and in `history` commits by id. */
  only: RegExp;
  /** Limits each search on the real wallet, and each shrinking elsewhere. */
  capMs: number;
  realWallet: boolean;
  verbose: boolean;
  jobs: number;
  /** These four are for `real-bugs`. */
  contenders: readonly string[];
  measures: readonly string[];
  seconds?: number;
  shared?: string;
  /** For `ablation`. */
  without?: string[];
  /** These four are for `conditions`. */
  shrinks: boolean;
  replays: number;
  baseline: boolean;
  alarmSteps?: number;
  /** The rest is for `history`. */
  clones: string[];
  configs: string[];
  commits: number;
  hollow: number;
  out?: string;
}

export function seedsOf({ seeds, firstSeed }: Settings, byDefault: number): number[] {
  return Array.from({ length: seeds ?? byDefault }, (_, index) => firstSeed + index);
}
