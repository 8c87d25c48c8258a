import { anything, fc, httpService, postgres, ref, twin } from "lackmus";

interface Team {
  seats: number;
  tags: string[];
  members: Record<string, "admin" | "member">;
}

const refused = (status: number) => ({ status, body: { error: anything() } });
const team = ref("team", { unknown: 0 });
const name = fc.constantFrom("ada", "grace", "edsger", "barbara");

const freeSeats = ({ seats, members }: Team): number => seats - Object.keys(members).length;
const hasRoomFor = (team: Team, name: string): boolean => !team.members[name] && freeSeats(team) > 0;
const hasAdminBesides = ({ members }: Team, name: string): boolean =>
  Object.entries(members).some(([other, role]) => role === "admin" && other !== name);

export default twin("teams", {
  model: () => ({ teams: new Map<unknown, Team>() }),
  system: httpService({
    command: "/usr/bin/python3 -B server.py",
    env: { PYTHONPATH: "../support" },
    database: postgres({ migrations: "schema.sql" }),
    instances: 2,
    reset: (api) => api.delete("/cache"),
  }),
})
  .operation("create", {
    args: { founder: name, seats: fc.integer({ min: 0, max: 50 }) },
    model: ({ teams }, { founder, seats }, { fresh }) => {
      if (seats < 1) return refused(400);
      const id = fresh("team");
      teams.set(id, { seats, tags: [], members: { [founder]: "admin" } });
      return { status: 201, body: { id } };
    },
    real: (api, body) => api.post("/teams", body),
  })
  .operation("tag", {
    args: { team, tag: fc.stringMatching(/^[a-z]{1,8}$/) },
    model: ({ teams }, { team, tag }) => {
      const found = teams.get(team);
      if (!found) return refused(404);
      found.tags = [...new Set([...found.tags, tag])].sort();
      return { status: 200, body: found };
    },
    real: (api, { team, tag }) => api.post(`/teams/${team}/tags`, { tag }),
  })
  .operation("join", {
    args: { team, name },
    model: ({ teams }, { team, name }) => {
      const found = teams.get(team);
      if (!found) return refused(404);
      if (!hasRoomFor(found, name)) return refused(409);
      found.members[name] = "member";
      return { status: 201, body: {} };
    },
    real: (api, { team, name }) => api.post(`/teams/${team}/members`, { name }),
  })
  .operation("setRole", {
    args: { team, name, role: fc.constantFrom("admin", "member") },
    model: ({ teams }, { team, name, role }) => {
      const found = teams.get(team);
      if (!found?.members[name]) return refused(404);
      if (role !== "admin" && !hasAdminBesides(found, name)) return refused(409);
      found.members[name] = role;
      return { status: 200, body: {} };
    },
    real: (api, { team, name, role }) => api.put(`/teams/${team}/members/${name}`, { role }),
  })
  .operation("move", {
    args: { source: team, target: team, name },
    model: ({ teams }, { source, target, name }) => {
      if (source === target) return refused(400);
      const [from, to] = [teams.get(source), teams.get(target)];
      if (!from?.members[name] || !to) return refused(404);
      if (!hasAdminBesides(from, name) || !hasRoomFor(to, name)) return refused(409);
      delete from.members[name];
      to.members[name] = "member";
      return { status: 200, body: {} };
    },
    real: (api, body) => api.post("/moves", body),
  })
  .operation("badge", {
    args: { team },
    model: ({ teams }, { team }) => {
      const found = teams.get(team);
      return found ? { status: 200, body: { free: freeSeats(found) } } : refused(404);
    },
    real: (api, { team }) => api.get(`/teams/${team}/badge`),
  })
  .observe("page", {
    each: "team",
    model: ({ teams }, id) => teams.get(id),
    real: async (api, id) => (await api.get(`/teams/${id}`)).body,
  });
