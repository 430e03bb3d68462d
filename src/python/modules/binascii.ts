import { requireBytes } from "../runtime/arguments.ts";
import {
  createPyError,
  createTypeError,
  createValueError,
  type PyException,
  VALUE_ERROR,
} from "../runtime/exceptions.ts";
import { consumeStepsForSize } from "../runtime/limits.ts";
import { PyModule } from "../runtime/natives.ts";
import { isAscii, PyBytes } from "../runtime/scalars.ts";
import { createBuiltInType, getType, unwrapPrimitive } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";
import { computeCrc32 } from "./zlib.ts";

const BINASCII_ERROR = createBuiltInType("Error", "binascii", VALUE_ERROR);

export function createBinasciiError(message: string): PyException {
  return createPyError(BINASCII_ERROR, message);
}

export function encodeBytes(data: Value, encoding: "base64" | "hex"): string {
  const { text } = requireBytes(data);
  consumeStepsForSize(text.length * 2);
  return Buffer.from(text, "latin1").toString(encoding);
}

/** Returns the text of a decoder's argument, which must be bytes or an ASCII str. */
export function toEncodedText(value: Value, expectedTypes: string = "a bytes-like object or ASCII string"): string {
  const text = value instanceof PyBytes ? value.text : unwrapPrimitive(value);
  if (typeof text !== "string")
    throw createTypeError(`argument should be ${expectedTypes}, not '${getType(value).name}'`);
  consumeStepsForSize(text.length);
  if (value instanceof PyBytes || isAscii(text)) return text;
  throw createValueError("string argument should contain only ASCII characters");
}

function encodeHex(data: Value): PyBytes {
  return new PyBytes(encodeBytes(data, "hex"));
}

function decodeHex(value: Value): PyBytes {
  const text = toEncodedText(value, "bytes, buffer or ASCII string");
  if (text.length % 2 === 1) throw createBinasciiError("Odd-length string");
  if (/[^\da-f]/i.test(text)) throw createBinasciiError("Non-hexadecimal digit found");
  return PyBytes.fromBuffer(Buffer.from(text, "hex"));
}

export const BINASCII_MODULE = new PyModule(
  "binascii",
  { Error: BINASCII_ERROR },
  {
    "crc32(data, crc?)": computeCrc32,
    "hexlify(data)": encodeHex,
    "b2a_hex(data)": encodeHex,
    "unhexlify(hexstr)": decodeHex,
    "a2b_hex(hexstr)": decodeHex,
  },
);
