// Skeletons for JUnit 5. Gradle reports the display name. Maven reports the method, to which the comment is tied.

import { dirname } from "node:path";
import { packageOf } from "../../source/modules.js";
import { asciiLiteral, utf16Literal } from "../../source/quoting.js";
import { filesAbove, filesNamed, textOrEmpty } from "../nearby.js";
import type { Writer } from "./language.js";
import { classNameFor, fileStemOf, testNames } from "./names.js";

const KEYWORD =
  /^(_|abstract|assert|boolean|break|byte|case|catch|char|class|const|continue|default|do|double|else|enum|extends|false|final|finally|float|for|goto|if|implements|import|instanceof|int|interface|long|native|new|null|package|private|protected|public|return|short|static|strictfp|super|switch|synchronized|this|throw|throws|transient|true|try|void|volatile|while)$/;
const BUILD_FILE = /^(pom\.xml|build\.gradle(\.kts)?|gradle\.properties)$/;

export const writeJunit: Writer = (skeletons, path) => {
  const builds = filesAbove(dirname(path), BUILD_FILE).map(textOrEmpty).join("\n");
  // Before Java 18, the compiler reads source in the machine's encoding unless the build names one.
  const isUtf8 = /(sourceEncoding>|<encoding>|encoding ?= ?["']?)UTF-8/i.test(builds);
  const literal = isUtf8 ? utf16Literal : asciiLiteral;
  const [name, nameOf] = [classNameOf(path), testNames()];
  const tests = skeletons.map(
    ({ id, marker, label, failure }) => `    // ${marker}
    @Test
    @DisplayName(${literal(label)})
    void ${nameOf(id)}() {
        fail(${literal(failure)});
    }
`,
  );
  const inPackage = packageAt(dirname(path));
  const code = `${inPackage && `package ${inPackage};\n\n`}import static org.junit.jupiter.api.Assertions.fail;

import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

class ${name} {
${tests.join("\n")}}
`;
  const notes = [
    !/^Test|Tests?$|TestCase$/.test(name) &&
      "By default, Maven runs only classes named Test*, *Test, *Tests or *TestCase.",
    !isUtf8 &&
      /[^\n -~]/.test(code) &&
      "The file is not ASCII alone. Before Java 18, set the build's source encoding to UTF-8.",
    /<artifactId>junit<|junit:junit:|testng/.test(builds) &&
      !/jupiter/i.test(builds) &&
      "The skeletons are for JUnit 5, which the build does not seem to use.",
  ];
  return { code, notes: notes.filter((note) => note !== false) };
};

/** A class that is not public may differ from its file's name, where that is no legal one. */
function classNameOf(path: string): string {
  const name = classNameFor(fileStemOf(path));
  return ["Test", "DisplayName"].includes(name) ? `${name}SpecTest` : name;
}

/** That of its neighbours, or else the folders beneath the source root. */
function packageAt(folder: string): string {
  for (const file of filesNamed(folder, /\.java$/)) {
    const declared = packageOf(file, textOrEmpty(file));
    if (declared) return declared;
  }
  const folders = /^.*\/src\/[^/]+\/java\/(.+)$/s.exec(folder)?.[1]?.split(/[/.]/) ?? [];
  return folders
    .map((name) => name.replace(/\W/g, "_").replace(/^(?=\d|$)/, "_"))
    .map((name) => (KEYWORD.test(name) ? `${name}_` : name))
    .join(".");
}
