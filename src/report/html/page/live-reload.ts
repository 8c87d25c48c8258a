// Reads the report out of a page, and with --serve asks for newer pages.

import type { Report } from "../schema.js";

const POLL_MS = 1000;

export type ServerLink = "following" | "lost";

interface PageData {
  report: Report;
  /** Empty in a file. */
  etag: string;
}

export function dataIn(page: Document): PageData {
  const data = page.getElementById("report") as HTMLElement;
  return { report: JSON.parse(data.textContent), etag: data.dataset.etag ?? "" };
}

export async function pollServer(
  first: PageData,
  show: (report: Report, link: ServerLink) => void,
): Promise<never> {
  let [shown, wasLost] = [first, false];
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const next = await fetchNewer(shown).catch(() => undefined);
    if (next !== shown || wasLost) show((next ?? shown).report, next ? "following" : "lost");
    [shown, wasLost] = [next ?? shown, !next];
  }
}

async function fetchNewer(shown: PageData): Promise<PageData> {
  const response = await fetch(location.pathname, { headers: { "if-none-match": shown.etag } });
  if (response.status === 304) return shown;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  document.title = page.title;
  return dataIn(page);
}
