import zlib from "node:zlib";
import { requireBytes } from "../runtime/arguments.ts";
import { Unsupported } from "../runtime/exceptions.ts";
import { consumeSteps } from "../runtime/limits.ts";
import { PyModule } from "../runtime/natives.ts";
import type { Value } from "../runtime/values.ts";

export function computeCrc32(data: Value, initialValue: Value = 0): number {
  const { text } = requireBytes(data);
  if (typeof initialValue !== "number") throw new Unsupported("crc32() with an initial value that is not a small int");
  consumeSteps(text.length);
  return zlib.crc32(Buffer.from(text, "latin1"), initialValue >>> 0);
}

export const ZLIB_MODULE = new PyModule("zlib", {}, { "crc32(data, value?)": computeCrc32 });
