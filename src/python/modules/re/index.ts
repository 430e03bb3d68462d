// The re module.

import { requireString } from "../../runtime/arguments.ts";
import { PyTuple } from "../../runtime/collections.ts";
import { Unsupported } from "../../runtime/exceptions.ts";
import { consumeStepsForSize } from "../../runtime/limits.ts";
import { PyModule } from "../../runtime/natives.ts";
import { PyBytes } from "../../runtime/scalars.ts";
import type { Value } from "../../runtime/values.ts";
import { RE_ERROR } from "./errors.ts";
import { FLAG_CONSTANTS } from "./flags.ts";
import { MATCH } from "./match.ts";
import { MATCH_MODES, PATTERN, toPattern } from "./pattern.ts";

function escapePattern(value: Value): string {
  if (value instanceof PyBytes) throw new Unsupported("a pattern of bytes");
  const text = requireString(value, (actualType) => `decoding to str: need a bytes-like object, ${actualType} found`);
  consumeStepsForSize(text.length * 2);
  return text.replace(/[()[\]{}?*+\-|^$\\.&~# \t-\r]/g, "\\$&");
}

export const RE_MODULE = new PyModule(
  "re",
  { ...FLAG_CONSTANTS, error: RE_ERROR, Pattern: PATTERN, Match: MATCH },
  {
    ...Object.fromEntries(
      MATCH_MODES.map((mode) => [
        `${mode}(pattern, string, flags?)`,
        (pattern: Value, string: Value, flags?: Value) => toPattern(pattern, flags).findMatch(mode, string),
      ]),
    ),
    "compile(pattern, flags?)": toPattern,
    "escape(pattern)": escapePattern,
    "findall(pattern, string, flags?)": (pattern: Value, string: Value, flags?: Value) =>
      toPattern(pattern, flags).findAll(string),
    "finditer(pattern, string, flags?)": (pattern: Value, string: Value, flags?: Value) =>
      toPattern(pattern, flags).iterateMatches(string),
    "split(pattern, string, maxsplit?, flags?)": (pattern: Value, string: Value, limit?: Value, flags?: Value) =>
      toPattern(pattern, flags).split(string, limit),
    "sub(pattern, repl, string, count?, flags?)": (
      pattern: Value,
      replacement: Value,
      string: Value,
      limit?: Value,
      flags?: Value,
    ) => toPattern(pattern, flags).substitute(replacement, string, limit)[0],
    "subn(pattern, repl, string, count?, flags?)": (
      pattern: Value,
      replacement: Value,
      string: Value,
      limit?: Value,
      flags?: Value,
    ) => new PyTuple(toPattern(pattern, flags).substitute(replacement, string, limit)),
  },
);
