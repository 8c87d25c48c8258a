import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openRecording } from "../../src/parity/recording/reader.js";
import { listenOnLoopback } from "../../src/systems/ports.js";
import { exchange, opened, recordingText, replayOn, serve } from "../support/parity.js";
import { project, tempFolder } from "../support/project.js";
import { RESET, resettable, textOfTraffic, traffic } from "../support/traffic.js";

const SHRINK = { harness: RESET, shrinkTimeMs: 600_000 };
const MASKS = [
  { route: "POST /accounts", path: "$.body.id", as: "id" },
  { route: "POST /posts", path: "$.body.id", as: "id" },
  { route: "POST /comments", path: "$.body.id", as: "id" },
  { path: "$..at", as: "timestamp" },
];
const counting = (from) => () => {
  const last = {};
  return (kind) => {
    last[kind] = (last[kind] ?? from) + 1;
    return last[kind];
  };
};
const IDS = {
  counters: [counting(0), counting(500)],
  random: [() => () => randomUUID(), () => () => randomUUID()],
};

function site(ids, fault, emit) {
  const [nextId, users, things] = [ids(), new Map(), new Map()];
  const all = (kind) => [...things].filter(([key]) => key.startsWith(`${kind}/`)).map(([, thing]) => thing);
  const topUps = new Map();
  let [searches, jar] = [0, 0];
  return (call, body, headers) => {
    const [, method, kind, id, action, query] =
      /^(\w+) \/(\w+)(?:\/([\w-]+))?(?:\/(\w+))?(?:\?\w+=(.*))?$/.exec(call);
    const thing = things.get(`${kind}/${id}`);
    if (kind === "login") {
      const token = `tok-${randomUUID().slice(0, 8)}`;
      users.set(token, body.user);
      return { body: { token } };
    }
    if (kind === "me") {
      const user = users.get(headers.authorization?.slice(7));
      return user && !(fault === "login" && user === "eve") ? { body: { user } } : { status: 401 };
    }
    if (kind === "tax") return { body: { tax: fault === "tax" && body.net === 77 ? 0 : body.net / 10 } };
    if (kind === "search")
      return { body: { hits: fault === "cache" && ++searches > 2 && query === "x" ? 1 : 0 } };
    if (kind === "tip" && !(fault === "tip" && body.coins === 7)) jar += body.coins;
    if (kind === "tip") return { status: 204 };
    if (kind === "jar") return { body: { coins: jar } };
    if (method === "POST" && !id) {
      const made = { id: nextId(kind), ...body, at: new Date().toISOString() };
      things.set(`${kind}/${made.id}`, made);
      return { status: 201, body: made };
    }
    if (!id) return { body: all(kind).filter(({ postId }) => String(postId) === query) };
    if (!thing || (fault === "vanish" && thing.title === "gone" && method === "GET")) return { status: 404 };
    if (action === "top_up") {
      topUps.set(id, (topUps.get(id) ?? 0) + 1);
      if (fault !== "top-up" || topUps.get(id) !== 3) thing.balance += body.amount;
    } else if (action === "publish") {
      const event = { method: "POST", url: "/published", headers: {}, status: 200 };
      if (!emit) return { status: 204, events: [event] };
      if (fault !== "event" || thing.title !== "quiet") return emit().then(() => ({ status: 204 }));
    } else if (method === "PUT") {
      if (fault !== "update" || body.title !== "lost") Object.assign(thing, body);
    } else if (method === "DELETE") {
      things.delete(`${kind}/${id}`);
      for (const comment of fault === "cascade" ? [] : all("comments"))
        if (comment.postId === thing.id) things.delete(`comments/${comment.id}`);
    } else
      return {
        body: fault === "trace" && thing.title === "traced" ? { ...thing, trace: randomUUID() } : thing,
      };
    return { status: 204 };
  };
}

/** Ten exchanges that no fault touches. */
function noise(send, round) {
  const account = send("POST /accounts", { balance: 0 });
  const post = send("POST /posts", { title: `post ${round}` });
  send(`POST /accounts/${account.id}/top_up`, { amount: 10 });
  send(`PUT /posts/${post.id}`, { title: `draft ${round}` });
  send("POST /comments", { postId: post.id, text: "hello" });
  const { token } = send("POST /login", { user: `user${round}` });
  send("GET /me", undefined, { authorization: `Bearer ${token}` });
  send("POST /tax", { net: round });
  send(`GET /accounts/${account.id}`);
  send(`GET /comments?postId=${post.id}`);
}

/** The story's calls are spread through the noise. `needed` has the lines of those that were sent with `need`. */
function amidNoise(story, rounds) {
  const needed = [];
  const script = (plain) => {
    let [line, round] = [1, 0];
    const send = (...call) => {
      line++;
      return plain(...call);
    };
    const spread =
      (isNeeded) =>
      (...call) => {
        for (let more = 0; more < rounds; more++) noise(send, round++);
        if (isNeeded) needed.push(line + 1);
        return send(...call);
      };
    story(spread(true), spread(false));
  };
  return { needed, script };
}

