// An oracle makes the calls to the system, and says which answers are right. It is a model, or an old system.

import type { Unchecked } from "../compare/difference.js";
import type { Step } from "../results/twin.js";
import type { Mismatch } from "./failure.js";
import type { Observer } from "./parts.js";
import type { World } from "./world.js";

/** `Answer` is what one call of `real` gives. Only the oracle looks inside it. A crash or a hang rejects. */
export interface Oracle<Answer = unknown> {
  reset(): Promise<World>;
  /** Each way that the model lets the step go. It makes none of the `reserved` ids, unless they are the step's own. */
  predict(step: StepWithIds, from: World, reserved: ReadonlySet<string>): Branch[];
  /** `real` gets the model of the first world. */
  send(step: StepWithIds, worlds: World[]): Promise<Answer>;
  /** Compares the answer with what is right, for each of these branches that it may have taken. */
  explain(step: StepWithIds, answer: Answer, branches: Branch[]): StepExplanation[];
  /** Starts the readings, side by side. */
  read(requests: ReadRequest[], world: World): Promise<Answer>[];
  checkReading(request: ReadRequest, reading: Answer, world: World): AnswerCheck;
  /** Whether `real` built its request from a part of the model that is different in this world. */
  isRequestStaleIn?(step: StepWithIds, world: World): boolean;
  /** Whether the step's `when` lets it be sent in this world. */
  allows?(step: StepWithIds, world: World): boolean;
  /** Known once the step is sent, if the system's requests can be watched. */
  deliveryOf?(step: StepWithIds): Delivery | undefined;
  /** An answer was lost, or the old system has gone another way than the model, so some ids may never be bound. */
  readonly mayHoldUnboundIds?: boolean;
}

/** What happened to a step on its way, beside its answer. */
export interface Delivery {
  /** Of its last request. Absent if it made none that could be seen. */
  status?: number | "no answer";
  metFailure: boolean;
  /** After that failure it was sent again, and the answer is that of the last attempt. */
  wasRetried: boolean;
  /** That failure ended the process, which was started again. */
  wasRestarted: boolean;
}

export interface StepWithIds extends Step {
  /** The ids that it made when it last ran. It makes the same again, so later steps can be kept as they are. */
  makes: string[];
}

/** One way that a step can go on the model. There are several where the model calls `choose`. */
export interface Branch {
  from: World;
  world: World;
  expected: unknown;
  hits: string[];
  made: string[];
}

export interface StepExplanation {
  branch: Branch;
  answer: AnswerCheck;
  /** Retired ids that the observers without a model read one last time. */
  gone?: string[];
  /** Its new ids could be paired in ways that the oracle does not offer as alternatives. */
  isAmbiguous?: boolean;
  /** What to call the answer in the run's table. The default is the kind of the model's. */
  outcome?: string;
}

export interface ReadRequest {
  observer: Observer;
  /** Present where the observer has `each`. */
  id?: string;
}

/** An answer or a reading, compared with what is right. */
export interface AnswerCheck {
  mismatches: Mismatch[];
  /** With the ids that it bound. */
  world: World;
  /** What the system gave, with the model's ids. */
  seen: unknown;
  /** How many values were compared, and the parts that were not. */
  compared: number;
  unchecked: Unchecked[];
  /** A part of `seen` had no expected value, and something in it equals one of the system's ids. */
  mayHoldRealIds: boolean;
  /** Further ways to pair the new ids that fit as well. */
  alternatives(): Iterable<AnswerCheck>;
  /** Even without a mismatch, an observer with `eventually` should read again. */
  isUnsettled?: boolean;
  /** Called on a reading that counts: of one that was taken several times, only the last does. */
  commit?(): void;
}
