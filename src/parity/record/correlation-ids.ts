// The values by which an event is matched to its request: those that hardly recur by chance, such as ids.

import type { Headers } from "../recording/format.js";
import { decompress, headerOf } from "../wire.js";

const READ_BYTES = 64 * 1024;
const MIN_LENGTH = 4;
const NAMING_HEADER = /(?:id|key|location|traceparent)$/;
/** JSON's keys, times and the hosts of URLs are alike in many messages. */
const COMMON = /"[\w-]{1,80}"\s?:|\d{4}-\d\d-\d\d(?:[T ][\d:.+-]+Z?)?|:\/\/[\w.:-]+/g;

export function correlationIdsOf(name: string, message: { headers: Headers; body?: Buffer }): string[] {
  const { headers, body } = message;
  const content = body && decompress({ headers, body }, true);
  const texts = [
    name,
    ...Object.keys(headers).map((header) => (NAMING_HEADER.test(header) ? headerOf(headers, header) : "")),
    Buffer.isBuffer(content) ? content.toString("latin1", 0, READ_BYTES) : "",
  ];
  const words = texts
    .join("\n")
    .replace(COMMON, " ")
    .split(/[^\w-]+/);
  return words.filter((word) => word.length >= MIN_LENGTH && /\d/.test(word));
}
