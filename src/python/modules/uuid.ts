// The uuid module.

import { createHash } from "node:crypto";
import { requireString, tryUnwrapInt } from "../runtime/arguments.ts";
import { call, callMethod, getAttribute } from "../runtime/attributes.ts";
import { comparePrimitives } from "../runtime/comparison.ts";
import { createTypeError, createValueError, Unsupported } from "../runtime/exceptions.ts";
import { createCompoundKey } from "../runtime/hashing.ts";
import { consumeSteps, consumeStepsForSize, getAndIncrementCounter } from "../runtime/limits.ts";
import { defineMembers, PyModule } from "../runtime/natives.ts";
import { countCodePoints, PyBytes, toInt } from "../runtime/scalars.ts";
import { createBuiltInType, INT, type PyType, unwrapPrimitive } from "../runtime/types.ts";
import { type HashKey, type Ordering, PyObject, type Value } from "../runtime/values.ts";

export const UUID = createBuiltInType("UUID", "uuid");

const VARIANTS = {
  RESERVED_NCS: "reserved for NCS compatibility",
  RFC_4122: "specified in RFC 4122",
  RESERVED_MICROSOFT: "reserved for Microsoft compatibility",
  RESERVED_FUTURE: "reserved for future definition",
};
const DIGEST_STEPS = 20;

export class PyUuid extends PyObject {
  /** `text` is in lower case, with hyphens. */
  constructor(readonly text: string) {
    super();
  }

