// bytearray: the mutable counterpart of bytes.
import { createByteRangeError, requireByte } from "../runtime/arguments.ts";
import { call, callMethod } from "../runtime/attributes.ts";
import { isException, TYPE_ERROR, Unsupported, VALUE_ERROR } from "../runtime/exceptions.ts";
import { getItem, PySlice, resolveIndex } from "../runtime/items.ts";
import { consumeSteps, consumeStepsForSize, MAX_ITEM_COUNT } from "../runtime/limits.ts";
import { defineMembers, type NativeBody } from "../runtime/natives.ts";
import { applyBinaryOperator } from "../runtime/operators.ts";
import { repr } from "../runtime/repr.ts";
import { PyBytes } from "../runtime/scalars.ts";
import { BYTES, createBuiltInType, type PyType } from "../runtime/types.ts";
import type { BinaryOperator, Value } from "../runtime/values.ts";
import { toBytes } from "./bytes.ts";

export const BYTE_ARRAY = createBuiltInType("bytearray");

/**
 * Runs a bytes operation for a bytearray. A TypeError becomes Unsupported, because its message would name the wrong
 * type.
 */
function runBytesOperation<T>(operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    if (isException(error, TYPE_ERROR)) throw new Unsupported("this use of a bytearray");
    if (isException(error, VALUE_ERROR) && error.args[0] === "bytes must be in range(0, 256)")
      throw createByteRangeError();
    throw error;
  }
}

export class ByteArray extends PyBytes {
  declare text: string;

  override get type(): PyType {
    return BYTE_ARRAY;
  }

  get immutableCopy(): PyBytes {
    return new PyBytes(this.text);
  }

  append(text: string): null {
    consumeSteps(text.length);
    if (this.text.length + text.length > MAX_ITEM_COUNT) consumeStepsForSize(this.text.length + text.length);
    this.text += text;
    return null;
  }

  override repr(): string {
    const bytesRepr = repr(this.immutableCopy);
    // Unlike bytes, bytearray also escapes an apostrophe inside double quotes.
    return `bytearray(${bytesRepr[1] === '"' ? bytesRepr.replaceAll("'", "\\'") : bytesRepr})`;
  }

  override copy(): Value {
    return new ByteArray(this.text);
  }

  override getItem(key: Value): Value {
    if (key instanceof PySlice) return toByteArrayIfBytes(getItem(this.immutableCopy, key));
    consumeStepsForSize(this.text.length >> 3);
    return this.text.charCodeAt(resolveIndex(key, this.text.length, "bytearray"));
  }

  override setItem(key: Value, value: Value): true {
    if (key instanceof PySlice) throw new Unsupported("assigning to a slice of a bytearray");
    const [byte, index] = [requireByte(value), resolveIndex(key, this.text.length, "bytearray")];
    consumeStepsForSize(this.text.length);
    this.text = this.text.slice(0, index) + byte + this.text.slice(index + 1);
    return true;
  }

  override deleteItem(): never {
    throw new Unsupported("deleting from a bytearray");
  }

  override applyBinaryOperator(operator: BinaryOperator, other: Value, isReflected: boolean): Value | undefined {
    if (isReflected && operator !== "*") return undefined;
    return toByteArrayIfBytes(runBytesOperation(() => applyBinaryOperator(operator, this.immutableCopy, other)));
  }

  override applyInPlaceOperator(operator: BinaryOperator, other: Value): Value {
    this.text = (this.applyBinaryOperator(operator, other, false) as PyBytes).text;
    return this;
  }
}

function toByteArrayIfBytes(value: Value): Value {
  return value instanceof PyBytes ? new ByteArray(value.text) : value;
}

function delegateToBytesMethod(name: string): [string, NativeBody] {
  const body = (self: ByteArray, args: Value[], keywords: ReadonlyMap<string, Value>): Value =>
    toByteArrayIfBytes(
      runBytesOperation(() => callMethod(self.immutableCopy, name, args, keywords.size > 0 ? keywords : null)),
    );
  return [`${name}(*args, **keywords)`, body];
}

const DELEGATED_METHODS = "count decode endswith find hex isascii lstrip replace rfind rstrip startswith strip";

defineMembers(BYTE_ARRAY, {
  methods: {
    ...Object.fromEntries(DELEGATED_METHODS.split(" ").map(delegateToBytesMethod)),
    "append(item)": (self: ByteArray, item: Value) => self.append(requireByte(item)),
    "extend(items)": (self: ByteArray, items: Value) => self.append(runBytesOperation(() => toBytes(items)).text),
    "copy()": (self: ByteArray) => self.copy(),
  },
  classMethods: {
    "fromhex(text)": (_type: Value, text: Value) => toByteArrayIfBytes(callMethod(BYTES, "fromhex", [text])),
  },
  unsupported: `capitalize center clear expandtabs index insert isalnum isalpha isdigit islower isspace istitle isupper
    join ljust lower maketrans partition pop remove removeprefix removesuffix reverse rindex rjust rpartition rsplit
    split splitlines swapcase title translate upper zfill`,
});
BYTE_ARRAY.construct = (_type, args, keywords) =>
  toByteArrayIfBytes(runBytesOperation(() => call(BYTES, args, keywords)));
