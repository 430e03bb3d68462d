// The replacement template of re.sub.
import { CONTROL_ESCAPES } from "../../regex/scanner.ts";
import { PatternError, type RegexTree } from "../../regex/tree.ts";
import { createPyError, INDEX_ERROR, Unsupported } from "../../runtime/exceptions.ts";
import { consumeSteps } from "../../runtime/limits.ts";
import { countCodePoints } from "../../runtime/scalars.ts";
import { toReError } from "./errors.ts";

const TOKEN_PATTERN = /\\(?:g<(?<name>\w+)>|(?<octal>0[0-7]{0,2}|[0-7]{3})|(?<number>\d\d?)|(?<letter>.?))|[^\\]+/gs;

/** Parses `template` into literal strings and group numbers. */
export function parseTemplate(template: string, { groupCount, groupNames }: RegexTree): (string | number)[] {
  if (!template.includes("\\")) return [template];
  consumeSteps(template.length);
  return Array.from(template.matchAll(TOKEN_PATTERN), ({ 0: token, groups = {}, index }) => {
    const createError = (message: string, offset: number): unknown =>
      toReError(new PatternError(message, countCodePoints(template.slice(0, index)) + offset), template);
    const { name, octal, number = name, letter } = groups;
    if (letter === "g" || (octal && Number.parseInt(octal, 8) > 0xff) || /^\d+\D/.test(name))
      throw new Unsupported(`${token} in a replacement`);
    if (octal) return String.fromCharCode(Number.parseInt(octal, 8));
    if (number !== undefined) {
      const group = /^\d/.test(number) ? Number(number) : groupNames.get(number);
      if (group === undefined) throw createPyError(INDEX_ERROR, `unknown group name '${name}'`);
      if (group > groupCount) throw createError(`invalid group reference ${group}`, name ? 3 : 1);
      return group;
    }
    if (letter === undefined) return token;
    if (letter === "") throw createError("bad escape (end of pattern)", 0);
    if (letter in CONTROL_ESCAPES) return String.fromCharCode(CONTROL_ESCAPES[letter]);
    if (/[a-z]/i.test(letter)) throw createError(`bad escape ${token}`, 0);
    return letter === "\\" ? letter : token;
  });
}
