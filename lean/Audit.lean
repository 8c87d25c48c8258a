/-
Audits compiled Lean files:  lean --run Audit.lean JOB.json ANSWER.json

The project's modules are read as data and never imported, so none of their code runs here. All that a
theorem rests on goes through the kernel again, and each answer comes from what the kernel accepted.
-/
import Lean.Replay
import Lean.Data.Json
import Lean.Util.Path

open Lean

/-- One compiled file of the project. -/
structure Compiled where
  constants : Array ConstantInfo
  /-- The paths of the project's files that it imports. -/
  own : Array String
  /-- The modules of Lean and of packages that it imports. -/
  trusted : Array Name

abbrev Modules := Std.HashMap String Compiled

/-- The project's constants, each with the path of its file. -/
abbrev Declared := Std.HashMap Name (ConstantInfo × String)

def locate (folders : SearchPath) (name : Name) : IO (Option String) := do
  let found ← (folders.map (modToFilePath · name "olean")).findM? (·.pathExists)
  return found.map toString

/-- A `module` keeps its proofs in a third part. -/
def readData (path : String) : IO ModuleData := do
  let parts := #[path, path ++ ".server", path ++ ".private"].map System.FilePath.mk
  let data ← readModuleDataParts (← parts.filterM (·.pathExists))
  let some (last, _) := data.back? | throw (.userError s!"{path} is missing")
  return last

partial def readModules (own : SearchPath) (read : Modules) (path : String) : IO Modules := do
  if read.contains path then return read
  let data ← readData path
  let mut module : Compiled := ⟨data.constants, #[], #[]⟩
  for { module := name, .. } in data.imports do
    match ← locate (← searchPathRef.get) name, ← locate own name with
    | none, some file => module := { module with own := module.own.push file }
    | _, _ => module := { module with trusted := module.trusted.push name }
  module.own.foldlM (readModules own) (read.insert path module)

