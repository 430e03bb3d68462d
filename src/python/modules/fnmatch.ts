import { requireString } from "../runtime/arguments.ts";
import { Unsupported } from "../runtime/exceptions.ts";
import { toList } from "../runtime/iteration.ts";
import { consumeSteps, consumeStepsForSize } from "../runtime/limits.ts";
import { PyModule } from "../runtime/natives.ts";
import type { Value } from "../runtime/values.ts";

const TOKEN_PATTERN = /\[!?\]?[^\]]*\]|./gsu;

function isInCharacterClass(token: string, character: string): boolean {
  const members = token.replace(/^\[!?|\]$/g, "");
  if (members === "" || /--|[^ -~]/.test(members)) throw new Unsupported(`${token} in a wildcard pattern`);
  const ranges = [...members.matchAll(/(.)(?:-(.))?/g)];
  return ranges.some(([, low, high = low]) => low <= character && character <= high) !== token.startsWith("[!");
}

function matchesPattern(name: Value, pattern: Value): boolean {
  const [text, patternText] = [requireString(name), requireString(pattern)];
  consumeStepsForSize((text.length + patternText.length + 1) * (patternText.length + 1));
  consumeSteps(text.length + patternText.length);
  const characters = [...text];
  // For each prefix of `name`, whether the tokens processed so far match it.
  let prefixMatches = [true, ...characters.map(() => false)];
  for (const token of patternText.match(TOKEN_PATTERN) ?? []) {
    const [previousMatches, firstMatchIndex] = [prefixMatches, prefixMatches.indexOf(true)];
    if (firstMatchIndex === -1) return false;
    const matchesToken = (character: string): boolean =>
      token === "?" || (/^\[./s.test(token) ? isInCharacterClass(token, character) : token === character);
    prefixMatches = previousMatches.map((_, index) =>
      token === "*"
        ? index >= firstMatchIndex
        : index > 0 && previousMatches[index - 1] && matchesToken(characters[index - 1]),
    );
  }
  return prefixMatches[characters.length];
}

export const FNMATCH_MODULE = new PyModule(
  "fnmatch",
  {},
  {
    "fnmatch(name, pat)": matchesPattern,
    "fnmatchcase(name, pat)": matchesPattern,
    "filter(names, pat)": (names: Value, pattern: Value) =>
      toList(names).filter((name) => matchesPattern(name, pattern)),
  },
);
