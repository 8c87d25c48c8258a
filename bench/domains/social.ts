// A small social network. Its twin gets answers as from HTTP, and observes each user and each post.

import { fc, pool, ref, twin } from "lackmus";
import { type AnyTwin, type Domain, onDisk, pause, request, step, times, together } from "../domain.ts";

const FEED_SIZE = 20;

interface Reply {
  status: number;
  body?: unknown;
}

interface UserRow {
  handle: string;
  follows: Set<string>;
}

interface PostRow {
  id: string;
  serial: number;
  author: string;
  text: string;
  likedBy: Set<string>;
  likes: number;
}

interface Tables {
  users: Map<string, UserRow>;
  posts: Map<string, PostRow>;
  blocks: [blocker: string, blocked: string][];
  serials: { user: number; post: number };
}

class Network {
  readonly #tables: Tables;
  readonly #fault: string | undefined;
  // Two indexes, built from the tables at each start.
  readonly #handles = new Map<string, string>();
  readonly #blocks = new Set<string>();

  constructor(tables: Tables, fault: string | undefined) {
    this.#tables = tables;
    this.#fault = fault;
    for (const [id, { handle }] of tables.users) this.#handles.set(handle, id);
    for (const [blocker, blocked] of tables.blocks) {
      // Loads each block with its two columns swapped.
      this.#blocks.add(fault === "blocksLoadReversed" ? `${blocked}/${blocker}` : `${blocker}/${blocked}`);
    }
  }

  signUp(handle: string): Promise<Reply> {
    return request(() => {
      if (this.#handles.has(handle)) return { status: 409 };
      const id = `user_${++this.#tables.serials.user}`;
      this.#tables.users.set(id, { handle, follows: new Set() });
      this.#handles.set(handle, id);
      return { status: 201, body: { id } };
    });
  }

  rename(id: string, handle: string): Promise<Reply> {
    return this.#as(id, (user) => {
      if ((this.#handles.get(handle) ?? id) !== id) return { status: 409 };
      this.#handles.set(handle, id);
      // Frees the old handle even if it is also the new one.
      if (user.handle !== handle || this.#fault === "renameFreesHandle") this.#handles.delete(user.handle);
      user.handle = handle;
      return { status: 204 };
    });
  }

  leave(id: string): Promise<Reply> {
    return this.#as(id, ({ handle }) => {
      const { users, posts } = this.#tables;
      users.delete(id);
      this.#handles.delete(handle);
      for (const other of users.values()) other.follows.delete(id);
      for (const post of posts.values()) {
        if (post.author === id) posts.delete(post.id);
        // The posts of others still count the likes of a user who left.
        else if (post.likedBy.delete(id) && this.#fault !== "likesOutliveUser") post.likes--;
      }
      return { status: 204 };
    });
  }

  follow(id: string, target: string): Promise<Reply> {
    return this.#as(id, ({ follows }) => {
      if (!this.#tables.users.has(target)) return { status: 404 };
      // Nothing keeps users from following themselves.
      if (target === id && this.#fault !== "followsSelf") return { status: 400 };
      if (this.#blocks.has(`${target}/${id}`)) return { status: 403 };
      follows.add(target);
      return { status: 204 };
    });
  }

  block(id: string, target: string): Promise<Reply> {
    return this.#as(id, () => {
      const blocked = this.#tables.users.get(target);
      if (!blocked) return { status: 404 };
      if (target === id) return { status: 400 };
      blocked.follows.delete(id);
      this.#tables.blocks.push([id, target]);
      this.#blocks.add(`${id}/${target}`);
      return { status: 204 };
    });
  }

