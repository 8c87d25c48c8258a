import Wallet.Model

/-! What holds of the model after every sequence of operations, refused ones included. -/

namespace Wallet

def Solvent (state : State) : Prop := ∀ account ∈ state, 0 ≤ account.balance

def total (state : State) : Int := (state.map Account.balance).sum

/-- What a client knows to have gone in, from the answer alone. -/
def toppedUp : Operation × Answer → Int
  | (.topUp _ amount, .balance _) => amount
  | _ => 0

def spent : Operation × Answer → Int
  | (.spend _ amount, .balance _) => amount
  | _ => 0

/-! ## One entry, or one new account -/

theorem book_solvent {state : State} {id : String} {account : Account} {amount : Int}
    (solvent : Solvent state) (found : find state id = some account) (covered : 0 ≤ account.balance + amount) :
    Solvent (book id amount state) := by
  induction state <;> grind [Solvent, book, find, Account.balance]

theorem book_total {state : State} {id : String} {account : Account} (amount : Int)
    (found : find state id = some account) : total (book id amount state) = total state + amount := by
  induction state <;> grind [total, book, find, Account.balance]

theorem open_total (state : State) (id key owner : String) :
    total (state ++ [{ id, key, owner, entries := [] }]) = total state := by
  simp [total, Account.balance]

/-! ## One operation -/

theorem found_solvent {state : State} {id : String} {account : Account}
    (solvent : Solvent state) (found : find state id = some account) : 0 ≤ account.balance :=
  solvent account (List.mem_of_find?_eq_some found)

theorem step_solvent {state : State} (operation : Operation) (solvent : Solvent state) :
    Solvent (step state operation).1 := by
  cases operation with
  | openAccount => grind [step, Solvent, Account.balance]
  | _ => grind [step, book_solvent, → found_solvent]

theorem step_total (state : State) (operation : Operation) :
    total (step state operation).1 =
      total state + toppedUp (operation, (step state operation).2) - spent (operation, (step state operation).2) := by
  cases operation <;> simp only [step] <;> (repeat' split) <;> simp only [toppedUp, spent]
  all_goals grind [book_total, open_total]

/-! ## Every sequence -/

/-- No account's balance is ever negative. -/
theorem never_negative (operations : List Operation) :
    ∀ account ∈ after initial operations, 0 ≤ account.balance := by
  suffices ∀ state, Solvent state → Solvent (after state operations) from this initial (by simp [Solvent, initial])
  induction operations <;> grind [after, step_solvent]

/-- Nor does any answer ever show a negative one. -/
theorem never_shown_negative (operations : List Operation) (next : Operation) (shown : Int) :
    (step (after initial operations) next).2 = .balance shown → 0 ≤ shown := by
  have solvent : Solvent (after initial operations) := never_negative operations
  cases next <;> grind [step, → found_solvent]

/-- The balances add up to the accepted top-ups less the accepted spends. -/
theorem value_conserved (operations : List Operation) :
    total (after initial operations) =
      ((history initial operations).map toppedUp).sum - ((history initial operations).map spent).sum := by
  suffices ∀ state, total (after state operations) =
      total state + ((history state operations).map toppedUp).sum - ((history state operations).map spent).sum by
    simpa [total, initial] using this initial
  induction operations with
  | nil => simp [after, history]
  | cons operation rest ih =>
    intro state
    simp only [after, history, List.map_cons, List.sum_cons, ih, step_total]
    omega

/-- In any state, and so after any sequence. -/
theorem refusal_changes_nothing (state : State) (operation : Operation) (why : Refusal) :
    (step state operation).2 = .refused why → (step state operation).1 = state := by
  cases operation <;> grind [step]

end Wallet
