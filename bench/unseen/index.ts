// Domains that the engine is not tuned on, to measure how it does on a twin that is new to it.

import type { Domain } from "../domain.ts";
import courses from "./courses.ts";
import editor from "./editor.ts";
import exchange from "./exchange.ts";
import metrics from "./metrics.ts";
import social from "./social.ts";

export const unseen: Domain[] = [courses, editor, exchange, metrics, social];
