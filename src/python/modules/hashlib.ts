import { createHash, type Hash } from "node:crypto";
import { requireString } from "../runtime/arguments.ts";
import { createTypeError, Unsupported } from "../runtime/exceptions.ts";
import { consumeSteps, consumeStepsForSize } from "../runtime/limits.ts";
import { defineMembers, PyModule } from "../runtime/natives.ts";
import { PyBytes } from "../runtime/scalars.ts";
import { createBuiltInType, type PyType, unwrapPrimitive } from "../runtime/types.ts";
import { PyObject, type Value } from "../runtime/values.ts";

const HASH_TYPE = createBuiltInType("HASH", "_hashlib");
export const HASH_ALGORITHMS = "md5 sha1 sha224 sha256 sha384 sha512 sha3_224 sha3_256 sha3_384 sha3_512".split(" ");
export const STEPS_PER_HASH = 50;

class PyHash extends PyObject {
  constructor(
    readonly name: string,
    private readonly state: Hash,
  ) {
    super();
    consumeSteps(STEPS_PER_HASH);
  }

  get type(): PyType {
    return HASH_TYPE;
  }

  update(data: Value): null {
    if (typeof unwrapPrimitive(data) === "string") throw createTypeError("Strings must be encoded before hashing");
    if (!(data instanceof PyBytes)) throw createTypeError("object supporting the buffer API required");
    consumeStepsForSize(data.text.length);
    this.state.update(data.text, "latin1");
    return null;
  }

  override copy(): PyHash {
    return new PyHash(this.name, this.state.copy());
  }

  /** Digests a copy, because a Node hash cannot be updated after `digest()`. */
  computeDigest(): Buffer {
    return this.copy().state.digest();
  }
}

function createPyHash(name: string, data?: Value): PyHash {
  if (!HASH_ALGORITHMS.includes(name)) throw new Unsupported(`the hash algorithm ${name}`);
  const hash = new PyHash(name, createHash(name.replace("_", "-")));
  if (data !== undefined) hash.update(data);
  return hash;
}

defineMembers(HASH_TYPE, {
  methods: {
    "update(obj)": (self: PyHash, data: Value) => self.update(data),
    "copy()": (self: PyHash) => self.copy(),
    "digest()": (self: PyHash) => PyBytes.fromBuffer(self.computeDigest()),
    "hexdigest()": (self: PyHash) => self.computeDigest().toString("hex"),
  },
  properties: { name: (self: PyHash) => self.name, digest_size: (self: PyHash) => self.computeDigest().length },
  unsupported: "block_size",
});

export const HASHLIB_MODULE = new PyModule(
  "hashlib",
  {},
  {
    ...Object.fromEntries(
      HASH_ALGORITHMS.map((name) => [
        `${name}(string?, *, usedforsecurity?)`,
        (data?: Value) => createPyHash(name, data),
      ]),
    ),
    "new(name, data?, *, usedforsecurity?)": (name: Value, data?: Value) =>
      createPyHash(
        requireString(name, () => "name must be a string"),
        data,
      ),
  },
);
