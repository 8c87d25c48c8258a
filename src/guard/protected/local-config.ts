// Tool config that a project may ignore, because a login or an install writes it on each machine.

import { textIfFile } from "../../support/files.js";
import { nameOf } from "../../support/paths.js";

/** Any other setting is an alarm, since `script-shell`, `node-options` and more change what a script runs. */
const INSTALL_SETTINGS = [
  ...["//[^=]*", "(@[\\w.-]+:)?registry", "_auth(Token)?", "_password", "username", "email", "always-auth"],
  ...["(https-|no)?proxy", "ca(file)?", "cert", "key", "strict-ssl", "fetch-[a-z-]+", "prefer-o(ff|n)line"],
  ...["save(-[a-z]+)?", "package-lock", "legacy-peer-deps", "engine-strict", "auto-install-peers"],
  ...["strict-peer-dependencies", "shamefully-hoist", "audit", "fund", "progress", "update-notifier"],
];
const HARMLESS_LINE = new RegExp(`^\\s*($|[#;]|(${INSTALL_SETTINGS.join("|")})(\\[\\])?\\s*=)`);

export const isNpmConfig = (path: string): boolean => nameOf(path) === ".npmrc";

/** Yarn's Plug'n'Play files stand for a node_modules. */
const isPackageMap = (path: string): boolean => nameOf(path).startsWith(".pnp.");

export const isLocalConfig = (path: string): boolean => isNpmConfig(path) || isPackageMap(path);

/** Whether this .npmrc says no more than how to log in and install. */
export function isOnlyForInstalls(file: string): boolean {
  const lines = textIfFile(file)?.split(/[\r\n]/);
  return lines?.every((line) => HARMLESS_LINE.test(line)) ?? false;
}
