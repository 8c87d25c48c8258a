// Tells a Go program by its file. Even one that loads our library asks the kernel for the time, and not the C library.

import { closeSync, openSync, readSync } from "node:fs";

/** Offsets in the header of a 64-bit ELF file, and in that of one of its sections. */
const FILE = { size: 64, sectionsAt: 0x28, sectionSize: 0x3a, namesSection: 0x3e };
const SECTION = { size: 64, contentAt: 0x18, contentSize: 0x20 };
const MAX_NAMES_BYTES = 65_536;

/** The linker always writes this section, and stripping keeps it. */
export function isGoProgram(path: string): boolean {
  const file = openSync(path, "r");
  const read = (at: bigint, size: number): Buffer => {
    const bytes = Buffer.alloc(size);
    readSync(file, bytes, 0, size, at);
    return bytes;
  };
  try {
    const header = read(0n, FILE.size);
    const offset = header.readUInt16LE(FILE.namesSection) * header.readUInt16LE(FILE.sectionSize);
    const section = read(header.readBigInt64LE(FILE.sectionsAt) + BigInt(offset), SECTION.size);
    const size = Math.min(section.readUInt32LE(SECTION.contentSize), MAX_NAMES_BYTES);
    return read(section.readBigInt64LE(SECTION.contentAt), size).includes(".go.buildinfo");
  } finally {
    closeSync(file);
  }
}
