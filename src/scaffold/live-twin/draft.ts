// From recordings, and perhaps an OpenAPI file, to the draft of a live twin.

import { SECRET_PREFIX } from "../../parity/recording/placeholders.js";
import type { Recording } from "../../parity/recording/reader.js";
import type { Rules } from "../../parity/rules/rules.js";
import { mistake } from "../../support/errors.js";
import { firstFew } from "../../support/text.js";
import type { ApiDocument } from "./openapi/document.js";
import { withDocumented } from "./openapi/requests.js";
import { operationsOf } from "./operations.js";
import { type Draft, secretsOf } from "./render.js";
import { type IsExcluded, samplesOf } from "./samples.js";
import { type ServiceOptions, serviceCode } from "./service.js";
import { requestsOf } from "./templates.js";

export interface DraftOptions extends ServiceOptions, Pick<Draft, "name" | "commands"> {
  /** `file` is from the project's folder. */
  rules: Rules & { file?: string };
  openapi?: ApiDocument;
}

/** `unseen` names the operations of the OpenAPI file that the traffic never showed. */
export function draftOf(recordings: Recording[], options: DraftOptions): { draft: Draft; unseen: string[] } {
  const { name, commands, rules, openapi } = options;
  const isExcluded: IsExcluded = (request) =>
    `${request.method} ${request.url.replace(/\?$/, "")}` === options.reset ||
    recordings.some(({ exclusion }) => exclusion.covers(request));
  const { samples: recorded, leftOut } = samplesOf(recordings, isExcluded);
  const { samples, unseen } = openapi
    ? withDocumented(recorded, openapi, leftOut, isExcluded)
    : { samples: recorded, unseen: [] };
  const urls = new Map<string, string>();
  for (const { file, heading } of recordings) {
    if (heading.database && options.migrations === undefined)
      throw mistake(
        "The recorded system had a database of its own.",
        "Give --migrations PATH, as for a replay.",
        { file },
      );
    for (const origin of heading.origins) urls.set(origin, "api.url");
    if (heading.webhooks) urls.set(heading.webhooks, "api.dependencies.WEBHOOK_URL.url");
  }
  const { requests, domains } = requestsOf(samples, urls, rules);
  if (requests.length === 0)
    throw mistake(
      `No request can be an operation: ${firstFew([...leftOut].map(([route, why]) => `${route} (${why})`))}.`,
      "Record calls of the system's API.",
    );
  const draft: Draft = {
    name,
    sources: [...recordings.map(({ file }) => file), ...(openapi ? [openapi.file] : [])],
    service: serviceCode(options, recordings),
    commands,
    rules: rules.file,
    masks: [],
    domains,
    unmade: new Set(),
    operations: operationsOf(requests),
    leftOut,
  };
  return { draft, unseen };
}

/** Those that the twin reads. */
export function variablesOf(draft: Draft): string[] {
  return secretsOf(draft).map((secret) => SECRET_PREFIX + secret);
}
