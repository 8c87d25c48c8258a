CREATE TABLE teams (
  id serial PRIMARY KEY,
  seats integer NOT NULL,
  tags jsonb NOT NULL,
  version integer NOT NULL
);

CREATE TABLE members (
  team_id integer REFERENCES teams,
  name text,
  role text NOT NULL,
  PRIMARY KEY (team_id, name)
);
