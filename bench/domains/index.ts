import type { Domain } from "../domain.ts";
import files from "./files.ts";
import queue from "./queue.ts";
import rooms from "./rooms.ts";
import shop from "./shop.ts";
import store from "./store.ts";
import wallet from "./wallet.ts";

export const domains: Domain[] = [wallet, store, shop, queue, files, rooms];
