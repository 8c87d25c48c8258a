// Where a twin's counterexamples are kept.

/** `twin/wallet.twin.ts` has them in `twin/wallet.counterexamples`. */
export function counterexampleFolderOf(twinFile: string): string {
  return `${twinFile.replace(/(\.twin)?\.[^./]+$/, "")}.counterexamples`;
}
