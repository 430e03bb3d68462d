import { requireIndex, requireString } from "../runtime/arguments.ts";
import { call } from "../runtime/attributes.ts";
import { PyDict, PyTuple } from "../runtime/collections.ts";
import { compare, isTrue } from "../runtime/comparison.ts";
import { createTypeError, createValueError, type PyException, Unsupported } from "../runtime/exceptions.ts";
import { toList } from "../runtime/iteration.ts";
import { JSON_DECODE_ERROR, parseJson } from "../runtime/json.ts";
import { consumeSteps, consumeStepsForSize, enterRecursiveCall, leaveRecursiveCall } from "../runtime/limits.ts";
import { defineMembers, type NativeBody, PyModule } from "../runtime/natives.ts";
import { formatFloatRepr, formatIntRepr, joinMembers, str } from "../runtime/repr.ts";
import { PyBytes, PyFloat } from "../runtime/scalars.ts";
import { getType, unwrapPrimitive } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";
import { CHAIN_MAP } from "./collections/chain-map.ts";

const ERROR_MESSAGE_PATTERN = /^(.*): line (\d+) column (\d+) \(char (\d+)\)$/;
const ESCAPE_PATTERN = /["\\]|[^ -\uffff]/g;
const ASCII_ESCAPE_PATTERN = /["\\]|[^ -~]/g;
const DUMPS_OPTION_NAMES = ["skipkeys", "ensure_ascii", "allow_nan", "indent", "separators", "default", "sort_keys"];

function escapeCodeUnit(codeUnit: string): string {
  return codeUnit < "\x7f"
    ? JSON.stringify(codeUnit).slice(1, -1)
    : `\\u${codeUnit.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

function formatIndent(indent: Value): string | null {
  if (indent === null || typeof indent === "string") return indent;
  const width = Math.max(0, requireIndex(indent));
  consumeStepsForSize(width);
  return " ".repeat(width);
}

class JsonEncoder {
  private readonly indent: string | null;
  private readonly itemSeparator: string;
  private readonly keySeparator: string;
  /** The containers currently being encoded, for detecting circular references. */
  private readonly activeContainers = new Set<Value>();

  constructor(private readonly options: ReadonlyMap<string, Value>) {
    const unknownOption = [...options.keys()].find((name) => !DUMPS_OPTION_NAMES.includes(name));
    if (unknownOption) throw new Unsupported(`the argument ${unknownOption} of json.dumps()`);
    this.indent = formatIndent(options.get("indent") ?? null);
    const separators = toList(options.get("separators") ?? [this.indent === null ? ", " : ",", ": "]);
    if (separators.length !== 2) throw new Unsupported("separators that are not a pair");
    [this.itemSeparator, this.keySeparator] = separators.map((separator) => requireString(separator));
  }

  encode(value: Value, linePrefix: string): string {
    const unwrapped = unwrapPrimitive(value);
    const scalar = typeof unwrapped === "string" ? this.encodeString(unwrapped) : this.encodeScalar(unwrapped);
    if (scalar !== undefined) return scalar;
    if (this.activeContainers.has(value)) throw createValueError("Circular reference detected");
    enterRecursiveCall();
    try {
      this.activeContainers.add(value);
      return this.encodeCompound(value, linePrefix);
    } finally {
      this.activeContainers.delete(value);
      leaveRecursiveCall();
    }
  }

  private isEnabled(option: string, defaultValue: boolean): boolean {
    const value = this.options.get(option);
    return value === undefined ? defaultValue : isTrue(value);
  }

  private encodeString(text: string): string {
    consumeStepsForSize(text.length);
    return `"${text.replace(this.isEnabled("ensure_ascii", true) ? ASCII_ESCAPE_PATTERN : ESCAPE_PATTERN, escapeCodeUnit)}"`;
  }

  private encodeScalar(value: Value): string | undefined {
    if (value === null || typeof value === "boolean") return String(value);
    if (typeof value === "number" || typeof value === "bigint") return formatIntRepr(value);
    if (!(value instanceof PyFloat)) return undefined;
    if (Number.isFinite(value.value)) return formatFloatRepr(value.value);
    if (this.isEnabled("allow_nan", true)) return String(value.value);
    throw createValueError(`Out of range float values are not JSON compliant: ${formatFloatRepr(value.value)}`);
  }

  private encodeCompound(value: Value, linePrefix: string): string {
    if (value instanceof PyDict && value.type !== CHAIN_MAP) {
      const entries = value.entries();
      if (this.isEnabled("sort_keys", false)) {
        consumeSteps(entries.length * 4);
        entries.sort(([a], [b]) => (compare("<", a, b) ? -1 : 0));
      }
      const includedEntries = entries.filter(
        ([key]) => !this.isEnabled("skipkeys", false) || this.formatKey(key) !== undefined,
      );
      return this.encodeMembers("{}", includedEntries, linePrefix, ([key, member], innerPrefix) => {
        const text = this.formatKey(key);
        if (text === undefined)
          throw createTypeError(`keys must be str, int, float, bool or None, not ${getType(key).name}`);
        return this.encodeString(text) + this.keySeparator + this.encode(member, innerPrefix);
      });
    }
    if (Array.isArray(value) || value instanceof PyTuple)
      return this.encodeMembers("[]", toList(value), linePrefix, (member, innerPrefix) =>
        this.encode(member, innerPrefix),
      );
    const defaultHook = this.options.get("default") ?? null;
    if (defaultHook === null) throw createTypeError(`Object of type ${getType(value).name} is not JSON serializable`);
    return this.encode(call(defaultHook, [value]), linePrefix);
  }

  private formatKey(key: Value): string | undefined {
    const unwrapped = unwrapPrimitive(key);
    return typeof unwrapped === "string" ? unwrapped : this.encodeScalar(unwrapped);
  }

  /** `linePrefix` starts each line at this depth, and is empty for single-line output. */
  private encodeMembers<Member>(
    brackets: string,
    members: readonly Member[],
    linePrefix: string,
    encodeMember: (member: Member, innerPrefix: string) => string,
  ): string {
    if (members.length === 0) return brackets;
    const outerPrefix = this.indent === null ? "" : linePrefix || "\n";
    const innerPrefix = outerPrefix + (this.indent ?? "");
    consumeStepsForSize(members.length * (innerPrefix.length + this.itemSeparator.length));
    const body = joinMembers(members, (member) => encodeMember(member, innerPrefix), this.itemSeparator + innerPrefix);
    return brackets[0] + innerPrefix + body + outerPrefix + brackets[1];
  }
}

function decodeJson(source: Value): Value {
  const unwrapped = unwrapPrimitive(source);
  if (unwrapped instanceof PyBytes && /[^\t-~]/.test(unwrapped.text))
    throw new Unsupported("json.loads of non-ASCII bytes");
  const text = unwrapped instanceof PyBytes ? unwrapped.text : unwrapped;
  if (typeof text !== "string")
    throw createTypeError(`the JSON object must be str, bytes or bytearray, not ${getType(source).name}`);
  consumeSteps(text.length);
  return parseJson(text);
}

function createErrorAttributeGetter(groupIndex: number, convert: (text: string) => Value): NativeBody {
  return (error: PyException) => {
    const match = ERROR_MESSAGE_PATTERN.exec(str(error));
    if (match === null) throw new Unsupported("the attributes of a modified JSONDecodeError");
    return convert(match[groupIndex]);
  };
}

defineMembers(JSON_DECODE_ERROR, {
  construct: {
    "JSONDecodeError(*args)": () => {
      throw new Unsupported("constructing a JSONDecodeError");
    },
  },
  properties: {
    msg: createErrorAttributeGetter(1, String),
    lineno: createErrorAttributeGetter(2, Number),
    colno: createErrorAttributeGetter(3, Number),
    pos: createErrorAttributeGetter(4, Number),
  },
  unsupported: "doc",
});

export const JSON_MODULE = new PyModule(
  "json",
  {
    JSONDecodeError: JSON_DECODE_ERROR,
    decoder: new PyModule("json.decoder", { JSONDecodeError: JSON_DECODE_ERROR }),
  },
  {
    "loads(s)": decodeJson,
    "dumps(obj, **options)": (value: Value, options: Map<string, Value>) => new JsonEncoder(options).encode(value, ""),
  },
);
