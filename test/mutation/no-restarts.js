// Stryker starts a new process for each mutant in code that runs both while the tests load, as the matchers in a table
// do, and inside a test. With `ignoreStatic` it switches such a mutant on only after loading, so that changes nothing.

globalThis.after(() => {
  const { activeMutant, mutantCoverage } = globalThis.__stryker__;
  if (activeMutant !== undefined || !mutantCoverage) return;
  for (const hits of Object.values(mutantCoverage.perTest)) {
    for (const mutant of Object.keys(hits)) delete mutantCoverage.static[mutant];
  }
});
