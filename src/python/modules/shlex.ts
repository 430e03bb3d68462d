// shlex, in its POSIX mode.
import { isTrue } from "../runtime/comparison.ts";
import { createValueError, Unsupported } from "../runtime/exceptions.ts";
import { toList } from "../runtime/iteration.ts";
import { consumeSteps, consumeStepsForLength } from "../runtime/limits.ts";
import { PyModule } from "../runtime/natives.ts";
import { unwrapPrimitive } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";

function requireString(value: Value): string {
  const text = unwrapPrimitive(value);
  if (typeof text !== "string") throw new Unsupported("shlex on a non-str value");
  consumeSteps(text.length);
  return text;
}

function splitWords(value: Value, comments: Value = false, posix: Value = true): string[] {
  if (isTrue(comments) || !isTrue(posix)) throw new Unsupported("shlex.split() with comments or without POSIX rules");
  const text = requireString(value);
  const words: string[] = [];
  let word: string | null = null;
  let openQuote = "";
  for (let index = 0; index < text.length; index++) {
    const character = text[index];
    if (character === "\\" && openQuote !== "'") {
      if (++index === text.length) throw createValueError("No escaped character");
      const keepsBackslash = openQuote !== "" && !'"\\'.includes(text[index]);
      word = `${word ?? ""}${keepsBackslash ? "\\" : ""}${text[index]}`;
    } else if (character === openQuote) {
      openQuote = "";
    } else if (openQuote === "" && "'\"".includes(character)) {
      openQuote = character;
      word ??= "";
    } else if (openQuote === "" && " \t\r\n".includes(character)) {
      if (word !== null) words.push(word);
      word = null;
    } else {
      word = (word ?? "") + character;
    }
  }
  if (openQuote !== "") throw createValueError("No closing quotation");
  return word === null ? words : [...words, word];
}

function quoteWord(value: Value): string {
  const text = requireString(value);
  return /^[\w@%+=:,./-]+$/.test(text) ? text : consumeStepsForLength(`'${text.replaceAll("'", `'"'"'`)}'`);
}

export const SHLEX_MODULE = new PyModule(
  "shlex",
  {},
  {
    "split(s, comments?, posix?)": splitWords,
    "quote(s)": quoteWord,
    "join(split_command)": (words: Value) => consumeStepsForLength(toList(words).map(quoteWord).join(" ")),
  },
);
