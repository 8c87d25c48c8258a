// The headers that a recording keeps, sorted and with placeholders. Most repeat, so the last of each is remembered.

import type { Side } from "../../secrets/names.js";
import type { Headers } from "../recording/format.js";
import { HOP_BY_HOP, headerOf } from "../wire.js";
import type { Redactor, ScannedText } from "./credentials/redactor.js";

const LEFT_OUT = new Set([...HOP_BY_HOP, "content-length", "date"]);
const URL_HEADERS = new Set(["location", "content-location", "referer"]);
const MAX_REMEMBERED = 1000;

export interface StoredHeader {
  name: string;
  value: string | string[];
  scanned: ScannedText[];
  /** The field as JSON, and the version of the known values for which that holds. */
  json: string;
  version: number;
}

export class StoredHeaders {
  readonly #redactor: Redactor;
  readonly #hosts: Set<string>;
  readonly #last: Record<Side, Map<string, StoredHeader>> = {
    request: new Map(),
    answer: new Map(),
    refusal: new Map(),
  };

  /** A Host header that names one of `origins` says nothing. */
  constructor(redactor: Redactor, origins: string[]) {
    this.#redactor = redactor;
    this.#hosts = new Set(
      origins.flatMap((origin) => {
        if (!URL.canParse(origin)) return [];
        const { host, port, protocol } = new URL(origin);
        return port ? [host] : [host, `${host}:${protocol === "https:" ? 443 : 80}`];
      }),
    );
  }

  read(headers: Headers, side: Side): StoredHeader[] {
    const connection = headerOf(headers, "connection") ?? "keep-alive";
    const ofConnection = connection === "keep-alive" ? undefined : connection.toLowerCase().split(/\s*,\s*/);
    const stored: StoredHeader[] = [];
    for (const name of Object.keys(headers).sort()) {
      const value = headers[name];
      if (value === undefined || LEFT_OUT.has(name) || ofConnection?.includes(name)) continue;
      if (name === "host" && this.#hosts.has(String(value).toLowerCase())) continue;
      const last = this.#last[side].get(name);
      stored.push(last?.value === value ? last : this.#readNew(name, value, side));
    }
    return stored;
  }

  write(stored: StoredHeader[], isProvisional: boolean): string {
    const { known } = this.#redactor;
    let fields = "";
    for (const header of stored) {
      if (header.version !== known.version) {
        header.version = isProvisional ? -1 : known.version;
        const values = header.scanned.map((scanned) => this.#redactor.write(scanned, isProvisional));
        const value = Array.isArray(header.value) ? values : values[0];
        header.json = `${JSON.stringify(header.name)}:${JSON.stringify(value)}`;
      }
      fields += fields === "" ? header.json : `,${header.json}`;
    }
    return `{${fields}}`;
  }

  #readNew(name: string, value: string | string[], side: Side): StoredHeader {
    const syntax = URL_HEADERS.has(name) ? "url" : "text";
    const scanned = (Array.isArray(value) ? value : [value]).map((text) =>
      this.#redactor.read({ text, syntax, side, header: name, isBytes: true }),
    );
    const header = { name, value, scanned, json: "", version: -1 };
    if (this.#last[side].size >= MAX_REMEMBERED) this.#last[side].clear();
    this.#last[side].set(name, header);
    return header;
  }
}
