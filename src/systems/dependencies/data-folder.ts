// A private folder for what a service keeps in files, such as a SQLite database.

import { z } from "zod";
import { aFunction, checkOptions } from "../../support/schema.js";
import type { StandaloneSystem } from "../system.js";
import { createTempFolder, type TempFolder } from "../temp-folder.js";

export interface DataFolderOptions {
  /** What the variable holds, given the folder's path. The default is that path. */
  url?(path: string): string;
  /** Fills each new folder, before the service starts. */
  prepare?(path: string): unknown;
}

export interface DataFolder {
  /** Absolute. Each reset gives another. */
  readonly path: string;
  readonly url: string;
}

const OPTIONS = z.strictObject({ url: aFunction.optional(), prepare: aFunction.optional() });

/** It has no checkpoint: a process that holds a file open would go on with the old one, or damage the new. */
export function dataFolder(options: DataFolderOptions = {}): StandaloneSystem<DataFolder> {
  checkOptions("dataFolder()", options, OPTIONS);
  const { url = (path: string): string => path, prepare } = options;
  const folders = new WeakMap<DataFolder, TempFolder>();
  const folderOf = (handle: DataFolder): TempFolder => folders.get(handle) as TempFolder;
  const create = async (handle: DataFolder): Promise<void> => {
    const folder = createTempFolder();
    folders.set(handle, folder);
    try {
      await prepare?.(folder.path);
    } catch (error) {
      await folder.remove();
      throw error;
    }
  };
  return {
    // It has no clock.
    setTime: () => {},
    async start() {
      const handle: DataFolder = {
        get path() {
          return folderOf(handle).path;
        },
        get url() {
          return url(handle.path);
        },
      };
      await create(handle);
      return handle;
    },
    // A new path, so that nothing which outlives the service can write into the next sequence.
    async reset(handle) {
      await folderOf(handle).remove();
      await create(handle);
    },
    stop: (handle) => folderOf(handle).remove(),
  };
}
