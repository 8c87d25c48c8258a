// Tells a function that was never written, in any language. A test that expects just what a stub does would notice
// sabotage of it. A wrong guess here only refuses a test.

import { childrenOf, field, isType, THROWS } from "../nodes.js";
import type { Node } from "../parse.js";

/** Without its white space. */
const PLACEHOLDER =
  /^(Promise\.resolve\()?(undefined|void0|nil|None|NotImplemented|(null|default)!?|[Tt]rue|[Ff]alse|0(\.0)?[LlmMdf]?|b?""|b?''|``|\[\]|\{\}|(list|dict|set|tuple|)\(\)|(List|Set|Map)\.of\(\)|Optional\.empty\(\)|)\)?$/;
/** These only quiet a linter. */
const IDLE = /^(pass|\.\.\.|(void |del |_ = )[\w, ]+);?$/;
/** A message, or an error that is returned, which says that the code is not there. */
const NOT_IMPLEMENTED =
  /^(console\.\w+|print|fmt\.\w+|System\.\w+\.\w+|Console\.\w+|return .*(errors\.New|Errorf))\(["'`]([Nn]ot.?(yet.?)?implemented|[Uu]nimplemented|TODO\b|todo["'`:])[^\n]*$/;
const VARIABLES = ["identifier", "shorthand_property_identifier", "this", "super", "base"];
/** A caller passes these whether or not they are needed, as to the handler of `/health`. */
const MAY_BE_UNUSED = /^(_.*|self|cls|req|request|res|reply|event|c|ctx|context|args|kwargs)$/;

/** `statements` are its body, or the expression that stands for one. */
export function isStub(parameters: string[], statements: Node[]): boolean {
  const [only, ...more] = statements.filter(({ text }) => !IDLE.test(text) && !NOT_IMPLEMENTED.test(text));
  if (!only || more.length > 0) return !only;
  if (isType(only, ...THROWS) || field(only.firstNamedChild, "function")?.text === "panic")
    return (
      /NotImplemented/.test(only.text) ||
      !only.descendantsOfType(VARIABLES).some(({ text }) => text === "this" || parameters.includes(text))
    );
  const results = (isType(only, "return_statement") ? childrenOf(only) : [only]).flatMap((result) =>
    isType(result, "expression_list") ? childrenOf(result) : [result],
  );
  const ignoresInput = parameters.some((name) => !MAY_BE_UNUSED.test(name));
  return results.every(
    (result) => PLACEHOLDER.test(result.text.replace(/\s/g, "")) || (ignoresInput && isLiteral(result)),
  );
}

function isLiteral(expression: Node): boolean {
  const isKey = ({ parent }: Node): boolean =>
    isType(parent?.parent, "keyed_element") && parent?.parent?.firstChild?.id === parent?.id;
  return expression.descendantsOfType(VARIABLES).every(isKey);
}
