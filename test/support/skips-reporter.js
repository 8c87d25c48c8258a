// Names each skipped test and its reason, so that a pass on a bare machine says what it did not show.

export default class SkipsReporter {
  onTestRunEnd(modules) {
    const skipped = modules.flatMap((module) => [...module.children.allTests("skipped")]);
    for (const test of skipped) {
      const { note } = test.result();
      if (note) console.log(`Skipped (${note}): ${test.fullName}`);
    }
  }
}
