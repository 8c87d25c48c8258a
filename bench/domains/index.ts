// The domains that the search was tuned on.

import type { Domain } from "../domain.ts";
import courses from "./courses.ts";
import editor from "./editor.ts";
import exchange from "./exchange.ts";
import files from "./files.ts";
import metrics from "./metrics.ts";
import queue from "./queue.ts";
import rooms from "./rooms.ts";
import shop from "./shop.ts";
import social from "./social.ts";
import store from "./store.ts";
import wallet from "./wallet.ts";

export const domains: Domain[] = [
  wallet,
  store,
  shop,
  queue,
  files,
  rooms,
  courses,
  editor,
  exchange,
  metrics,
  social,
];
