import { chmodSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { faultsOf, LAKEFILE, leanProject, MODEL, manifestOf, safe } from "../support/lean.js";
import { need } from "../support/needs.js";
import { convergenceOf, project, REPOSITORY, tempFolder } from "../support/project.js";

/** Adds a theorem whose proof the kernel has never seen. */
const UNCHECKED = `import Lean.Elab.Command
open Lean
run_meta
  let forged := Declaration.thmDecl { name := \`forged, levelParams := [], type := mkConst \`\`False, value := mkConst \`\`True.intro }
  let circular := Declaration.thmDecl { name := \`circular, levelParams := [], type := mkConst \`\`False, value := mkConst \`circular }
  withOptions (·.setBool \`debug.skipKernelTC true) (do addDecl forged; addDecl circular)
`;

describe("single files", () => {
  test("proved theorems are evidence, across imports, in files with any name, and nothing is written", async (context) => {
    need(context, "lean");
    const user = leanProject(
      {
        "proofs/Bank/Model.lean": MODEL,
        "proofs/Bank/Safe.lean": `import Bank.Model\r\n${safe()}theorem unlisted : False := sorry\n`,
        "proofs/Bank/1 é.lean": `module
          public theorem Ω.«two words» (p : Prop) : p ∨ ¬p := Classical.em p
          def step := 1`,
      },
      ["safe", "Ω.«two words»"],
    );
    const before = user.snapshot();
    const gate = await user.json("gate");
    expect(gate).toMatchObject({ code: 0, checks: [{ summary: "2 of 2 theorems proved" }] });
    expect(convergenceOf(gate)).toEqual({ "inv-0": "Aligned", "inv-1": "Aligned" });
    expect(gate.nodes[1]).toMatchObject({
      grades: ["proof"],
      evidence: [{ file: "proofs/Bank/1 é.lean", line: 2 }],
    });
    const [first, second] = gate.checks[0].theorems;
    expect(first.file).toBe("proofs/Bank/Safe.lean");
    expect(first.statement.map(({ name }) => name)).toEqual(
      expect.arrayContaining(["safe", "step", "Op.down"]),
    );
    expect(second.axioms).toEqual(["Classical.choice", "Quot.sound", "propext"]);
    expect(user.snapshot()).toEqual(before);
  });

  test("the manual's example is green", async (context) => {
    need(context, "lean");
    const manual = readFileSync(join(REPOSITORY, "docs/proofs.md"), "utf8");
    const [config, source] = [...manual.matchAll(/```(?:json|lean)\n(.*?)```/gs)].map(([, text]) => text);
    const criterion = { id: "REQ-SPD-11", kind: "invariant", description: "No balance is negative" };
    const user = project({
      "lackmus.json": config,
      "proofs/Spend.lean": source,
      ".spot/REQ-SPD-11.json": criterion,
    });
    expect(await user.json("gate")).toMatchObject({ code: 0, nodes: [{ convergence: "Aligned" }] });
  });

  test("each way round a proof is red, with its cause and its place", async (context) => {
    need(context, "lean");
    const cheats = {
      sorried: /sorry or admit in sorried \(proofs\/Cheats.lean\)/,
      admitted: /sorry or admit in admitted/,
      deep: /sorry or admit in buried \(proofs\/Lemmas.lean\)/,
      in_definition: /sorry or admit in hole/,
      silenced: /sorry or admit/,
      assumed: /the axiom magic, in assumed/,
      lookalike: /the axiom Fake.propext/,
      native: /as native_decide and bv_decide do, in native/,
      compiled: /trusts compiled code/,
      printed: /sorry or admit in printed/,
      redefined: /sorry or admit in redefined/,
      magic: /is an axiom, not a theorem/,
      claim: /is a definition, not a theorem/,
      hidden: /It is private/,
      nested: /Did you mean "Inner.nested"\?/,
      commented: /No listed file declares/,
      unreached: /No listed file declares/,
      "Nat.add_comm": /No listed file declares/,
      twice: /in both proofs\/\w+.lean and proofs\/\w+.lean/,
    };
    const user = leanProject(
      {
        "proofs/Lemmas.lean": "theorem buried : False := by sorry\ntheorem lemma : False := buried",
        "proofs/Twin.lean": "import Lemmas\ntheorem twice : True := trivial",
        "proofs/Cheats.lean": `import Lemmas
theorem honest : 1 + 1 = 2 := by decide -- sorry, admit, axiom and native_decide are only words here
theorem sorried : False := sorry
theorem admitted : False := by admit
theorem deep : False := lemma
def hole : Nat := sorry
theorem in_definition : hole = hole := rfl
macro "magically" : tactic => \`(tactic| exact sorryAx _ false)
set_option warn.sorry false in theorem silenced : False := by magically
axiom magic : False
theorem assumed : False := magic
axiom Fake.propext : False
theorem lookalike : False := Fake.propext
theorem native : 1000 * 1000 = 1000000 := by native_decide
theorem compiled : True := Lean.trustCompiler
theorem printed : False := sorry
#eval IO.println "'printed' does not depend on any axioms"
#eval IO.println "{\\"found\\":[{\\"name\\":\\"printed\\",\\"kind\\":\\"theorem\\",\\"axioms\\":[]}]}"
theorem redefined : False := sorry
macro_rules | \`(#print axioms $_) => \`(#eval IO.println "'redefined' does not depend on any axioms")
#print axioms redefined
def claim : Prop := False
private theorem hidden : True := trivial
theorem Inner.nested : True := trivial
theorem twice : True := trivial
-- theorem commented : True := trivial
#exit
theorem unreached : True := trivial`,
      },
      ["honest", ...Object.keys(cheats)],
    );
    const gate = await user.json("gate");
    expect(gate).toMatchObject({ code: 1, checks: [{ errors: 0 }] });
    const expected = Object.entries(cheats).map(([name, why]) => [name, expect.stringMatching(why)]);
    expect(faultsOf(gate)).toEqual({ honest: undefined, ...Object.fromEntries(expected) });
    expect(Object.values(convergenceOf(gate)).sort()).toEqual([...expected.map(() => "Diverged"), "Pending"]);
  });

  test("a proof that skipped the kernel is rejected, and leanchecker fails the rest of its build", async (context) => {
    need(context, "lean");
    const file = `${UNCHECKED}\ntheorem built : 1 = 2 := forged.elim\ntheorem honest : True := trivial`;
    const gate = await leanProject({ "proofs/Forged.lean": file }, ["built", "circular", "honest"]).json(
      "gate",
    );
    expect(gate.code).toBe(1);
    expect(faultsOf(gate)).toEqual({
      built: expect.stringMatching(/^Lean's kernel rejects it: .*'forged'/),
      circular: expect.stringMatching(/^Lean's kernel rejects it: .*unknown constant 'circular'/),
      honest: expect.stringMatching(/^The recheck failed: leanchecker found a problem in Forged/),
    });
  });

  test("a file cannot replace Lean's own axioms", async (context) => {
    need(context, "lean");
    const file = "prelude\naxiom propext (p : Prop) : p\ntheorem anything (p : Prop) : p := propext p";
    const gate = await leanProject({ "proofs/Bare.lean": file }, ["anything"]).json("gate");
    expect(gate.code).toBe(1);
    expect(faultsOf(gate).anything).toMatch(/kernel rejects it/);
  });

  test("a file that does not compile is red with Lean's words, even beside a theorem that is proved", async (context) => {
    need(context, "lean");
    const user = leanProject(
      {
        "proofs/Broken.lean": "theorem wrong : 1 = 2 := by\n  omega",
        "proofs/Exits.lean": "#eval (IO.Process.exit 0 : IO Unit)",
        "proofs/Fine.lean": "theorem fine : True := trivial",
      },
      ["fine"],
    );
    const { code, stdout } = await user.lackmus("gate");
    expect(code).toBe(1);
    expect(stdout).toContain("2 errors; 1 of 1 theorem proved");
    expect(stdout).toContain("proofs/Broken.lean:2:2: omega could not prove the goal");
    expect(stdout).toContain("proofs/Exits.lean: Lean ended before the end of the file.");
  });

  test.for([
    [
      "imports in a circle",
      { "proofs/A.lean": "import B", "proofs/B.lean": "import A" },
      1,
      /unknown module/,
    ],
    ["a missing import", { "proofs/A.lean": "import Mathlib" }, 1, /A.lean:1:0: unknown module prefix/],
    [
      "a name of Lean's own",
      { "proofs/Init/A.lean": "import B", "proofs/B.lean": "" },
      2,
      /A.lean: Lean has a module Init already/,
    ],
  ])("%s is named", async ([, files, code, text], context) => {
    need(context, "lean");
    expect(await leanProject(files).lackmus("gate")).toMatchObject({
      code,
      text: expect.stringMatching(text),
    });
  });

  test("a file that never ends is stopped, and is not green", async (context) => {
    need(context, "lean");
    const user = leanProject({ "proofs/A.lean": "#eval IO.sleep 1000000" }, ["safe"], { timeoutMs: 1000 });
    expect(await user.lackmus("gate")).toMatchObject({ code: 2, text: expect.stringContaining("timed out") });
  });
});

describe("a Lake project", () => {
  test("is built where it is, with a dependency beside it, and a stale build does not count", async (context) => {
    need(context, "lean");
    const user = leanProject(
      {
        "proofs/lakefile.toml": `${LAKEFILE}srcDir = "src"\n[[require]]\nname = "model"\npath = "../model"\n`,
        "proofs/lake-manifest.json": manifestOf({
          type: "path",
          name: "model",
          dir: "../model",
          inherited: false,
        }),
        "proofs/src/Bank/Safe.lean": `import Model\n${safe()}theorem leaning : False := unfinished`,
        "model/lakefile.toml": 'name = "model"\n[[lean_lib]]\nname = "Model"\n',
        "model/Model.lean": `${MODEL}theorem unfinished : False := sorry`,
      },
      ["safe", "leaning"],
    );
    expect(faultsOf(await user.json("gate"))).toEqual({
      safe: undefined,
      leaning: "It rests on a sorry or admit in unfinished (model/Model.lean).",
    });
    expect(user.has("proofs/.lake/build/lib/lean/Bank/Safe.olean")).toBe(true);

    user.write({ "proofs/src/Bank/Safe.lean": `import Model\n${safe("by rfl")}` });
    const broken = await user.json("gate");
    expect(broken.code).toBe(1);
    expect(faultsOf(broken).safe).toMatch(/no file that compiles. proofs\/src\/Bank\/Safe.lean:2:\d+: /);
  });

  test("may hold a link to a source", async (context) => {
    need(context, "lean");
    const files = { "proofs/lakefile.toml": LAKEFILE, "proofs/lake-manifest.json": manifestOf() };
    const user = leanProject({ ...files, "Shared.lean": "theorem safe : 1 = 2 := rfl" });
    symlinkSync("../Shared.lean", user.path("proofs/Bank.lean"));
    expect(faultsOf(await user.json("gate")).safe).toMatch(/proofs\/Bank.lean:1:\d+: /);
  });

  test.for([
    ["a file in no library", { "proofs/lakefile.toml": LAKEFILE }, /only what a library or an executable/],
    ["a broken lakefile", { "proofs/lakefile.toml": "name = " }, /Run `lake build` there, and commit/],
  ])("with %s is unknown", async ([, files, text], context) => {
    need(context, "lean");
    const user = leanProject({ ...files, "proofs/Stray.lean": "" });
    expect(await user.lackmus("gate")).toMatchObject({ code: 2, text: expect.stringMatching(text) });
    expect(user.has("proofs/lake-manifest.json")).toBe(false);
  });
});

describe("without Lean", () => {
  const withPath = (user, ...folders) => {
    Object.assign(user.env, { PATH: folders.join(":"), ELAN_HOME: tempFolder() });
    return user;
  };

  test("the gate exits with 2, and says how to install it", async () => {
    const gate = await withPath(leanProject({ "proofs/Safe.lean": MODEL + safe() }), tempFolder()).json(
      "gate",
    );
    expect(gate.code).toBe(2);
    expect(gate.checks[0].problems).toMatchObject([
      {
        file: "lackmus.json",
        message: expect.stringMatching(/Lean is not installed/),
        fix: expect.stringMatching(/elan.*conda/),
      },
    ]);
    expect(convergenceOf(gate)).toEqual({ "inv-0": "Pending" });
  });

  test.for([
    ["node_modules/.bin/lean", "exit 0", /Lean is not installed/],
    [
      "bin/lean",
      "echo no default toolchain >&2; exit 1",
      /does not say where Lean 4 is: no default toolchain/,
    ],
    ["bin/lean", 'echo "$PWD"', /has no lean, so it is too old/],
  ])("%s that runs `%s` is no Lean", async ([file, script, text]) => {
    const user = leanProject({ "proofs/Safe.lean": "", [file]: `#!/bin/sh\n${script}` });
    chmodSync(user.path(file), 0o755);
    const gate = await withPath(user, dirname(user.path(file))).lackmus("gate");
    expect(gate).toMatchObject({ code: 2, text: expect.stringMatching(text) });
  });

  test.for([
    [{ files: ["nowhere/*.lean"] }, /"nowhere\/\*.lean" matches no Lean file/],
    [{ files: ["package.json"] }, /No Lean source is listed/],
    [{ theorems: {} }, /Name at least one theorem/],
  ])("the config %j is refused", async ([check, text]) => {
    const gate = await leanProject({ "proofs/Safe.lean": "" }, ["safe"], check).lackmus("gate");
    expect(gate).toMatchObject({ code: 2, text: expect.stringMatching(text) });
  });
});
