// A rugby table kept as running totals: 4 points for a win, 2 for a draw, 1 for losing by 7 or fewer.

import { fc, ref, twin } from "lackmus";
import {
  domain,
  type Fault,
  inMemory,
  pause,
  type Reply,
  request,
  step,
  times,
  together,
} from "../domain.ts";

interface Result {
  home: string;
  away: string;
  homeScore: number;
  awayScore: number;
}

const teams = times(2, () => step("enter"));
const game = (homeScore = 0): Result => ({ home: "<team#1>", away: "<team#2>", homeScore, awayScore: 0 });
const report = (...results: Result[]) => step("report", { results });
const annul = step("annul", { match: "<match#1>" });

const faults = {
  // Losing by exactly seven earns no bonus.
  bonusExcludesSeven: { class: "boundary", shortest: [...teams, report(game(7))] },
  // A report reads all totals first, so a team's second match overwrites its first.
  staleTotalsInReport: { class: "same entity twice", shortest: [...teams, report(game(), game())] },
  // Withdrawing a team annuls only its home matches, so its hosts keep their points.
  hostsKeepPoints: {
    class: "cross-entity",
    shortest: [...teams, report(game()), step("withdraw", { team: "<team#2>" })],
  },
  // A correction moves the totals but not the stored score, which is later taken back again.
  correctionNotStored: {
    class: "deep state",
    shortest: [
      ...teams,
      report(game()),
      step("correct", { match: "<match#1>", homeScore: 1, awayScore: 0 }),
      annul,
    ],
  },
  // The list of recent matches is trimmed on write, so annulling one of six leaves four.
  recentTrimmedOnWrite: {
    class: "size threshold",
    shortest: [...teams, report(...times(6, () => game())), step("annul", { match: "<match#6>" })],
  },
  // An audit entry is awaited between finding a match and annulling it.
  annulledTwice: {
    class: "race",
    concurrency: 2,
    shortest: [...teams, report(game()), ...together(annul, annul)],
  },
} satisfies Record<string, Fault>;

type Name = keyof typeof faults;
type Done = Reply<{ ok: true }>;

interface Totals {
  played: number;
  points: number;
  difference: number;
}

class League {
  readonly #fault?: Name;
  readonly #totals = new Map<string, Totals>();
  readonly #fixtures = new Map<string, string[]>();
  readonly #matches = new Map<string, Result>();
  #serial = 0;

  constructor(fault?: Name) {
    this.#fault = fault;
  }

  enter(): { id: string } {
    const id = `team-${++this.#serial}`;
    this.#totals.set(id, { played: 0, points: 0, difference: 0 });
    this.#fixtures.set(id, []);
    return { id };
  }

