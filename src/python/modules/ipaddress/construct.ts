// Converts a Python value to an address, a network or an interface.
import { tryUnwrapInt } from "../../runtime/arguments.ts";
import { PyTuple } from "../../runtime/collections.ts";
import { createPyError, createValueError, isException, Unsupported } from "../../runtime/exceptions.ts";
import { formatStringRepr, repr, str } from "../../runtime/repr.ts";
import { PyBytes } from "../../runtime/scalars.ts";
import type { Value } from "../../runtime/values.ts";
import {
  ADDRESS_VALUE_ERROR,
  Address,
  createAddress,
  getHostMask,
  Interface,
  IP_VERSIONS,
  type IpObject,
  type IpObjectKind,
  NETMASK_VALUE_ERROR,
  Network,
} from "./objects.ts";
import { AddressParseFailure, type IpVersion, V4 } from "./versions.ts";

function toAddress(version: IpVersion, value: Value): Address {
  const int = tryUnwrapInt(value);
  if (int !== undefined) return createAddress(version, BigInt(int));
  if (value instanceof PyBytes) throw new Unsupported("an IP address from bytes");
  const text = str(value);
  const parseResult = version.parse(text);
  if (parseResult instanceof AddressParseFailure)
    throw createPyError(
      ADDRESS_VALUE_ERROR,
      text.includes("/") ? `Unexpected '/' in ${repr(value)}` : parseResult.message,
    );
  return new Address(version, parseResult, text.includes("%") ? text.slice(text.indexOf("%")) : "");
}

/** Parses a prefix length or, for IPv4, a netmask or a hostmask. */
function parsePrefixLength(version: IpVersion, text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= version.bitLength) return Number(text);
  const mask = version === V4 ? V4.parse(text) : null;
  const digits = typeof mask === "bigint" ? mask.toString(2).padStart(V4.bitLength, "0") : "";
  const leadingBitsMatch = digits && (/^(1*)0*$/.exec(digits) ?? /^(0*)1*$/.exec(digits));
  if (leadingBitsMatch) return leadingBitsMatch[1].length;
  throw createPyError(NETMASK_VALUE_ERROR, `${formatStringRepr(text)} is not a valid netmask`);
}

function toInterface(version: IpVersion, value: Value): Interface {
  if (value instanceof PyTuple) throw new Unsupported("an IP network from a tuple");
  const isIntOrBytes = tryUnwrapInt(value) !== undefined || value instanceof PyBytes;
  const parts = isIntOrBytes ? [value] : str(value).split("/", 3);
  if (parts.length > 2) throw createPyError(ADDRESS_VALUE_ERROR, `Only one '/' permitted in ${repr(value)}`);
  const address = toAddress(version, parts[0]);
  const prefixLength = parts.length === 2 ? parsePrefixLength(version, str(parts[1])) : version.bitLength;
  return new Interface(version, address.value, address.scope, prefixLength);
}

export function constructIpObject(
  kind: IpObjectKind,
  version: IpVersion,
  value: Value,
  isStrict: boolean = true,
): IpObject {
  if (kind === "Address") return toAddress(version, value);
  const ipInterface = toInterface(version, value);
  if (kind === "Interface") return ipInterface;
  const hostBits = ipInterface.value & getHostMask(version, ipInterface.prefixLength);
  if (isStrict && hostBits !== 0n) throw createValueError(`${ipInterface.str()} has host bits set`);
  if (ipInterface.scope !== "") throw new Unsupported("an IP network with a scope");
  return new Network(version, ipInterface.value - hostBits, ipInterface.prefixLength);
}

/** Tries IPv4, then IPv6, and returns the first successful result. */
export function constructAnyVersion(kind: IpObjectKind, value: Value, isStrict: boolean = true): IpObject {
  for (const version of IP_VERSIONS) {
    try {
      return constructIpObject(kind, version, value, isStrict);
    } catch (error) {
      if (!isException(error, ADDRESS_VALUE_ERROR) && !isException(error, NETMASK_VALUE_ERROR)) throw error;
    }
  }
  throw createValueError(`${repr(value)} does not appear to be an IPv4 or IPv6 ${kind.toLowerCase()}`);
}
