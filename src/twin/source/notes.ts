// Apart from the code that writes it, which is slow to load.

/** How the note begins that a twin gets under guard, if the code that it judges runs in its own process. */
export const IMPORTS_JUDGED_CODE = "The twin imports code that it judges";
