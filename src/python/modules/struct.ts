// Unpacks numbers from bytes, for struct formats with an explicit byte order.
import { requireBytes, requireString } from "../runtime/arguments.ts";
import { PyTuple } from "../runtime/collections.ts";
import { createPyError, EXCEPTION, Unsupported } from "../runtime/exceptions.ts";
import { consumeSteps } from "../runtime/limits.ts";
import { PyModule } from "../runtime/natives.ts";
import { PyFloat, toInt } from "../runtime/scalars.ts";
import { createBuiltInType } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";

const STRUCT_ERROR = createBuiltInType("error", "struct", EXCEPTION);
const BYTE_SIZES: Record<string, number> = { x: 1, "?": 1, b: 1, h: 2, i: 4, l: 4, q: 8, f: 4, d: 8 };

function parseFormatCodes(format: string): string[] {
  consumeSteps(format.length);
  if (!/^[<>!](?:\d{0,3}[x?bBhHiIlLqQfd] *)*$/.test(format)) throw new Unsupported(`the struct format ${format}`);
  return [...format.slice(1).matchAll(/(\d*)([^\d ])/g)].flatMap(([, repeatCount, code]) => {
    consumeSteps(Number(repeatCount));
    return [...code.repeat(Number(repeatCount || 1))];
  });
}

const computeByteSize = (codes: readonly string[]): number =>
  codes.reduce((sum, code) => sum + BYTE_SIZES[code.toLowerCase()], 0);

function readValue(code: string, bigEndianBytes: Buffer): Value {
  if (code === "f" || code === "d")
    return new PyFloat(code === "f" ? bigEndianBytes.readFloatBE() : bigEndianBytes.readDoubleBE());
  const bits = BigInt(`0x${bigEndianBytes.toString("hex")}`);
  if (code === "?") return bits !== 0n;
  return toInt(code === code.toUpperCase() ? bits : BigInt.asIntN(bigEndianBytes.length * 8, bits));
}

function unpackBuffer(format: Value, data: Value): PyTuple {
  const codes = parseFormatCodes(requireString(format));
  const { text } = requireBytes(data);
  if (text.length !== computeByteSize(codes))
    throw createPyError(STRUCT_ERROR, `unpack requires a buffer of ${computeByteSize(codes)} bytes`);
  let end = 0;
  const items = codes.flatMap((code) => {
    const start = end;
    end += computeByteSize([code]);
    const bytes = Buffer.from(text.slice(start, end), "latin1");
    return code === "x" ? [] : [readValue(code, requireString(format).startsWith("<") ? bytes.reverse() : bytes)];
  });
  return new PyTuple(items);
}

export const STRUCT_MODULE = new PyModule(
  "struct",
  { error: STRUCT_ERROR },
  {
    "unpack(format, buffer)": unpackBuffer,
    "calcsize(format)": (format: Value) => computeByteSize(parseFormatCodes(requireString(format))),
  },
);
