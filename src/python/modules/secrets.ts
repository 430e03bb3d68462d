// Tokens, which models use as defaults. As in uuid4(), they are derived from a counter instead of a random source.

import { createHash } from "node:crypto";
import { Unsupported } from "../runtime/exceptions.ts";
import { consumeSteps, consumeStepsForSize, getAndIncrementCounter } from "../runtime/limits.ts";
import { PyModule } from "../runtime/natives.ts";
import { PyBytes } from "../runtime/scalars.ts";
import type { Value } from "../runtime/values.ts";
import { HMAC_MODULE } from "./hmac.ts";

export function generateToken(requestedSize: Value = null): Buffer {
  const byteCount = requestedSize ?? 32;
  if (typeof byteCount !== "number" || byteCount < 0)
    throw new Unsupported("a token with a negative or non-integer nbytes");
  consumeStepsForSize(byteCount * 2);
  consumeSteps(50);
  return createHash("shake256", { outputLength: byteCount })
    .update(String(getAndIncrementCounter("secrets")))
    .digest();
}

export const SECRETS_MODULE = new PyModule(
  "secrets",
  { compare_digest: HMAC_MODULE.getAttribute("compare_digest") },
  {
    "token_bytes(nbytes?)": (byteCount?: Value) => PyBytes.fromBuffer(generateToken(byteCount)),
    "token_hex(nbytes?)": (byteCount?: Value) => generateToken(byteCount).toString("hex"),
    "token_urlsafe(nbytes?)": (byteCount?: Value) => generateToken(byteCount).toString("base64url"),
  },
);
