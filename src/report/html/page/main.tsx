// Starts the page. Every text in it is set through Preact, never as HTML, so users' text stays text.

import { render } from "preact";
import { App } from "./app.js";
import { dataIn, pollServer } from "./live-reload.js";

const first = dataIn(document);
const root = document.body.appendChild(document.createElement("div"));
render(<App report={first.report} link={first.etag ? "following" : undefined} />, root);
document.getElementById("plain")?.remove();
// Drawing into the same tree keeps the reader's search, open sections and focus.
if (first.etag) void pollServer(first, (report, link) => render(<App report={report} link={link} />, root));
