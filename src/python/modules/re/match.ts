// re.Match.

import type { Regex } from "../../regex/regex.ts";
import type { MatchMode } from "../../regex/tree.ts";
import { requireString, tryUnwrapInt } from "../../runtime/arguments.ts";
import { PyDict, PyTuple } from "../../runtime/collections.ts";
import { createPyError, INDEX_ERROR, Unsupported } from "../../runtime/exceptions.ts";
import { computeHashKey } from "../../runtime/hashing.ts";
import { consumeSteps, consumeStepsForSize } from "../../runtime/limits.ts";
import { defineMembers } from "../../runtime/natives.ts";
import { formatStringRepr } from "../../runtime/repr.ts";
import { countCodePoints, PyBytes, truncateCodePoints } from "../../runtime/scalars.ts";
import { SUBSCRIPTABLE_TYPES } from "../../runtime/type-forms.ts";
import { createBuiltInType, type PyType, unwrapPrimitive } from "../../runtime/types.ts";
import { PyObject, type Value } from "../../runtime/values.ts";
import { parseTemplate } from "./template.ts";

export const MATCH = createBuiltInType("Match", "re");
SUBSCRIPTABLE_TYPES.add(MATCH);

const MAX_REPR_LENGTH = 50;

export class PyMatch extends PyObject {
  private indices: RegExpIndicesArray | undefined;

  constructor(
    readonly regex: Regex,
    readonly mode: MatchMode,
    readonly execResult: RegExpExecArray,
    /** The full subject string, before truncation at `endpos`. */
    readonly subject: string,
  ) {
    super();
  }

  get type(): PyType {
    return MATCH;
  }

  resolveGroupIndex(group: Value): number {
    const name = unwrapPrimitive(group);
    const index = typeof name === "string" ? this.regex.tree.groupNames.get(name) : tryUnwrapInt(group);
    if (typeof index !== "number" || index < 0 || index >= this.execResult.length)
      throw createPyError(INDEX_ERROR, "no such group");
    return index;
  }

  getGroupText(index: number): string | undefined {
    const text = this.execResult[index];
    if (!this.regex.isCaptureCompatible(index, text !== undefined))
      throw new Unsupported("the text matched by a repeated group that can be empty or skipped");
    return text;
  }

  getGroups(defaultValue: Value): Value[] {
    consumeSteps(this.execResult.length);
    return this.execResult.slice(1).map((_, index) => this.getGroupText(index + 1) ?? defaultValue);
  }

  getSpan(group: Value = 0): [number, number] {
    const { regex, mode, execResult } = this;
    const index = this.resolveGroupIndex(group);
    const text = this.getGroupText(index);
    if (text === undefined) return [-1, -1];
    // Recording group indices would slow every match, so the match is rerun with indices only when a group span is
    // requested.
    const rematchMode = mode === "search" ? "match" : mode;
    if (index > 0)
      this.indices ??=
        execResult.indices ??
        regex.selectEngine(execResult.input, false)(rematchMode, execResult.input, execResult.index, true)?.indices;
    const offset = this.indices?.[index]?.[0] ?? execResult.index;
    consumeStepsForSize(offset + text.length);
    const start = countCodePoints(execResult.input.slice(0, offset));
    return [start, start + countCodePoints(text)];
  }

  override getItem(group: Value): Value {
    return this.getGroupText(this.resolveGroupIndex(group)) ?? null;
  }

  override repr(): string {
    const matchRepr = truncateCodePoints(formatStringRepr(this.execResult[0]), MAX_REPR_LENGTH);
    return `<re.Match object; span=(${this.getSpan().join(", ")}), match=${matchRepr}>`;
  }
}

/** Parses `replacement` once and returns a function that expands it for each match. */
export function compileReplacement(replacement: Value, { tree }: Regex): (match: PyMatch) => string {
  if (replacement instanceof PyBytes) throw new Unsupported("bytes as a replacement");
  computeHashKey(replacement);
  const template = requireString(
    replacement,
    (actualType) => `decoding to str: need a bytes-like object, ${actualType} found`,
  );
  const parts = parseTemplate(template, tree);
  return (match) => {
    consumeSteps(parts.length);
    const texts = parts.map((part) => (typeof part === "string" ? part : (match.getGroupText(part) ?? "")));
    consumeStepsForSize(texts.reduce((sum, { length }) => sum + length, 0));
    return texts.join("");
  };
}

defineMembers(MATCH, {
  methods: {
    "group(*groups)": (self: PyMatch, groups: Value[]) =>
      groups.length > 1
        ? new PyTuple(groups.map((group) => self.getItem(group)))
        : self.getItem(groups.length === 0 ? 0 : groups[0]),
    "groups(default?)": (self: PyMatch, defaultValue: Value = null) => new PyTuple(self.getGroups(defaultValue)),
    "groupdict(default?)": (self: PyMatch, defaultValue: Value = null) => {
      const groups = self.getGroups(defaultValue);
      return PyDict.fromEntries(Array.from(self.regex.tree.groupNames, ([name, index]) => [name, groups[index - 1]]));
    },
    "expand(template)": (self: PyMatch, template: Value) => compileReplacement(template, self.regex)(self),
    "start(group?)": (self: PyMatch, group?: Value) => self.getSpan(group)[0],
    "end(group?)": (self: PyMatch, group?: Value) => self.getSpan(group)[1],
    "span(group?)": (self: PyMatch, group?: Value) => new PyTuple(self.getSpan(group)),
  },
  properties: { string: (self: PyMatch) => self.subject },
  unsupported: "endpos lastgroup lastindex pos re regs",
});