partial def visibleFrom (modules : Modules) (seen : Array String) (path : String) : Array String :=
  if seen.contains path then seen
  else ((modules[path]?.map (·.own)).getD #[]).foldl (visibleFrom modules) (seen.push path)

def usedBy (info : ConstantInfo) : List Name :=
  info.getUsedConstantsAsSet.toList ++ if let .inductInfo type := info then type.all else []

/-- What `name` rests on that the kernel has not seen yet. -/
partial def unchecked (declared : Declared) (env : Kernel.Environment)
    (found : Std.HashMap Name ConstantInfo) (name : Name) : Std.HashMap Name ConstantInfo :=
  match env.find? name, declared[name]?, found.contains name with
  | none, some (info, _), false => (usedBy info).foldl (unchecked declared env) (found.insert name info)
  | _, _, _ => found

/-- Each axiom beneath `root`, with the nearest constant that uses it. -/
def axiomsOf (env : Kernel.Environment) (root : Name) : Array (Name × Name) := Id.run do
  let mut queue := #[(root, root)]
  let mut seen : Std.HashSet Name := {root}
  let mut axioms := #[]
  let mut next := 0
  while next < queue.size do
    let (name, user) := queue[next]!
    next := next + 1
    let some info := env.find? name | continue
    if info matches .axiomInfo _ then axioms := axioms.push (name, user)
    for used in usedBy info do
      unless seen.contains used do
        seen := seen.insert used
        queue := queue.push (used, name)
  return axioms

/-- Unlike its printed form, this is never the same for two names. -/
def exactName : Name → Json
  | .anonymous => .null
  | .str head last => .arr #[exactName head, .str last]
  | .num head last => .arr #[exactName head, toJson last]

/-- A term as a table of its distinct parts. The project's constants stand in it by their place in `uses`. -/
structure Shape where
  parts : Array Json := #[]
  places : Std.HashMap Expr Nat := {}
  uses : Array Name := #[]

/-- A trusted constant is known by its name and its module, since two packages may use one name. -/
def reference (trusted : Environment) (name : Name) : StateM Shape Json := do
  if let (true, some index) := (trusted.contains name, trusted.getModuleIdxFor? name) then
    return .arr #[exactName name, exactName trusted.header.modules[index.toNat]!.module]
  modifyGet fun shape => (toJson shape.uses.size, { shape with uses := shape.uses.push name })

partial def outline (trusted : Environment) (term : Expr) : StateM Shape Json := do
  if let some place := (← get).places[term]? then return toJson place
  let node (tag : String) (children : Array Expr) : StateM Shape (Array Json) :=
    return #[.str tag] ++ (← children.mapM (outline trusted))
  let part : Array Json ← match term with
    | .app function argument => node "app" #[function, argument]
    | .lam _ type body _ => node "fun" #[type, body]
    | .forallE _ type body _ => node "forall" #[type, body]
    | .letE _ type value body _ => node "let" #[type, value, body]
    | .proj type index value => pure ((← node "proj" #[value]) ++ #[← reference trusted type, toJson index])
    | .const name levels => pure #["const", ← reference trusted name, toString levels]
    | .lit (.strVal text) => pure #["text", .str text]
    | .lit (.natVal number) => pure #["number", toString number]
    | other => pure #[other.ctorName, toString other]
  modifyGet fun { parts, places, uses } =>
    (toJson parts.size, ⟨parts.push (.arr part), places.insert term parts.size, uses⟩)

/-- Stands for any proof. It is unsafe, so no checked term holds it. -/
def proof : Expr := mkConst ``lcProof

def isProof (env : Environment) (locals : LocalContext) (term : Expr) : Bool :=
  match Kernel.check env locals term >>= Kernel.check env locals >>= Kernel.whnf env locals with
  | .ok (.sort level) => level.isAlwaysZero
  | _ => false

/-- Any two proofs of one claim are equal in Lean, so a proof inside a definition may change. -/
partial def withoutProofs (env : Environment) (locals : LocalContext) (term : Expr) :
    StateM (Std.HashMap Expr Expr) Expr := do
  if let some known := (← get)[term]? then return known
  let inside := withoutProofs env locals
  let id : FVarId := ⟨.num `local (← get).size⟩
  -- Reserves the number in `id`.
  modify (·.insert term term)
  let below (locals : LocalContext) (body : Expr) :=
    (·.abstract #[.fvar id]) <$> withoutProofs env locals (body.instantiate1 (.fvar id))
  let orProof (decisive : Expr) (rest : StateM _ Expr) := if decisive == proof then pure proof else rest
  let result ← match term with
    | .mdata _ inner => inside inner
    | .app function argument =>
      -- A `panic!` means the default value, and its last arguments hold its line.
      if term.isAppOfArity ``panicWithPosWithDecl 7 then return ← inside (term.getBoundedAppFn 5)
      let function ← inside function
      orProof function (.app function <$> inside argument)
    | .lam name type body info =>
      let body ← below (locals.mkLocalDecl id name type) body
      orProof body ((.lam name · body info) <$> inside type)
    | .letE name type value body _ =>
      let body ← below (locals.mkLetDecl id name type value) body
      orProof body (return .letE name (← inside type) (← inside value) body false)
    | .forallE name type body info =>
      pure (.forallE name (← inside type) (← below (locals.mkLocalDecl id name type) body) info)
    | .proj type index value => if isProof env locals term then pure proof else .proj type index <$> inside value
    | _ => pure (if isProof env locals term then proof else term)
  modifyGet fun known => (result, known.insert term result)

/-- The terms that say what a constant means. A theorem's proof is not among them. -/
def meaningOf (env : Environment) (info : ConstantInfo) : Array Expr :=
  let levels := info.levelParams.zipIdx.map fun (_, index) => Level.param (.num `u index)
  let plain (term : Expr) : Expr :=
    (withoutProofs env {} (term.instantiateLevelParams info.levelParams levels)).run' {} |>.run
  #[plain info.type] ++ match info with
    | .defnInfo { value, .. } | .opaqueInfo { value, .. } => #[plain value]
    -- The constructors of a predicate are proofs, but they are what defines it.
    | .inductInfo { ctors, numParams, .. } => (mkRawNatLit numParams :: ctors.map mkConst).toArray
    | _ => #[]

def kindOf : ConstantInfo → String
  | .thmInfo _ => "theorem"
  | .defnInfo _ => "definition"
  | .axiomInfo _ => "axiom"
  | .opaqueInfo _ => "opaque constant"
  | .inductInfo _ => "type"
  | .ctorInfo _ => "constructor"
  | .recInfo _ => "recursor"
  | .quotInfo _ => "quotient"

def identify (declared : Declared) (name : Name) : List (String × Json) :=
  [("name", .str (privateToUserName name).toString), ("file", toJson (declared[name]?.map (·.2)))]

/-- `root` and the project's constants that its statement is made of. They refer to each other by position. -/
def statementOf (declared : Declared) (trusted env : Environment) (root : Name) : IO (Array Json) := do
  let mut names := #[root]
  let mut places : Std.HashMap Name Nat := {(root, 0)}
  let mut described := #[]
  while described.size < names.size do
    let name := names[described.size]!
    let some info := env.toKernelEnv.find? name | throw (.userError s!"{name} is unknown")
    let (roots, shape) := ((meaningOf env info).mapM (outline trusted)).run {} |>.run
    for used in shape.uses do
      unless places.contains used do
        places := places.insert used names.size
        names := names.push used
    described := described.push <| Json.mkObj <| identify declared name ++ [
      ("kind", .str (kindOf info)), ("isPrivate", .bool (isPrivateName name)),
      ("id", .str (exactName (privateToUserName name)).compress),
      ("shape", .str (Json.arr (roots ++ shape.parts)).compress),
      ("uses", toJson (shape.uses.map (places[·]!)))]
  return described

/-- Audits the `wanted` constants of one file, among all that this file can see. -/
def audit (modules : Modules) (path : String) (wanted : Array Name) : IO (Array Json) := do
  let mut declared : Declared := {}
  -- With `Init`, no file can give its own meaning to a name that the kernel relies on.
  let mut imports := #[`Init]
  for file in visibleFrom modules #[] path do
    let some module := modules[file]? | continue
    imports := imports ++ module.trusted
    for info in module.constants do declared := declared.insertIfNew info.name (info, file)
  let trusted ← importModules (imports.map ({ module := · })) {} (loadExts := false)
  let mut env := trusted
  let mut answers := #[]
  for name in wanted do
    let mut answer := identify declared name
    try
      env ← env.replay (unchecked declared env.toKernelEnv {} name)
      let some checked := (env.toKernelEnv.find? name).filter fun _ => !trusted.contains name
        | throw (.userError s!"{name} is unsafe, partial, or a name of Lean's own")
      let axioms := (axiomsOf env.toKernelEnv name).map fun (used, user) =>
        Json.mkObj [("name", .str used.toString), ("user", .mkObj (identify declared user))]
      answer := answer ++ [("kind", .str (kindOf checked)), ("axioms", .arr axioms),
        ("statement", .arr (← statementOf declared trusted env name))]
    catch error => answer := answer ++ [("rejection", .str (toString error))]
    answers := answers.push (.mkObj answer)
  return answers

def main : List String → IO Unit
  | [jobFile, answerFile] => do
    let job ← IO.ofExcept (Json.parse (← IO.FS.readFile jobFile))
    let field (name : String) : IO (List String) := IO.ofExcept (job.getObjValAs? _ name)
    searchPathRef.set ((← field "trusted").map (⟨·⟩))
    let modules ← (← field "files").foldlM (readModules ((← field "own").map (⟨·⟩))) {}
    let wanted := NameSet.ofList ((← field "theorems").map String.toName)
    let mut found := #[]
    let mut others := #[]
    for (path, { constants, .. }) in modules do
      let here := (constants.map (·.name)).filter wanted.contains
      unless here.isEmpty do found := found ++ (← audit modules path here)
      for info in constants do
        if info matches .thmInfo _ then others := others.push (privateToUserName info.name).toString
    let answer := Json.mkObj [("files", toJson modules.keys), ("found", .arr found), ("theorems", toJson others)]
    IO.FS.writeFile answerFile answer.compress
  | _ => throw (.userError "usage: lean --run Audit.lean JOB.json ANSWER.json")