  publish(author: string, text: string): Promise<Reply> {
    return this.#as(author, () => {
      const serial = ++this.#tables.serials.post;
      const id = `post_${serial}`;
      this.#tables.posts.set(id, { id, serial, author, text, likedBy: new Set(), likes: 0 });
      return { status: 201, body: { id } };
    });
  }

  like(id: string, postId: string): Promise<Reply> {
    return this.#as(id, async () => {
      const post = this.#tables.posts.get(postId);
      if (!post) return { status: 404 };
      if (post.likedBy.has(id)) return { status: 409 };
      post.likedBy.add(id);
      const { likes } = post;
      // Reads the counter and writes it back in two round trips.
      if (this.#fault === "lostLike") await pause();
      post.likes = likes + 1;
      return { status: 204 };
    });
  }

  feed(id: string): Promise<Reply> {
    return this.#as(id, ({ follows }) => {
      const posts = [...this.#tables.posts.values()].filter(
        ({ author }) => author === id || follows.has(author),
      );
      // Sorts by the id as text, which puts the tenth post before the ninth.
      if (this.#fault === "sortsIdsAsText") posts.sort((a, b) => (a.id < b.id ? 1 : -1));
      else posts.sort((a, b) => b.serial - a.serial);
      return { status: 200, body: posts.slice(0, FEED_SIZE).map((post) => post.id) };
    });
  }

  profile(id: string): Promise<Reply> {
    return this.#as(id, ({ handle, follows }) => ({
      status: 200,
      body: { handle, following: follows.size },
    }));
  }

  post(id: string): Promise<Reply> {
    return request(() => {
      const post = this.#tables.posts.get(id);
      return post ? { status: 200, body: { text: post.text, likes: post.likes } } : { status: 404 };
    });
  }

  #as(id: string, handler: (user: UserRow) => Reply | Promise<Reply>): Promise<Reply> {
    return request(() => {
      const user = this.#tables.users.get(id);
      return user ? handler(user) : { status: 404 };
    });
  }
}

interface Model {
  users: Map<string, { handle: string; follows: Set<string>; blocks: Set<string> }>;
  /** Oldest first. */
  posts: Map<string, { author: string; text: string; fans: Set<string> }>;
}

const user = ref("user", { unknown: "user_0" });
const post = ref("post", { unknown: "post_0" });
const handle = pool(fc.string({ minLength: 1, maxLength: 15 }));