const STORIES = {
  "a third top-up that is lost": [
    "top-up",
    (need, spare) => {
      const { id } = need("POST /accounts", { balance: 0 });
      for (const amount of [10, 20]) need(`POST /accounts/${id}/top_up`, { amount });
      spare(`GET /accounts/${id}`);
      need(`POST /accounts/${id}/top_up`, { amount: 5 });
      need(`GET /accounts/${id}`);
    },
  ],
  "a delete that no longer cascades": [
    "cascade",
    (need, spare) => {
      const post = need("POST /posts", { title: "t" });
      const { id } = need("POST /comments", { postId: post.id });
      spare("POST /comments", { postId: post.id });
      need(`DELETE /posts/${post.id}`);
      need(`GET /comments/${id}`);
    },
  ],
  "an element that should be gone": [
    "cascade",
    (need) => {
      const post = need("POST /posts", { title: "t" });
      need("POST /comments", { postId: post.id });
      need(`DELETE /posts/${post.id}`);
      need(`GET /comments?postId=${post.id}`);
    },
  ],
  "a lost update": [
    "update",
    (need, spare) => {
      const { id } = need("POST /posts", { title: "first" });
      spare(`PUT /posts/${id}`, { title: "second" });
      need(`PUT /posts/${id}`, { title: "third" });
      need(`PUT /posts/${id}`, { title: "lost" });
      need(`GET /posts/${id}`);
    },
  ],
  "a 404 that an unknown id gives too": [
    "vanish",
    (need) => need(`GET /posts/${need("POST /posts", { title: "gone" }).id}`),
  ],
  "a fault behind a login": [
    "login",
    (need) => {
      const { token } = need("POST /login", { user: "eve" });
      need("GET /me", undefined, { authorization: `Bearer ${token}` });
    },
  ],
  "a stateless difference": ["tax", (need) => need("POST /tax", { net: 77 })],
  "a difference that reads cause": [
    "cache",
    (need) => {
      for (const query of "abx") need(`GET /search?q=${query}`);
    },
  ],
  "an added field whose value varies": [
    "trace",
    (need, spare) => {
      const { id } = need("POST /posts", { title: "traced" });
      spare(`PUT /posts/${id}`, { title: "traced" });
      need(`GET /posts/${id}`);
    },
  ],
};

async function shrunkAndChecked({ recording, now, old, ...options }) {
  const shrunkFile = { path: join(tempFolder(), "small.jsonl"), file: "small.jsonl" };
  const result = await replayOn(now, recording, { ...SHRINK, ...options, shrunkFile });
  const { resets } = now;
  const small = openRecording(shrunkFile.path, shrunkFile.file);
  const again = { harness: RESET, ...options };
  expect(result.verdict).toBe("red");
  expect((await replayOn(now, small, again)).found).toEqual(result.found);
  expect(await replayOn(old, small, again)).toMatchObject({ verdict: "green" });
  return { lines: result.differences[0].shrunk.map(({ line }) => line), resets };
}

describe.each(Object.entries(IDS))("with %s for ids", (_, [oldIds, newIds]) => {
  test.each(Object.entries(STORIES))("%s shrinks to its shortest answer", async (_, [fault, story]) => {
    const { needed, script } = amidNoise(story, oldIds === IDS.counters[0] ? 4 : 1);
    const { lines, resets } = await shrunkAndChecked({
      recording: traffic(site(oldIds), script),
      now: await resettable(() => site(newIds, fault)),
      old: await resettable(() => site(oldIds)),
      rules: { masks: MASKS },
    });
    expect(lines).toEqual(needed);
    expect(resets).toBeLessThanOrEqual({ update: 12, cache: 45, trace: 8 }[fault] ?? 2);
  });
});

test("a sum keeps the lost write, though no id points to it", async () => {
  const ids = counting(0);
  const recording = traffic(site(ids), (send) => {
    for (const coins of [2, 7]) {
      const { id } = send("POST /posts", {});
      send("POST /tip", { coins });
      send(`GET /posts/${id}`);
    }
    send("GET /jar");
  });
  const [now, old] = [await resettable(() => site(ids, "tip")), await resettable(() => site(ids))];
  expect((await shrunkAndChecked({ recording, now, old, rules: { masks: MASKS } })).lines).toEqual([3, 6, 8]);
});

test("a count keeps the lost write among those of its route", async () => {
  const make = (lost) => {
    let total = 0;
    return (call, body) => {
      if (call === "GET /report?day=1") return { body: { total } };
      if (call === "POST /sales" && body.amount !== lost) total += body.amount;
      return { status: 204 };
    };
  };
  const recording = traffic(make(), (send) => {
    for (const amount of [1, 2, 4])
      for (const call of ["POST /sales", "POST /visits"]) send(call, { amount });
    send("GET /report?day=1");
  });
  const [now, old] = [await resettable(() => make(2)), await resettable(make)];
  expect((await shrunkAndChecked({ recording, now, old })).lines).toEqual([2, 4, 6, 8]);
});

