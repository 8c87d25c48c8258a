import { libraryTwin } from "../../kit.mjs";

export default (lackmus, { Volume }, off) => {
  const { fc } = lackmus;
  const name = fc.string({ unit: fc.constantFrom(..."abcdefghijklmnopqrstuvwxyz"), minLength: 1 });
  const text = fc.string();

  // The model has a file's text by its path, and null for a folder.
  const pathsOf = ({ entries }, isWanted) => Object.keys(entries).filter((path) => isWanted(entries[path]));
  const among = (paths) => fc.constantFrom(...(paths.length > 0 ? paths : ["/none"]));
  const file = (model) => among(pathsOf(model, (content) => content !== null));
  const folder = (model) => among(pathsOf(model, (content) => content === null));
  const place = (model) => ({ parent: among(["", ...pathsOf(model, (content) => content === null)]), name });
  const pathOf = ({ parent, name }) => `${parent}/${name}`;
  const isWithin = (path, top) => path === top || path.startsWith(`${top}/`);
  const isFile = ({ entries }, { path }) => typeof entries[path] === "string";
  const isFree = ({ entries }, given) =>
    (given.parent === "" || entries[given.parent] === null) && !(pathOf(given) in entries);
  const isEmptyFolder = ({ entries }, { path }) =>
    entries[path] === null && !Object.keys(entries).some((each) => each.startsWith(`${path}/`));
  const put = ({ entries }, path, content) => {
    entries[path] = content;
  };
  const remove = ({ entries }, { path }) => void delete entries[path];

  return libraryTwin(lackmus, "memfs", off, {
    model: () => ({ entries: {} }),
    create: () => new Volume(),
    operations: {
      mkdir: {
        args: place,
        when: isFree,
        model: (model, given) => put(model, pathOf(given), null),
        real: (volume, given) => void volume.mkdirSync(pathOf(given)),
      },
      create: {
        args: (model) => ({ ...place(model), text }),
        when: isFree,
        model: (model, given) => put(model, pathOf(given), given.text),
        real: (volume, given) => volume.writeFileSync(pathOf(given), given.text),
      },
      write: {
        args: (model) => ({ path: file(model), text }),
        when: isFile,
        model: (model, { path, text }) => put(model, path, text),
        real: (volume, { path, text }) => volume.writeFileSync(path, text),
      },
      append: {
        args: (model) => ({ path: file(model), text }),
        when: isFile,
        model: (model, { path, text }) => put(model, path, model.entries[path] + text),
        real: (volume, { path, text }) => volume.appendFileSync(path, text),
      },
      truncate: {
        args: (model) => ({ path: file(model), length: fc.nat(1000) }),
        when: isFile,
        model: (model, { path, length }) =>
          put(model, path, model.entries[path].slice(0, length).padEnd(length, "\0")),
        real: (volume, { path, length }) => volume.truncateSync(path, length),
      },
      read: {
        args: (model) => ({ path: file(model) }),
        when: isFile,
        model: ({ entries }, { path }) => entries[path],
        real: (volume, { path }) => volume.readFileSync(path, "utf8"),
      },
      unlink: {
        args: (model) => ({ path: file(model) }),
        when: isFile,
        model: remove,
        real: (volume, { path }) => volume.unlinkSync(path),
      },
      rmdir: {
        args: (model) => ({ path: folder(model) }),
        when: isEmptyFolder,
        model: remove,
        real: (volume, { path }) => volume.rmdirSync(path),
      },
      rename: {
        args: (model) => ({ path: among(Object.keys(model.entries)), ...place(model) }),
        when: (model, given) =>
          given.path in model.entries && isFree(model, given) && !isWithin(given.parent, given.path),
        model(model, given) {
          const moved = (path) =>
            isWithin(path, given.path) ? pathOf(given) + path.slice(given.path.length) : path;
          model.entries = Object.fromEntries(
            Object.entries(model.entries).map(([path, content]) => [moved(path), content]),
          );
        },
        real: (volume, given) => volume.renameSync(given.path, pathOf(given)),
      },
    },
    observers: {
      // `toJSON` has the files, and the folders that are empty.
      json: {
        model: (model) =>
          Object.fromEntries(
            Object.entries(model.entries).filter(
              ([path]) => isFile(model, { path }) || isEmptyFolder(model, { path }),
            ),
          ),
        real: (volume) => volume.toJSON(),
      },
    },
  });
};
