import { createHmac } from "node:crypto";
import { createTypeError, Unsupported } from "../runtime/exceptions.ts";
import { consumeSteps, consumeStepsForSize } from "../runtime/limits.ts";
import { defineMembers, PyModule } from "../runtime/natives.ts";
import { isAscii, PyBytes } from "../runtime/scalars.ts";
import { createBuiltInType, type PyType } from "../runtime/types.ts";
import { PyObject, type Value } from "../runtime/values.ts";
import { HASH_ALGORITHMS, HASHLIB_MODULE, STEPS_PER_HASH } from "./hashlib.ts";

const HMAC = createBuiltInType("HMAC", "hmac");

class PyHmac extends PyObject {
  constructor(readonly digest: Buffer) {
    super();
  }

  get type(): PyType {
    return HMAC;
  }
}

defineMembers(HMAC, {
  methods: {
    "digest()": ({ digest }: PyHmac) => PyBytes.fromBuffer(digest),
    "hexdigest()": ({ digest }: PyHmac) => digest.toString("hex"),
  },
  unsupported: "block_size blocksize copy digest_size name update",
});

function computeHmac(key: Value, message?: Value, algorithm?: Value): PyHmac {
  const name = HASH_ALGORITHMS.find(
    (candidate) => algorithm === candidate || algorithm === HASHLIB_MODULE.getAttribute(candidate),
  );
  if (name === undefined || !(key instanceof PyBytes && message instanceof PyBytes))
    throw new Unsupported("hmac.new() with these arguments");
  consumeSteps(STEPS_PER_HASH);
  consumeStepsForSize(key.text.length + message.text.length);
  const state = createHmac(name.replace("_", "-"), Buffer.from(key.text, "latin1"));
  return new PyHmac(state.update(message.text, "latin1").digest());
}

function compareDigests(firstDigest: Value, secondDigest: Value): boolean {
  if (firstDigest instanceof PyBytes && secondDigest instanceof PyBytes) {
    consumeStepsForSize(firstDigest.text.length);
    return firstDigest.text === secondDigest.text;
  }
  if (typeof firstDigest !== "string" || typeof secondDigest !== "string")
    throw new Unsupported("compare_digest() of these types");
  consumeStepsForSize(firstDigest.length + secondDigest.length);
  if (!isAscii(firstDigest + secondDigest))
    throw createTypeError("comparing strings with non-ASCII characters is not supported");
  return firstDigest === secondDigest;
}

export const HMAC_MODULE = new PyModule(
  "hmac",
  {},
  { "new(key, msg?, digestmod?)": computeHmac, "compare_digest(a, b)": compareDigests },
);
