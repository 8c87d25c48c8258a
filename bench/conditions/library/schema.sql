CREATE TABLE titles (
  id serial PRIMARY KEY,
  copies integer NOT NULL
);

CREATE TABLE members (
  id serial PRIMARY KEY,
  debt integer NOT NULL DEFAULT 0
);

CREATE TABLE loans (
  id serial PRIMARY KEY,
  title integer NOT NULL REFERENCES titles,
  member integer NOT NULL REFERENCES members,
  due_at timestamptz NOT NULL,
  renewals integer NOT NULL DEFAULT 0
);

CREATE TABLE reservations (
  title integer REFERENCES titles,
  member integer REFERENCES members,
  lapses_at timestamptz NOT NULL,
  PRIMARY KEY (title, member)
);
