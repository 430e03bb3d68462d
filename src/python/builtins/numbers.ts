// int, bool and float.
import { convertFloatToInt, convertIntToFloat, requireIndex, requireInt, tryUnwrapInt } from "../runtime/arguments.ts";
import { getBitLength } from "../runtime/big-ints.ts";
import { PyTuple } from "../runtime/collections.ts";
import { isTrue, tryUnwrapNumber } from "../runtime/comparison.ts";
import { createPyError, createTypeError, createValueError, OVERFLOW_ERROR } from "../runtime/exceptions.ts";
import { formatIntDigits } from "../runtime/formatting/format.ts";
import { consumeStepsForSize } from "../runtime/limits.ts";
import { defineMembers } from "../runtime/natives.ts";
import { toExactRatio } from "../runtime/ratios.ts";
import { PyBytes, PyFloat, toInt } from "../runtime/scalars.ts";
import { BOOL, FLOAT, getTypeName, INT, unwrapPrimitive } from "../runtime/types.ts";
import { type Int, PyObject, type Value } from "../runtime/values.ts";
import { toBytes } from "./bytes.ts";
import { parseInteger, parseReal } from "./number-parsing.ts";

function constructInt(value: Value = 0, base?: Value): Value {
  const unwrapped = unwrapPrimitive(value);
  const radix = base === undefined ? 10 : requireIndex(base);
  if (radix !== 0 && (radix < 2 || radix > 36)) throw createValueError("int() base must be >= 2 and <= 36, or 0");
  if (typeof unwrapped === "string" || unwrapped instanceof PyBytes) return parseInteger(unwrapped, radix);
  if (base !== undefined) throw createTypeError("int() can't convert non-string with explicit base");
  if (unwrapped instanceof PyFloat) return convertFloatToInt(unwrapped.value);
  const int = tryUnwrapInt(unwrapped) ?? (value instanceof PyObject ? value.convertToNumber?.("int") : undefined);
  if (int !== undefined) return int;
  throw createTypeError(
    `int() argument must be a string, a bytes-like object or a real number, not '${getTypeName(value)}'`,
  );
}

function constructFloat(value: Value = 0): Value {
  const unwrapped = unwrapPrimitive(value);
  if (unwrapped instanceof PyFloat) return unwrapped;
  if (typeof unwrapped === "string" || unwrapped instanceof PyBytes) return new PyFloat(parseReal(unwrapped));
  const number = tryUnwrapNumber(unwrapped);
  if (number !== undefined) return new PyFloat(convertIntToFloat(number));
  const converted = value instanceof PyObject ? value.convertToNumber?.("float") : undefined;
  if (converted !== undefined) return converted;
  throw createTypeError(`float() argument must be a string or a real number, not '${getTypeName(value)}'`);
}

/** Converts `bytes` between big-endian and `byteorder`, in either direction. */
function applyByteOrder(bytes: Buffer, byteorder: Value): Buffer {
  if (byteorder !== "big" && byteorder !== "little")
    throw createValueError("byteorder must be either 'little' or 'big'");
  return byteorder === "big" ? bytes : bytes.reverse();
}

function convertIntToBytes(self: Value, length: Value = 1, byteorder: Value = "big", signed: Value = false): PyBytes {
  const [value, byteCount] = [BigInt(requireInt(self)), requireIndex(length)];
  if (byteCount < 0) throw createValueError("length argument must be non-negative");
  consumeStepsForSize(byteCount * 8);
  if (value < 0n && !isTrue(signed)) throw createPyError(OVERFLOW_ERROR, "can't convert negative int to unsigned");
  const unsigned = BigInt.asUintN(byteCount * 8, value);
  if ((isTrue(signed) ? BigInt.asIntN(byteCount * 8, value) : unsigned) !== value)
    throw createPyError(OVERFLOW_ERROR, "int too big to convert");
  const bytes = Buffer.from(unsigned.toString(16).padStart(byteCount * 2, "0"), "hex");
  return PyBytes.fromBuffer(applyByteOrder(bytes, byteorder));
}

function convertBytesToInt(_type: Value, source: Value, byteorder: Value = "big", signed: Value = false): Int {
  const { text } = toBytes(source);
  consumeStepsForSize(text.length * 8);
  const value = BigInt(`0x0${applyByteOrder(Buffer.from(text, "latin1"), byteorder).toString("hex")}`);
  return toInt(isTrue(signed) ? BigInt.asIntN(text.length * 8, value) : value);
}

defineMembers(INT, {
  construct: { "int(value?, base?)": constructInt },
  methods: {
    "bit_length()": (self: Value) => {
      const bitLength = getBitLength(BigInt(requireInt(self)));
      consumeStepsForSize(bitLength);
      return bitLength;
    },
    "bit_count()": (self: Value) => formatIntDigits(requireInt(self), "b").replaceAll("0", "").length,
    "is_integer()": () => true,
    "conjugate()": requireInt,
    "as_integer_ratio()": (self: Value) => new PyTuple([requireInt(self), 1]),
    "to_bytes(length?, byteorder?, *, signed?)": convertIntToBytes,
  },
  classMethods: { "from_bytes(bytes, byteorder?, *, signed?)": convertBytesToInt },
  properties: { real: requireInt, imag: () => 0, numerator: requireInt, denominator: () => 1 },
});

defineMembers(BOOL, { construct: { "bool(value?)": (value: Value = false) => isTrue(value) } });

defineMembers(FLOAT, {
  construct: { "float(value?)": constructFloat },
  methods: {
    "is_integer()": ({ value }: PyFloat) => Number.isInteger(value),
    "conjugate()": unwrapPrimitive,
    "as_integer_ratio()": ({ value }: PyFloat) => new PyTuple(toExactRatio(value).map(toInt)),
  },
  properties: { real: unwrapPrimitive, imag: () => new PyFloat(0) },
  unsupported: "fromhex hex",
});
