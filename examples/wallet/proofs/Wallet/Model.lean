/-! The wallet as one function, `step`. The theorems speak of it, and `Main.lean` serves it to the twin. -/

namespace Wallet

/-- Entries are integers, so nothing but the checks in `step` keeps a balance from falling below zero. -/
structure Account where
  id : String
  key : String
  owner : String
  entries : List Int

def Account.balance (account : Account) : Int := account.entries.sum

abbrev State := List Account

inductive Operation
  | openAccount (key owner : String)
  | topUp (id : String) (amount : Int)
  | spend (id : String) (amount : Int)
  | readBalance (id : String)
  | readEntries (id : String)

inductive Refusal
  | noKeyOrOwner
  | keyOfAnotherOwner
  | badAmount
  | noSuchAccount
  | balanceTooLarge
  | insufficientFunds

inductive Answer
  | opened (id : String)
  | openedBefore (id : String)
  | balance (amount : Int)
  | entries (amounts : List Int)
  | refused (why : Refusal)

def maxAmount : Int := 2 ^ 53 - 1

def find (state : State) (id : String) : Option Account := state.find? (·.id = id)

/-- Appends an entry to the account that `find` gives. -/
def book (id : String) (amount : Int) : State → State
  | [] => []
  | account :: rest =>
    if account.id = id then { account with entries := account.entries ++ [amount] } :: rest
    else account :: book id amount rest

def step (state : State) : Operation → State × Answer
  | .openAccount key owner =>
    if key = "" ∨ owner = "" then (state, .refused .noKeyOrOwner)
    else match state.find? (·.key = key) with
      | some earlier =>
        if earlier.owner = owner then (state, .openedBefore earlier.id)
        else (state, .refused .keyOfAnotherOwner)
      | none =>
        let id := s!"account-{state.length + 1}"
        (state ++ [{ id, key, owner, entries := [] }], .opened id)
  | .topUp id amount =>
    if amount < 1 ∨ amount > maxAmount then (state, .refused .badAmount)
    else match find state id with
      | none => (state, .refused .noSuchAccount)
      | some account =>
        if account.balance + amount > maxAmount then (state, .refused .balanceTooLarge)
        else (book id amount state, .balance (account.balance + amount))
  | .spend id amount =>
    if amount < 1 ∨ amount > maxAmount then (state, .refused .badAmount)
    else match find state id with
      | none => (state, .refused .noSuchAccount)
      | some account =>
        if amount > account.balance then (state, .refused .insufficientFunds)
        else (book id (-amount) state, .balance (account.balance - amount))
  | .readBalance id =>
    match find state id with
    | none => (state, .refused .noSuchAccount)
    | some account => (state, .balance account.balance)
  | .readEntries id =>
    match find state id with
    | none => (state, .refused .noSuchAccount)
    | some account => (state, .entries account.entries)

def initial : State := []

/-- The state that these operations lead to. -/
def after (state : State) : List Operation → State
  | [] => state
  | operation :: rest => after (step state operation).1 rest

/-- Each operation, with the answer that it got. -/
def history (state : State) : List Operation → List (Operation × Answer)
  | [] => []
  | operation :: rest => (operation, (step state operation).2) :: history (step state operation).1 rest

end Wallet
