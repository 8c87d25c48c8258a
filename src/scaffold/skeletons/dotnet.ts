// Skeletons for xUnit, in C# and F#. The marker is in the display name, since not every TRX holds the traits.

import { basename, dirname, relative } from "node:path";
import { literal } from "../../source/quoting.js";
import { filesAbove, textOrEmpty } from "../nearby.js";
import type { Skeleton, Writer } from "./language.js";
import { classNameFor, fileStemOf, testNames } from "./names.js";

/** A class or namespace of such a name would hide what the skeleton uses. */
const IN_USE = /^(System|Xunit|Assert|(Fact|Trait)(Attribute)?|NotImplementedException)$/;

export const writeXunit: Writer = (skeletons, path) => {
  const [project] = filesAbove(dirname(path), /\.[cf]sproj$/i);
  const outer = project
    ? [...fileStemOf(project).split("."), ...relative(dirname(project), dirname(path)).split("/")]
    : [];
  const namespace = outer.filter(Boolean).map(typeNameOf).join(".") || "Specs";
  const isFSharp = /\.fs$/i.test(path);
  const code = (isFSharp ? inFSharp : inCSharp)(skeletons, namespace, typeNameOf(fileStemOf(path)));
  return { code, notes: notesOn(project, path, isFSharp) };
};

function typeNameOf(text: string): string {
  const name = classNameFor(text);
  return IN_USE.test(name) ? `${name}Specs` : name;
}

function inCSharp(skeletons: Skeleton[], namespace: string, name: string): string {
  const nameOf = testNames();
  const tests = skeletons.map(
    ({ id, label, failure }) => `        [Fact(DisplayName = ${literal(label)})]
        [Trait("spot", ${literal(id)})]
        public void ${nameOf(id)}()
        {
            throw new NotImplementedException(${literal(failure)});
        }
`,
  );
  return `using System;
using Xunit;

namespace ${namespace}
{
    public class ${name}
    {
${tests.join("\n")}    }
}
`;
}

function inFSharp(skeletons: Skeleton[], namespace: string, name: string): string {
  const nameOf = testNames();
  const tests = skeletons.map(
    ({ id, label, failure }) => `[<Fact(DisplayName = ${literal(label)})>]
[<Trait("spot", ${literal(id)})>]
let ${nameOf(id)} () : unit =
    failwith ${literal(failure)}
`,
  );
  return [`module ${namespace}.${name}\n`, "open Xunit\n", ...tests].join("\n");
}

function notesOn(project: string | undefined, path: string, isFSharp: boolean): string[] {
  if (project === undefined) return ["The file lies in no .NET project. Move it into one that has xUnit."];
  const settings = [project, ...filesAbove(dirname(project), /^Directory\.Build\.(props|targets)$/i)];
  const include = relative(dirname(project), path).replace(
    /[%*?@$;'&<>"]/g,
    (sign) => `%${sign.charCodeAt(0).toString(16)}`,
  );
  return [
    ...(settings.some((file) => /xunit/i.test(textOrEmpty(file)))
      ? []
      : [`The skeletons are for xUnit, which ${basename(project)} does not seem to use.`]),
    ...(isFSharp
      ? [`Add <Compile Include="${include}" /> to ${basename(project)}, above any Program.fs.`]
      : []),
  ];
}
