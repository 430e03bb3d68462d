// Addresses, networks and interfaces.
import { tryUnwrapInt } from "../../runtime/arguments.ts";
import { getAttribute } from "../../runtime/attributes.ts";
import { comparePrimitives } from "../../runtime/comparison.ts";
import { createPyError, createTypeError, INDEX_ERROR, Unsupported, VALUE_ERROR } from "../../runtime/exceptions.ts";
import { createCompoundKey } from "../../runtime/hashing.ts";
import { consumeSteps } from "../../runtime/limits.ts";
import { formatStringRepr } from "../../runtime/repr.ts";
import { toInt } from "../../runtime/scalars.ts";
import { createBuiltInType, type PyType } from "../../runtime/types.ts";
import { type BinaryOperator, type HashKey, type Ordering, PyObject, type Value } from "../../runtime/values.ts";
import { type IpVersion, V4, V6 } from "./versions.ts";

export type IpObjectKind = "Address" | "Network" | "Interface";

export const IP_OBJECT_KINDS: readonly IpObjectKind[] = ["Address", "Network", "Interface"];
export const IP_VERSIONS = [V4, V6];
export const ADDRESS_VALUE_ERROR = createBuiltInType("AddressValueError", "ipaddress", VALUE_ERROR);
export const NETMASK_VALUE_ERROR = createBuiltInType("NetmaskValueError", "ipaddress", VALUE_ERROR);

function createIpTypes(version: number): Record<IpObjectKind, PyType> {
  const Address = createBuiltInType(`IPv${version}Address`, "ipaddress");
  const Interface = createBuiltInType(`IPv${version}Interface`, "ipaddress", Address);
  return { Address, Interface, Network: createBuiltInType(`IPv${version}Network`, "ipaddress") };
}

export const IP_TYPES = { 4: createIpTypes(4), 6: createIpTypes(6) };

export function getHostMask({ bitLength }: IpVersion, prefixLength: number): bigint {
  return (1n << BigInt(bitLength - prefixLength)) - 1n;
}

export abstract class IpObject extends PyObject {
  constructor(
    readonly version: IpVersion,
    /** For a network, its first address. */
    readonly value: bigint,
    readonly prefixLength: number,
  ) {
    super();
  }

  abstract override str(): string;

  override repr(): string {
    return `${this.type.name}(${formatStringRepr(this.str())})`;
  }

  protected get identityKey(): string {
    return `${this.type.name},${this.value}/${this.prefixLength}`;
  }

  override equals(other: Value): boolean | undefined {
    return other instanceof IpObject ? other.identityKey === this.identityKey : undefined;
  }

  override computeHashKey(): HashKey {
    return createCompoundKey("ip", this.identityKey);
  }

  override compare(operator: Ordering, other: Value): boolean | undefined {
    if (!(other instanceof IpObject) || other instanceof Network !== this instanceof Network) return undefined;
    if (this instanceof Interface || other instanceof Interface) throw new Unsupported("ordering IP interfaces");
    if (other.version !== this.version)
      throw createTypeError(`${this.str()} and ${other.str()} are not of the same version`);
    return this.value === other.value
      ? comparePrimitives(operator, this.prefixLength, other.prefixLength)
      : comparePrimitives(operator, this.value, other.value);
  }
}

export function createAddress(version: IpVersion, value: bigint): Address {
  const { bitLength, number } = version;
  if (value >= 0n && value >> BigInt(bitLength) === 0n) return new Address(version, value);
  const bound = value < 0n ? "< 0" : `>= 2**${bitLength}`;
  throw createPyError(ADDRESS_VALUE_ERROR, `${value} (${bound}) is not permitted as an IPv${number} address`);
}

export class Address extends IpObject {
  constructor(
    version: IpVersion,
    value: bigint,
    /** The scope ID including its leading "%", or "" if there is none. */
    readonly scope: string = "",
    prefixLength: number = version.bitLength,
  ) {
    super(version, value, prefixLength);
  }

  get type(): PyType {
    return IP_TYPES[this.version.number].Address;
  }

  protected override get identityKey(): string {
    return super.identityKey + this.scope;
  }

  override str(): string {
    return this.version.format(this.value) + this.scope;
  }

  override convertToNumber(targetType: string): Value | undefined {
    return targetType === "int" ? toInt(this.value) : undefined;
  }

  override applyBinaryOperator(operator: BinaryOperator, other: Value, isReflected: boolean): Value | undefined {
    const offset = tryUnwrapInt(other);
    if (offset === undefined || isReflected || (operator !== "+" && operator !== "-")) return undefined;
    if (this instanceof Interface) throw new Unsupported("arithmetic on an IP interface");
    return createAddress(this.version, this.value + (operator === "+" ? BigInt(offset) : -BigInt(offset)));
  }
}

export class Interface extends Address {
  override get type(): PyType {
    return IP_TYPES[this.version.number].Interface;
  }

  get network(): Network {
    return new Network(this.version, this.value & ~getHostMask(this.version, this.prefixLength), this.prefixLength);
  }

  override str(): string {
    return `${super.str()}/${this.prefixLength}`;
  }
}

export class Network extends IpObject {
  get type(): PyType {
    return IP_TYPES[this.version.number].Network;
  }

  get lastAddress(): bigint {
    return this.value | getHostMask(this.version, this.prefixLength);
  }

  override str(): string {
    return `${this.version.format(this.value)}/${this.prefixLength}`;
  }

  override contains(item: Value): boolean {
    // Raises the AttributeError that Python raises for a non-IP operand.
    if (!(item instanceof IpObject)) getAttribute(item, "_version");
    return (
      item instanceof Address &&
      item.version === this.version &&
      item.value >= this.value &&
      item.value <= this.lastAddress
    );
  }

  *iterateRange(firstAddress: bigint, lastAddress: bigint): Generator<Value> {
    for (let value = firstAddress; value <= lastAddress; value++) {
      consumeSteps(8);
      yield new Address(this.version, value);
    }
  }

  override iterate(): Iterable<Value> {
    return this.iterateRange(this.value, this.lastAddress);
  }

  override getItem(key: Value): Value {
    const index = tryUnwrapInt(key);
    if (index === undefined) throw new Unsupported("an index into a network that is not an int");
    const value = (index < 0 ? this.lastAddress + 1n : this.value) + BigInt(index);
    if (value < this.value || value > this.lastAddress) throw createPyError(INDEX_ERROR, "address out of range");
    return new Address(this.version, value);
  }
}
