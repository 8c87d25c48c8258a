import Lean.Data.Json
import Wallet.Model

/-! Serves `step` as JSON lines. It only translates: requests into operations, and answers into HTTP's terms. -/

open Lean (Json toJson)
open Wallet

def operationOf (method : String) (params : Json) : Except String Operation := do
  let path ← params.getObjValAs? String "path"
  let body := params.getObjValD "body"
  -- What is missing or of the wrong type becomes a value that `step` refuses.
  let amount := (body.getObjValAs? Int "amount").toOption.getD 0
  let text (json : Json) (field : String) := (json.getObjValAs? String field).toOption.getD ""
  match method, path.splitOn "/" with
  | "POST", ["", "accounts"] =>
    return .openAccount (text (params.getObjValD "headers") "idempotency-key") (text body "owner")
  | "POST", ["", "accounts", id, "credit"] => return .topUp id amount
  | "POST", ["", "accounts", id, "debit"] => return .spend id amount
  | "GET", ["", "accounts", id, "balance"] => return .readBalance id
  | "GET", ["", "accounts", id, "entries"] => return .readEntries id
  | _, _ => throw s!"no such route: {method} {path}"

def http (status : Nat) (field : String) (value : Json) : Json :=
  .mkObj [("status", toJson status), ("body", .mkObj [(field, value)])]

def jsonOf : Answer → Json
  | .opened id => http 201 "id" id
  | .openedBefore id => http 200 "id" id
  | .balance amount => http 200 "balance" (toJson amount)
  | .entries amounts => http 200 "entries" (toJson amounts)
  | .refused .noKeyOrOwner => http 400 "error" "no key or no owner"
  | .refused .badAmount => http 400 "error" "bad amount"
  | .refused .noSuchAccount => http 404 "error" "no such account"
  | .refused .keyOfAnotherOwner => http 409 "error" "the key belongs to another owner"
  | .refused .balanceTooLarge => http 409 "error" "the balance would be too large"
  | .refused .insufficientFunds => http 409 "error" "insufficient funds"

def serve (state : State) (request : Json) : Except String (State × Json) := do
  match ← request.getObjValAs? String "method" with
  | "ping" => return (state, .null)
  | "reset" => return (initial, .null)
  | method =>
    let (next, answer) := step state (← operationOf method (request.getObjValD "params"))
    return (next, jsonOf answer)

def main : IO Unit := do
  let stdin ← IO.getStdin
  let stdout ← IO.getStdout
  let mut state := initial
  repeat
    let line ← stdin.getLine
    if line.isEmpty then break
    let request ← IO.ofExcept (Json.parse line)
    let (next, outcome) := match serve state request with
      | .ok (next, result) => (next, ("result", result))
      | .error message => (state, ("error", Json.str message))
    state := next
    stdout.putStrLn (Json.mkObj [("id", request.getObjValD "id"), outcome]).compress
    stdout.flush