function socialTwin(fault?: string): AnyTwin {
  return twin("social", {
    model: (): Model => ({ users: new Map(), posts: new Map() }),
    system: onDisk(
      (): Tables => ({ users: new Map(), posts: new Map(), blocks: [], serials: { user: 0, post: 0 } }),
      (tables) => new Network(tables, fault),
    ),
  })
    .operation("signUp", {
      args: { handle },
      model: ({ users }, { handle }, { fresh }) => {
        if ([...users.values()].some((other) => other.handle === handle)) return { status: 409 };
        const id = fresh("user");
        users.set(id, { handle, follows: new Set(), blocks: new Set() });
        return { status: 201, body: { id } };
      },
      real: ({ service }, { handle }) => service.signUp(handle),
    })
    .operation("rename", {
      args: { user, handle },
      model: ({ users }, { user, handle }) => {
        const me = users.get(user);
        if (!me) return { status: 404 };
        if ([...users.values()].some((other) => other !== me && other.handle === handle))
          return { status: 409 };
        me.handle = handle;
        return { status: 204 };
      },
      real: ({ service }, { user, handle }) => service.rename(user, handle),
    })
    .operation("leave", {
      args: { user },
      model: ({ users, posts }, { user }, { retire }) => {
        if (!users.delete(user)) return { status: 404 };
        retire(user);
        for (const { follows } of users.values()) follows.delete(user);
        for (const [id, { author, fans }] of posts) {
          fans.delete(user);
          if (author === user) posts.delete(id);
        }
        return { status: 204 };
      },
      real: ({ service }, { user }) => service.leave(user),
    })
    .operation("follow", {
      args: { user, target: user },
      model: ({ users }, { user, target }) => {
        const [me, other] = [users.get(user), users.get(target)];
        if (!me || !other) return { status: 404 };
        if (me === other) return { status: 400 };
        if (other.blocks.has(user)) return { status: 403 };
        me.follows.add(target);
        return { status: 204 };
      },
      real: ({ service }, { user, target }) => service.follow(user, target),
    })
    .operation("block", {
      args: { user, target: user },
      model: ({ users }, { user, target }) => {
        const [me, other] = [users.get(user), users.get(target)];
        if (!me || !other) return { status: 404 };
        if (me === other) return { status: 400 };
        me.blocks.add(target);
        other.follows.delete(user);
        return { status: 204 };
      },
      real: ({ service }, { user, target }) => service.block(user, target),
    })
    .operation("publish", {
      args: { user, text: fc.string({ maxLength: 280 }) },
      model: ({ users, posts }, { user, text }, { fresh }) => {
        if (!users.has(user)) return { status: 404 };
        const id = fresh("post");
        posts.set(id, { author: user, text, fans: new Set() });
        return { status: 201, body: { id } };
      },
      real: ({ service }, { user, text }) => service.publish(user, text),
    })
    .operation("like", {
      args: { user, post },
      model: ({ users, posts }, { user, post }) => {
        const fans = posts.get(post)?.fans;
        if (!users.has(user) || !fans) return { status: 404 };
        if (fans.has(user)) return { status: 409 };
        fans.add(user);
        return { status: 204 };
      },
      real: ({ service }, { user, post }) => service.like(user, post),
    })
    .operation("feed", {
      args: { user },
      model: ({ users, posts }, { user }) => {
        const me = users.get(user);
        if (!me) return { status: 404 };
        const visible = [...posts].filter(([, { author }]) => [user, ...me.follows].includes(author));
        const ids = visible.map(([id]) => id);
        return { status: 200, body: ids.slice(-FEED_SIZE).reverse() };
      },
      real: ({ service }, { user }) => service.feed(user),
    })
    .observe("profile", {
      each: "user",
      model: ({ users }, id) => ({
        status: 200,
        body: { handle: users.get(id)?.handle, following: users.get(id)?.follows.size },
      }),
      real: ({ service }, id) => service.profile(id),
    })
    .observe("post", {
      each: "post",
      model: ({ posts }, id) => {
        const found = posts.get(id);
        return found ? { status: 200, body: { text: found.text, likes: found.fans.size } } : { status: 404 };
      },
      real: ({ service }, id) => service.post(id),
    })
    .onRestart(() => {
      // Everything is stored, so nothing may be lost.
    });
}

const [ada, bob] = ["<user#1>", "<user#2>"];
const signUpAda = step("signUp", { handle: "a" });
const signUpBob = step("signUp", { handle: "b" });
const publish = step("publish", { user: ada, text: "" });
const bobLikes = step("like", { user: bob, post: "<post#1>" });

export default {
  name: "social",
  twin: socialTwin,
  faults: {
    followsSelf: {
      class: "same entity twice",
      shortest: [signUpAda, step("follow", { user: ada, target: ada })],
    },
    renameFreesHandle: {
      class: "repeated value",
      shortest: [signUpAda, step("rename", { user: ada, handle: "a" }), signUpAda],
    },
    likesOutliveUser: {
      class: "cross-entity",
      shortest: [signUpAda, signUpBob, publish, bobLikes, step("leave", { user: bob })],
    },
    lostLike: {
      class: "race",
      concurrency: 2,
      shortest: [
        signUpAda,
        signUpBob,
        publish,
        ...together(step("like", { user: ada, post: "<post#1>" }), bobLikes),
      ],
    },
    blocksLoadReversed: {
      class: "restart",
      shortest: [
        signUpAda,
        signUpBob,
        step("block", { user: ada, target: bob }),
        step("restart"),
        step("follow", { user: bob, target: ada }),
      ],
    },
    sortsIdsAsText: {
      class: "size threshold",
      shortest: [signUpAda, ...times(10, () => publish), step("feed", { user: ada })],
    },
  },
} satisfies Domain;
