import { requireBytes, requireIndex, requireStringArgument, tryUnwrapInt } from "../runtime/arguments.ts";
import { PyTuple } from "../runtime/collections.ts";
import { createTypeError, createValueError, Unsupported } from "../runtime/exceptions.ts";
import { tryIterate } from "../runtime/iteration.ts";
import { consumeSteps, consumeStepsForSize } from "../runtime/limits.ts";
import { defineMembers, type NativeBody, type NativeMethod } from "../runtime/natives.ts";
import { isAscii, PyBytes } from "../runtime/scalars.ts";
import { BYTES, getTypeName, STR, unwrapPrimitive } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";
import { decode, encode } from "./codecs.ts";
import "./str.ts";

export function toBytes(source: Value): PyBytes {
  if (source instanceof PyBytes) return source.type === BYTES ? source : new PyBytes(source.text);
  const iterable = typeof unwrapPrimitive(source) === "string" ? undefined : tryIterate(source);
  if (iterable === undefined) throw createTypeError(`cannot convert '${getTypeName(source)}' object to bytes`);
  const codes = Array.from(iterable, (item) => {
    const code = requireIndex(item);
    if (code < 0 || code > 255) throw createValueError("bytes must be in range(0, 256)");
    return code;
  });
  return PyBytes.fromBuffer(Buffer.from(codes));
}

function constructBytes(source: Value = 0, encoding?: Value, errors?: Value): PyBytes {
  const unwrapped = unwrapPrimitive(source);
  if (typeof unwrapped === "string") {
    if (encoding === undefined) throw createTypeError("string argument without an encoding");
    return encode(unwrapped, encoding, errors);
  }
  if (encoding !== undefined || errors !== undefined)
    throw createTypeError(`${encoding === undefined ? "errors" : "encoding"} without a string argument`);
  const byteCount = tryUnwrapInt(source);
  if (byteCount === undefined) return toBytes(source);
  if (byteCount < 0) throw createValueError("negative count");
  consumeStepsForSize(Number(byteCount));
  return new PyBytes("\0".repeat(Number(byteCount)));
}

function parseHexBytes(_type: Value, source: Value): PyBytes {
  const text = requireStringArgument(source, "fromhex() argument");
  consumeStepsForSize(text.length);
  const [validPrefix] = /^(?:[\da-f]{2}|[\t-\r ])*/i.exec(text) as RegExpExecArray;
  if (validPrefix === text) return PyBytes.fromBuffer(Buffer.from(text.replace(/\s/g, ""), "hex"));
  const nonAsciiIndex = text.search(/\P{ASCII}/u);
  const position =
    nonAsciiIndex !== -1 ? nonAsciiIndex : validPrefix.length + Number(/[\da-f]/i.test(text[validPrefix.length]));
  throw createValueError(`non-hexadecimal number found in fromhex() arg at position ${position}`);
}

// In bytes, non-ASCII values and the separators that only str treats as whitespace have no case or character class.
// Mapping them to the private use area gives them the same properties in a str, so the str methods can be reused.
// biome-ignore lint/suspicious/noControlCharactersInRegex: \x1c-\x1f are the ASCII separators
const UNCLASSIFIED_BYTE_PATTERN = /[\x1c-\x1f\x80-\xff]/g;

function convertBytesToText({ text }: PyBytes): string {
  consumeSteps(text.length);
  return text.replace(UNCLASSIFIED_BYTE_PATTERN, (byte) => String.fromCharCode(0xe000 + byte.charCodeAt(0)));
}

function convertTextToBytes(result: Value): Value {
  if (Array.isArray(result)) return result.map(convertTextToBytes);
  if (result instanceof PyTuple) return new PyTuple(result.items.map(convertTextToBytes));
  // Latin-1 encoding keeps the low byte of each character, which reverses the private use area mapping.
  return typeof result === "string" ? PyBytes.fromBuffer(Buffer.from(result, "latin1")) : result;
}

function convertBytesArgument(name: string, argument: Value): string {
  if (argument instanceof PyBytes) return convertBytesToText(argument);
  if (name.endsWith("swith"))
    throw createTypeError(`${name} first arg must be bytes or a tuple of bytes, not ${getTypeName(argument)}`);
  if (!/find|index|count/.test(name)) return convertBytesToText(requireBytes(argument));
  if (tryUnwrapInt(argument) !== undefined) throw new Unsupported(`bytes.${name} of an int`);
  throw createTypeError(`argument should be integer or bytes-like object, not '${getTypeName(argument)}'`);
}

/** Adapts the str method `name` to bytes. The first `bytesArgumentCount` arguments must be bytes. */
function delegateToStrMethod(name: string, bytesArgumentCount: number): [string, NativeBody] {
  const method = STR.lookUpAttribute(name) as NativeMethod;
  const convertArgument = (argument: Value, index: number): Value => {
    if (index >= bytesArgumentCount || (argument === null && /split|strip/.test(name))) return argument;
    if (!(argument instanceof PyTuple && name.endsWith("swith"))) return convertBytesArgument(name, argument);
    return new PyTuple(argument.items.map((affix) => convertBytesArgument("", affix)));
  };
  return [
    `${name}(*args)`,
    (self: PyBytes, args: Value[]) =>
      convertTextToBytes(method.invoke(convertBytesToText(self), args.map(convertArgument), null)),
  ];
}

const METHODS_WITHOUT_BYTES_ARGUMENT =
  "capitalize isalnum isalpha isdigit islower isspace istitle isupper lower swapcase title upper zfill";
const METHODS_WITH_BYTES_ARGUMENT =
  "count endswith find lstrip partition removeprefix removesuffix rfind rpartition rsplit rstrip split startswith strip";

defineMembers(BYTES, {
  construct: { "bytes(source?, encoding?, errors?)": constructBytes },
  methods: {
    ...Object.fromEntries([
      ...METHODS_WITHOUT_BYTES_ARGUMENT.split(" ").map((name) => delegateToStrMethod(name, 0)),
      ...METHODS_WITH_BYTES_ARGUMENT.split(" ").map((name) => delegateToStrMethod(name, 1)),
      delegateToStrMethod("replace", 2),
    ]),
    "decode(encoding?, errors?)": decode,
    "hex(*args)": ({ text }: PyBytes, [separator, ...extraArgs]: Value[]) => {
      consumeStepsForSize(text.length * 3);
      const digits = Buffer.from(text, "latin1").toString("hex");
      if (separator === undefined) return digits;
      if (extraArgs.length > 0 || typeof separator !== "string" || !/^[ -~]$/.test(separator))
        throw new Unsupported("bytes.hex with this separator");
      return digits.match(/../g)?.join(separator) ?? "";
    },
    "isascii()": ({ text }: PyBytes) => {
      consumeStepsForSize(text.length);
      return isAscii(text);
    },
    "join(items)": (self: PyBytes, items: Value) => {
      const iterable = tryIterate(items);
      if (iterable === undefined) throw createTypeError("can only join an iterable");
      const parts = [...iterable].map((item, index) => {
        if (item instanceof PyBytes) return item.text;
        throw createTypeError(`sequence item ${index}: expected a bytes-like object, ${getTypeName(item)} found`);
      });
      return convertTextToBytes((STR.lookUpAttribute("join") as NativeMethod).invoke(self.text, [parts], null));
    },
  },
  classMethods: { "fromhex(text)": parseHexBytes },
  unsupported: "center expandtabs index ljust maketrans rindex rjust splitlines translate",
});