test("ids that need no mask keep their giver, and the writes that make the count right", async () => {
  const ids = counting(0);
  const recording = traffic(site(ids), (send) => {
    for (const round of [1, 2]) noise(send, round);
    send(`GET /posts/${send("POST /posts", { title: "gone" }).id}`);
  });
  const [now, old] = [await resettable(() => site(ids, "vanish")), await resettable(() => site(ids))];
  const { lines } = await shrunkAndChecked({ recording, now, old, rules: { masks: MASKS.slice(3) } });
  expect(lines).toEqual([3, 13, 22, 23]);
});

test("a missing event shrinks, and its recording keeps the event", async () => {
  const probe = createServer();
  const port = await listenOnLoopback(probe);
  await new Promise((resolve) => probe.close(resolve));
  const emit = () =>
    fetch(`http://127.0.0.1:${port}/published`, { method: "POST", headers: { connection: "close" } });
  const ids = counting(0);
  const { script } = amidNoise((need, spare) => {
    spare(`POST /posts/${spare("POST /posts", { title: "loud" }).id}/publish`);
    need(`POST /posts/${need("POST /posts", { title: "quiet" }).id}/publish`);
  }, 1);
  const { lines } = await shrunkAndChecked({
    recording: traffic(site(ids), script, { webhooks: "http://127.0.0.1:2" }),
    now: await resettable(() => site(ids, "event", emit)),
    old: await resettable(() => site(ids, undefined, emit)),
    rules: { masks: MASKS },
    harness: { ...RESET, webhook: { host: "127.0.0.1", port } },
    // The system sends its event before it answers.
    waitMs: 1,
  });
  expect(lines).toEqual([35, 46]);
});

describe("the verdict stays", () => {
  const recording = () =>
    opened(recordingText([exchange("GET /a"), exchange("GET /b", { body: { x: 1, y: 1 } })]));
  const answer = (call, isWrong = true) =>
    call === "GET /b" ? { body: isWrong ? { x: 2, y: 2 } : { x: 1, y: 1 } } : {};

  test("when the groups of one exchange share a trial", async () => {
    const system = await resettable(() => (call) => answer(call));
    const { differences } = await replayOn(system, recording(), SHRINK);
    expect(differences.map(({ shrunk }) => shrunk)).toEqual(
      Array(2).fill([{ file: "shop.jsonl", line: 3, request: "GET /b" }]),
    );
    expect(system.resets).toBe(2);
  });

  test("when there is no reset, and nothing is sent again", async () => {
    const system = await resettable(() => (call) => answer(call));
    const { verdict, notes } = await replayOn(system, recording(), { shrinkTimeMs: 1000 });
    expect([verdict, system.requests.length]).toEqual(["red", 2]);
    expect(notes).toEqual([expect.stringContaining("--reset")]);
  });

  test("when the difference is flaky", async () => {
    const system = await resettable(() => (call) => answer(call, system.resets === 1));
    const { verdict, notes, differences } = await replayOn(system, recording(), SHRINK);
    expect([verdict, differences[0].shrunk]).toEqual(["red", undefined]);
    expect(notes).toEqual([expect.stringContaining("GET /b (shop.jsonl:3) is flaky")]);
  });

  test("when a later reset fails", async () => {
    const system = await serve(({ method, url }) =>
      system.requests.length > 3 ? { status: 500 } : answer(`${method} ${url}`),
    );
    const result = await replayOn(system, recording(), SHRINK);
    expect(result).toMatchObject({
      verdict: "red",
      problems: [],
      notes: [expect.stringContaining("answered with 500")],
    });
  });

  test("when the time is up", async () => {
    const system = await resettable(() => (call) => answer(call));
    const { verdict, notes } = await replayOn(system, recording(), {
      ...SHRINK,
      shrinkTimeMs: Number.MIN_VALUE,
    });
    expect([verdict, system.resets]).toEqual(["red", 1]);
    expect(notes).toEqual([expect.stringContaining("1 example unfinished")]);
  });
});

test("--shrunk replaces its own output, and no other file", async () => {
  const ids = counting(0);
  const text = textOfTraffic(site(ids), (send) => [5, 77].map((net) => send("POST /tax", { net })));
  const folder = project({
    "shop.jsonl": text,
    "small.jsonl": recordingText([], { shrunkFrom: "earlier.jsonl" }),
  });
  const system = await resettable(() => site(ids, "tax"));
  const flags = ["--target", system.origin, "--reset", "POST /reset", "--shrunk", "small.jsonl"];
  const { code, stdout } = await folder.lackmus("replay", "shop.jsonl", ...flags);
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/1 request from a reset shows it:\s+POST \/tax \(line 3\)/),
  ]);
  expect(folder.read("small.jsonl").split("\n")[1]).toBe(text.split("\n")[2]);

  system.requests.length = 0;
  const shrunkFile = { path: folder.path("shop.jsonl"), file: "shop.jsonl" };
  await expect(replayOn(system, opened(text), { ...SHRINK, shrunkFile })).rejects.toThrow(
    "no shrunk recording",
  );
  expect([readFileSync(shrunkFile.path, "utf8"), system.requests]).toEqual([text, []]);
});