  static fromHex(hex: string): PyUuid {
    return new PyUuid(hex.toLowerCase().replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-"));
  }

  static fromBytes({ text }: PyBytes): PyUuid {
    return PyUuid.fromHex(Buffer.from(text, "latin1").toString("hex"));
  }

  get type(): PyType {
    return UUID;
  }

  get hex(): string {
    return this.text.replaceAll("-", "");
  }

  get int(): Value {
    return toInt(BigInt(`0x${this.hex}`));
  }

  get variant(): string {
    const digit = this.text[19];
    if (digit < "8") return VARIANTS.RESERVED_NCS;
    return digit < "c" ? VARIANTS.RFC_4122 : digit < "e" ? VARIANTS.RESERVED_MICROSOFT : VARIANTS.RESERVED_FUTURE;
  }

  get version(): number | null {
    return this.variant === VARIANTS.RFC_4122 ? Number.parseInt(this.text[14], 16) : null;
  }

  copyWithVersion(version: number): PyUuid {
    const { text } = this;
    const variant = "89ab"[Number.parseInt(text[19], 16) % 4];
    return new PyUuid(`${text.slice(0, 14)}${version}${text.slice(15, 19)}${variant}${text.slice(20)}`);
  }

  override str(): string {
    return this.text;
  }

  override repr(): string {
    return `UUID('${this.text}')`;
  }

  override equals(other: Value): boolean | undefined {
    return other instanceof PyUuid ? other.text === this.text : undefined;
  }

  override compare(operator: Ordering, other: Value): boolean | undefined {
    return other instanceof PyUuid ? comparePrimitives(operator, this.text, other.text) : undefined;
  }

  override computeHashKey(): HashKey {
    return createCompoundKey("uuid", this.text);
  }

  override convertToNumber(targetType: string): Value | undefined {
    return targetType === "int" ? this.int : undefined;
  }
}

function createUuidFromInt(value: Value): PyUuid {
  const int = tryUnwrapInt(value);
  if (int === undefined) throw new Unsupported("a UUID from a number that is not an int");
  if (int < 0 || int >= 1n << 128n) throw createValueError("int is out of range (need a 128-bit value)");
  return PyUuid.fromHex(int.toString(16).padStart(32, "0"));
}

function parseUuid(value: Value): PyUuid {
  // For a non-str `value`, calling `replace` raises the same error as Python.
  const text = requireString(
    typeof unwrapPrimitive(value) === "string" ? value : callMethod(value, "replace", ["urn:", ""]),
  );
  consumeStepsForSize(text.length);
  const unprefixedText = text.replaceAll("urn:", "").replaceAll("uuid:", "");
  const hex = unprefixedText.replace(/^[{}]+|(?<![{}])[{}]+$/g, "").replaceAll("-", "");
  if (countCodePoints(hex) !== 32) throw createValueError("badly formed hexadecimal UUID string");
  return /^[\da-f]+$/i.test(hex) ? PyUuid.fromHex(hex) : createUuidFromInt(call(INT, [hex, 16]));
}

function createUuidFromBytes(value: Value): PyUuid {
  if (!(value instanceof PyBytes)) throw new Unsupported("a UUID whose bytes argument is not of type bytes");
  if (value.text.length !== 16) throw createValueError("bytes is not a 16-char string");
  return PyUuid.fromBytes(value);
}

function constructUuid(hex: Value = null, bytes: Value = null, int: Value = null, version: Value = null): PyUuid {
  if ([hex, bytes, int].filter((argument) => argument !== null).length !== 1)
    throw createTypeError("one of the hex, bytes, bytes_le, fields, or int arguments must be given");
  const uuid = hex !== null ? parseUuid(hex) : bytes !== null ? createUuidFromBytes(bytes) : createUuidFromInt(int);
  if (version === null) return uuid;
  if (typeof version !== "number") throw new Unsupported("a UUID version that is not an int");
  if (version < 1 || version > 5) throw createValueError("illegal version number");
  return uuid.copyWithVersion(version);
}

function hashToUuid(algorithm: string, data: Buffer, version: number): PyUuid {
  consumeSteps(DIGEST_STEPS);
  return PyUuid.fromHex(createHash(algorithm).update(data).digest("hex").slice(0, 32)).copyWithVersion(version);
}

function createNameBasedGenerator(algorithm: string, version: number): (namespace: Value, name: Value) => PyUuid {
  return (namespace, name) => {
    const text = requireString(name, () => "encoding without a string argument");
    const prefix = getAttribute(namespace, "bytes");
    if (!(prefix instanceof PyBytes) || !text.isWellFormed())
      throw new Unsupported(`these arguments of uuid${version}()`);
    consumeStepsForSize(text.length);
    return hashToUuid(algorithm, Buffer.concat([Buffer.from(prefix.text, "latin1"), Buffer.from(text)]), version);
  };
}

function generateUuid(version: number): PyUuid {
  const counterHex = getAndIncrementCounter("uuid").toString(16).padStart(12, "0");
  return new PyUuid(`${counterHex.slice(4)}-5eed-${version}a11-9c0d-${counterHex}`);
}

defineMembers(UUID, {
  construct: { "UUID(hex?, bytes?, *, int?, version?)": constructUuid },
  properties: {
    hex: (self: PyUuid) => self.hex,
    int: (self: PyUuid) => self.int,
    bytes: (self: PyUuid) => PyBytes.fromBuffer(Buffer.from(self.hex, "hex")),
    urn: (self: PyUuid) => `urn:uuid:${self.text}`,
    variant: (self: PyUuid) => self.variant,
    version: (self: PyUuid) => self.version,
    node: (self: PyUuid) => Number.parseInt(self.text.slice(24), 16),
  },
  unsupported:
    "bytes_le clock_seq clock_seq_hi_variant clock_seq_low fields is_safe time time_hi_version time_low time_mid",
});

const NAMESPACES = Object.entries({ DNS: 0, URL: 1, OID: 2, X500: 4 }).map(([name, digit]) => [
  `NAMESPACE_${name}`,
  new PyUuid(`6ba7b81${digit}-9dad-11d1-80b4-00c04fd430c8`),
]);

export const UUID_MODULE = new PyModule(
  "uuid",
  { UUID, ...VARIANTS, ...Object.fromEntries(NAMESPACES) },
  {
    "uuid1()": () => generateUuid(1),
    "uuid3(namespace, name)": createNameBasedGenerator("md5", 3),
    "uuid4()": () => generateUuid(4),
    "uuid5(namespace, name)": createNameBasedGenerator("sha1", 5),
  },
);