  report(results: Result[]): Reply<{ ids: string[] }> {
    for (const { home, away } of results) {
      if (!this.#totals.has(home) || !this.#totals.has(away)) return { refused: "no such team" };
      if (home === away) return { refused: "same team" };
    }
    const source = this.#fault === "staleTotalsInReport" ? new Map(this.#totals) : this.#totals;
    const ids = results.map((result) => {
      const id = `match-${++this.#serial}`;
      this.#matches.set(id, { ...result });
      this.#book(result, 1, source);
      for (const team of [result.home, result.away]) {
        const list = this.#fixtures.get(team) ?? [];
        if (list.unshift(id) > 5 && this.#fault === "recentTrimmedOnWrite") list.pop();
      }
      return id;
    });
    return { ids };
  }

  correct(id: string, homeScore: number, awayScore: number): Done {
    const match = this.#matches.get(id);
    if (!match) return { refused: "no such match" };
    const corrected = { ...match, homeScore, awayScore };
    this.#book(match, -1);
    this.#book(corrected, 1);
    if (this.#fault !== "correctionNotStored") this.#matches.set(id, corrected);
    return { ok: true };
  }

  async annul(id: string): Promise<Done> {
    const match = this.#matches.get(id);
    if (!match) return { refused: "no such match" };
    if (this.#fault === "annulledTwice") await pause();
    this.#strike(id, match);
    return { ok: true };
  }

  withdraw(team: string): Done {
    if (!this.#totals.delete(team)) return { refused: "no such team" };
    this.#fixtures.delete(team);
    for (const [id, match] of this.#matches) {
      if (match.home === team || (match.away === team && this.#fault !== "hostsKeepPoints"))
        this.#strike(id, match);
    }
    return { ok: true };
  }

  standing(team: string): (Totals & { recent: string[] }) | undefined {
    const totals = this.#totals.get(team);
    return totals && { ...totals, recent: this.#fixtures.get(team)?.slice(0, 5) ?? [] };
  }

  #strike(id: string, match: Result): void {
    this.#matches.delete(id);
    this.#book(match, -1);
    for (const team of [match.home, match.away]) {
      const list = this.#fixtures.get(team) ?? [];
      if (list.includes(id)) list.splice(list.indexOf(id), 1);
    }
  }

  #book(match: Result, sign: 1 | -1, source = this.#totals): void {
    const lead = match.homeScore - match.awayScore;
    for (const team of [match.home, match.away]) {
      const was = source.get(team);
      if (!was) continue;
      const margin = team === match.home ? lead : -lead;
      const isClose = this.#fault === "bonusExcludesSeven" ? margin > -7 : margin >= -7;
      const earned = margin < 0 ? Number(isClose) : 2 + 2 * Math.sign(margin);
      this.#totals.set(team, {
        played: was.played + sign,
        points: was.points + sign * earned,
        difference: was.difference + sign * margin,
      });
    }
  }
}

interface Model {
  teams: string[];
  matches: (Result & { id: string })[];
}

const total = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);

function pointsFor(margin: number): number {
  if (margin > 0) return 4;
  if (margin === 0) return 2;
  return margin >= -7 ? 1 : 0;
}

const team = ref("team", { unknown: "team-0" });
const match = ref("match", { unknown: "match-0" });
const score = fc.integer({ min: 0, max: 150 });
const result = fc.record({ home: team, away: team, homeScore: score, awayScore: score });

export default domain("league", faults, (fault) =>
  twin("league", {
    model: (): Model => ({ teams: [], matches: [] }),
    system: inMemory(() => new League(fault)),
  })
    .operation("enter", {
      model: ({ teams }, _args, { fresh }) => {
        const id = fresh("team");
        teams.push(id);
        return { id };
      },
      real: ({ service }) => request(() => service.enter()),
    })
    .operation("report", {
      args: { results: fc.array(result, { minLength: 1, maxLength: 6 }) },
      model: ({ teams, matches }, { results }, { fresh }) => {
        for (const { home, away } of results) {
          if (!teams.includes(home) || !teams.includes(away)) return { refused: "no such team" };
          if (home === away) return { refused: "same team" };
        }
        const added = results.map((each) => ({ ...each, id: fresh("match") }));
        matches.push(...added);
        return { ids: added.map(({ id }) => id) };
      },
      real: ({ service }, { results }) => request(() => service.report(results)),
    })
    .operation("correct", {
      args: { match, homeScore: score, awayScore: score },
      model: ({ matches }, { match, homeScore, awayScore }) => {
        const found = matches.find(({ id }) => id === match);
        if (!found) return { refused: "no such match" };
        Object.assign(found, { homeScore, awayScore });
        return { ok: true };
      },
      real: ({ service }, { match, homeScore, awayScore }) =>
        request(() => service.correct(match, homeScore, awayScore)),
    })
    .operation("annul", {
      args: { match },
      model: (model, { match }) => {
        if (!model.matches.some(({ id }) => id === match)) return { refused: "no such match" };
        model.matches = model.matches.filter(({ id }) => id !== match);
        return { ok: true };
      },
      real: ({ service }, { match }) => request(() => service.annul(match)),
    })
    .operation("withdraw", {
      args: { team },
      model: (model, { team }) => {
        if (!model.teams.includes(team)) return { refused: "no such team" };
        model.teams = model.teams.filter((each) => each !== team);
        model.matches = model.matches.filter(({ home, away }) => home !== team && away !== team);
        return { ok: true };
      },
      real: ({ service }, { team }) => request(() => service.withdraw(team)),
    })
    .observe("standing", {
      each: "team",
      model: ({ teams, matches }, team) => {
        if (!teams.includes(team)) return undefined;
        const own = matches.filter(({ home, away }) => home === team || away === team);
        const margins = own.map((each) => (each.homeScore - each.awayScore) * (each.home === team ? 1 : -1));
        return {
          played: own.length,
          points: total(margins.map(pointsFor)),
          difference: total(margins),
          recent: own
            .slice(-5)
            .map(({ id }) => id)
            .reverse(),
        };
      },
      real: ({ service }, team) => service.standing(team),
    }),
);
