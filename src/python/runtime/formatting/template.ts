// str.format and str.format_map.

import { getAttribute, validateAttributeName } from "../attributes.ts";
import { createPyError, createValueError, INDEX_ERROR, Unsupported } from "../exceptions.ts";
import { getItem } from "../items.ts";
import { consumeSteps, consumeStepsForSize } from "../limits.ts";
import type { Value } from "../values.ts";
import { applyConversion, format } from "./format.ts";

const FIELD_PREFIX_PATTERN = /\{([^{}!:.[]*)((?:\.[^{}!:.[]+|\[[^\]]+\])*)(?:!([rsa]))?(?=[:}])/y;
const ACCESSOR_PATTERN = /\.([^.[]+)|\[([^\]]+)\]/g;
const DIGITS_PATTERN = /^\d+$/;

function applyAccessors(root: Value, accessors: string): Value {
  let value = root;
  for (const [, name, key] of accessors.matchAll(ACCESSOR_PATTERN)) {
    consumeSteps();
    if (name !== undefined) value = getAttribute(value, validateAttributeName(name));
    else value = getItem(value, DIGITS_PATTERN.test(key) && key.length < 16 ? Number(key) : key);
  }
  return value;
}

/** Returns the index of the brace that closes the field whose spec begins at `specStart`. */
function findFieldEnd(template: string, specStart: number): number {
  for (let index = specStart, depth = 1; index < template.length; index++) {
    if (template[index] === "{") depth++;
    else if (template[index] === "}" && --depth === 0) return index;
  }
  throw createValueError("unmatched '{' in format spec");
}

function createMalformedFieldError(remainingText: string): unknown {
  if (remainingText === "") return createValueError("Single '{' encountered in format string");
  if (!/[{}!:]/.test(remainingText)) return createValueError("expected '}' before end of string");
  return new Unsupported("a malformed field in a format string");
}

class TemplateFormatter {
  private nextIndex = 0;
  private hasManualIndex = false;

  /** `positionalArgs` is null for format_map. */
  constructor(
    private readonly positionalArgs: readonly Value[] | null,
    private readonly keywordArgs: Value,
  ) {}

  private getArgument(name: string): Value {
    if (name !== "" && !DIGITS_PATTERN.test(name)) return getItem(this.keywordArgs, name);
    if (name === "" && this.hasManualIndex)
      throw createValueError("cannot switch from manual field specification to automatic field numbering");
    if (name !== "" && this.nextIndex > 0)
      throw createValueError("cannot switch from automatic field numbering to manual field specification");
    if (this.positionalArgs === null) throw createValueError("Format string contains positional fields");
    this.hasManualIndex = name !== "";
    const index = name === "" ? this.nextIndex++ : Number(name);
    if (index >= this.positionalArgs.length)
      throw createPyError(INDEX_ERROR, `Replacement index ${index} out of range for positional args tuple`);
    return this.positionalArgs[index];
  }

  formatTemplate(template: string, depth: number): string {
    if (depth > 1) throw createValueError("Max string recursion exceeded");
    consumeStepsForSize(template.length);
    const bracePattern = /\{\{|\}\}|[{}]/g;
    let result = "";
    let offset = 0;
    for (let braceMatch = bracePattern.exec(template); braceMatch !== null; braceMatch = bracePattern.exec(template)) {
      consumeSteps();
      result += template.slice(offset, braceMatch.index);
      if (braceMatch[0] === "}") throw createValueError("Single '}' encountered in format string");
      if (braceMatch[0] === "{") {
        FIELD_PREFIX_PATTERN.lastIndex = braceMatch.index;
        const prefixMatch = FIELD_PREFIX_PATTERN.exec(template);
        if (prefixMatch === null) throw createMalformedFieldError(template.slice(braceMatch.index + 1));
        const specStart = FIELD_PREFIX_PATTERN.lastIndex;
        const end = findFieldEnd(template, specStart);
        result += this.formatField(prefixMatch, template.slice(specStart + 1, end), depth);
        bracePattern.lastIndex = end + 1;
      } else {
        result += braceMatch[0][0];
      }
      offset = bracePattern.lastIndex;
    }
    consumeStepsForSize(result.length);
    return result + template.slice(offset);
  }

  private formatField([, name, accessors, conversion]: RegExpExecArray, spec: string, depth: number): string {
    let value = applyAccessors(this.getArgument(name), accessors);
    if (conversion !== undefined) value = applyConversion(value, conversion);
    const text = format(value, spec.includes("{") ? this.formatTemplate(spec, depth + 1) : spec);
    consumeStepsForSize(text.length);
    return text;
  }
}

export function formatTemplate(template: string, positionalArgs: readonly Value[] | null, keywordArgs: Value): string {
  return new TemplateFormatter(positionalArgs, keywordArgs).formatTemplate(template, 0);
}
