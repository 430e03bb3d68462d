import type { PatternError } from "../../regex/tree.ts";
import { createPyError, EXCEPTION, type PyException } from "../../runtime/exceptions.ts";
import { defineMembers } from "../../runtime/natives.ts";
import { countCodePoints, truncateCodePoints } from "../../runtime/scalars.ts";
import { createBuiltInType } from "../../runtime/types.ts";

export const RE_ERROR = defineMembers(createBuiltInType("error", "re", EXCEPTION), {
  unsupported: "colno lineno msg pattern pos",
});

export function toReError({ message, position }: PatternError, text: string): PyException {
  if (position === null) return createPyError(RE_ERROR, message);
  const lines = truncateCodePoints(text, position).split("\n");
  const location = text.includes("\n")
    ? ` (line ${lines.length}, column ${countCodePoints(lines[lines.length - 1]) + 1})`
    : "";
  return createPyError(RE_ERROR, `${message} at position ${position}${location}`);
}
