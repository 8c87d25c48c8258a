create table accounts (
  id uuid primary key default gen_random_uuid(),
  owner text not null,
  idempotency_key text not null unique
);

create table entries (
  position bigint generated always as identity primary key,
  account uuid not null references accounts,
  amount bigint not null check (amount <> 0)
);

create index entries_by_account on entries (account, position);

create function refuse_change() returns trigger language plpgsql as $$
begin
  raise exception 'entries are append-only';
end
$$;

create trigger entries_are_append_only
  before update or delete or truncate on entries
  for each statement execute function refuse_change();
