// repr() and str().

import { PyDict, PySet, PyTuple } from "./collections.ts";
import { createValueError, KEY_ERROR, PyException } from "./exceptions.ts";
import { consumeStepsForSize, enterRecursiveCall, leaveRecursiveCall } from "./limits.ts";
import { PyBytes, PyFloat } from "./scalars.ts";
import { SET } from "./types.ts";
import { POST_UNICODE_15_CHARACTERS } from "./unicode-tables.ts";
import type { Int, PyObject, Value } from "./values.ts";

const UNESCAPED_ASCII_PATTERN = /^[ -&(-[\]-~]*$/;
const STR_ESCAPE_PATTERN = new RegExp(String.raw`['"\\]|(?! )[\p{C}\p{Z}${POST_UNICODE_15_CHARACTERS}]`, "gu");
const BYTES_ESCAPE_PATTERN = /['"\\]|[^ -~]/g;
const NAMED_ESCAPES: Record<string, string> = { "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" };
export const MAX_INT_DIGITS = 4300;

export function escapeCharacter(character: string): string {
  const code = character.codePointAt(0) as number;
  const [escapeLetter, digitCount] = code < 0x100 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
  return `\\${escapeLetter}${code.toString(16).padStart(digitCount, "0")}`;
}

function quoteString(text: string, escapePattern: RegExp): string {
  if (UNESCAPED_ASCII_PATTERN.test(text)) return `'${text}'`;
  const quote = text.includes("'") && !text.includes('"') ? '"' : "'";
  const escaped = text.replace(escapePattern, (character) => {
    if (character === "'" || character === '"') return character === quote ? `\\${quote}` : character;
    return NAMED_ESCAPES[character] ?? escapeCharacter(character);
  });
  return quote + escaped + quote;
}

export function formatStringRepr(text: string): string {
  return quoteString(text, STR_ESCAPE_PATTERN);
}

export function formatFloatRepr(value: number): string {
  const magnitude = Math.abs(value);
  if (magnitude >= 1e-4 && magnitude < 1e16) return Number.isInteger(value) ? `${value}.0` : String(value);
  if (value === 0) return Object.is(value, -0) ? "-0.0" : "0.0";
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
  return value.toExponential().replace(/e([+-])(\d)$/, "e$10$2");
}

/** Python raises this error when parsing a decimal int of more than MAX_INT_DIGITS digits. */
export function createDigitLimitError(digitCount: number): PyException {
  return createValueError(
    `Exceeds the limit (${MAX_INT_DIGITS} digits) for integer string conversion: value has ${digitCount} digits; use sys.set_int_max_str_digits() to increase the limit`,
  );
}

export function formatIntRepr(value: Int): string {
  const text = String(value);
  if (text.length - Number(value < 0) <= MAX_INT_DIGITS) return text;
  throw createValueError(
    `Exceeds the limit (${MAX_INT_DIGITS} digits) for integer string conversion; use sys.set_int_max_str_digits() to increase the limit`,
  );
}

/** Formats and joins a container's members, within the execution budget. */
export function joinMembers<T>(
  members: Iterable<T>,
  formatMember: (member: T) => string,
  separator: string = ", ",
): string {
  enterRecursiveCall();
  try {
    let text = "";
    let isFirst = true;
    for (const member of members) {
      const memberText = formatMember(member);
      text += isFirst ? memberText : separator + memberText;
      isFirst = false;
      consumeStepsForSize(memberText.length + 8);
    }
    consumeStepsForSize(text.length);
    return text;
  } finally {
    leaveRecursiveCall();
  }
}

export function formatDictRepr(dict: PyDict): string {
  return `{${joinMembers(dict.entries(), ([key, value]) => `${repr(key)}: ${repr(value)}`)}}`;
}

function formatObjectRepr(value: PyObject): string {
  if (value.repr) return value.repr();
  if (value instanceof PyFloat) return formatFloatRepr(value.value);
  if (value instanceof PyDict) return formatDictRepr(value);
  if (value instanceof PyTuple) return `(${joinMembers(value.items, repr)}${value.items.length === 1 ? "," : ""})`;
  if (value instanceof PyBytes) return `b${quoteString(value.text, BYTES_ESCAPE_PATTERN)}`;
  if (value instanceof PyException) return formatExceptionRepr(value);
  if (value instanceof PySet) {
    if (value.size === 0) return `${value.type.name}()`;
    const members = `{${joinMembers(value.getMembers(), repr)}}`;
    return value.type === SET ? members : `${value.type.name}(${members})`;
  }
  // CPython also prints a memory address, which no test can depend on.
  return `<${value.type.qualifiedName} object>`;
}

export function repr(value: Value): string {
  switch (typeof value) {
    case "string":
      return formatStringRepr(value);
    case "number":
      return String(value);
    case "bigint":
      return formatIntRepr(value);
    case "boolean":
      return value ? "True" : "False";
    default:
      return value === null ? "None" : Array.isArray(value) ? `[${joinMembers(value, repr)}]` : formatObjectRepr(value);
  }
}

export function formatExceptionRepr({ args, type }: PyException): string {
  return `${type.name}(${joinMembers(args, repr)})`;
}

export function formatExceptionMessage({ args, type }: PyException): string {
  if (args.length === 1) return type.isSubtypeOf(KEY_ERROR) ? repr(args[0]) : str(args[0]);
  return args.length === 0 ? "" : repr(new PyTuple(args));
}

export function str(value: Value): string {
  if (typeof value === "string") return value;
  if (typeof value !== "object" || value === null || Array.isArray(value)) return repr(value);
  if (value.str) return value.str();
  return value instanceof PyException ? formatExceptionMessage(value) : repr(value);
}
