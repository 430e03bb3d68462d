// Parsing, formatting and special-purpose ranges for each IP version. The parsers are custom in order to reproduce
// Python's error messages.
import { consumeStepsForSize } from "../../runtime/limits.ts";
import { formatStringRepr } from "../../runtime/repr.ts";
import { countCodePoints } from "../../runtime/scalars.ts";

export class AddressParseFailure {
  constructor(readonly message: string) {}
}

type AddressRange = readonly [firstAddress: bigint, last: bigint];

export interface IpVersion {
  readonly number: 4 | 6;
  readonly bitLength: number;
  /** The address ranges of each category, such as "private". */
  readonly ranges: Record<string, readonly AddressRange[]>;
  parse(text: string): bigint | AddressParseFailure;
  format(value: bigint): string;
  formatExploded(value: bigint): string;
}

function createAddressParser(version: number, parseAddress: (text: string) => bigint | string): IpVersion["parse"] {
  return (text) => {
    consumeStepsForSize(text.length);
    if (text.includes("/")) return new AddressParseFailure(`Unexpected '/' in ${formatStringRepr(text)}`);
    const [address, ...scopes] = version === 6 ? text.split("%") : [text];
    if (scopes.length > 1 || scopes[0] === "")
      return new AddressParseFailure(`Invalid IPv6 address: "${formatStringRepr(text)}"`);
    if (address === "") return new AddressParseFailure("Address cannot be empty");
    const value = parseAddress(address);
    return typeof value === "bigint" ? value : new AddressParseFailure(`${value} in ${formatStringRepr(address)}`);
  };
}

function findOctetError(octet: string): string | undefined {
  if (octet === "") return "Empty octet not permitted";
  if (/\D/.test(octet)) return `Only decimal digits permitted in ${formatStringRepr(octet)}`;
  if (octet.length > 3) return `At most 3 characters permitted in '${octet}'`;
  if (/^0./.test(octet)) return `Leading zeros are not permitted in '${octet}'`;
  return Number(octet) > 255 ? `Octet ${octet} (> 255) not permitted` : undefined;
}

function parseV4(text: string): bigint | string {
  const octets = text.split(".");
  if (octets.length !== 4) return "Expected 4 octets";
  return (
    octets.map(findOctetError).find(Boolean) ?? BigInt(octets.reduce((sum, octet) => sum * 256 + Number(octet), 0))
  );
}

function findHextetError(hextet: string): string | undefined {
  if (/[^\da-f]/i.test(hextet)) return `Only hex digits permitted in ${formatStringRepr(hextet)}`;
  return countCodePoints(hextet) > 4 ? `At most 4 characters permitted in '${hextet}'` : undefined;
}

/** Returns the eight hextets with any "::" expanded, or an error message if their layout is invalid. */
function expandHextets(parts: readonly string[]): readonly string[] | string {
  if (parts.length > 9) return "At most 8 colons permitted";
  const gapIndices = parts.flatMap((part, index) =>
    part === "" && index > 0 && index < parts.length - 1 ? [index] : [],
  );
  if (gapIndices.length > 1) return "At most one '::' permitted";
  if (gapIndices.length === 0 && parts.length !== 8) return "Exactly 8 parts expected without '::'";
  if (parts[0] === "" && gapIndices[0] !== 1) return "Leading ':' only permitted as part of '::'";
  if (parts.at(-1) === "" && gapIndices[0] !== parts.length - 2) return "Trailing ':' only permitted as part of '::'";
  if (gapIndices.length === 0) return parts;
  const [leadingHextets, trailingHextets] = [
    parts.slice(0, gapIndices[0]).filter(Boolean),
    parts.slice(gapIndices[0]).filter(Boolean),
  ];
  const missingCount = 8 - leadingHextets.length - trailingHextets.length;
  return missingCount < 1
    ? "Expected at most 7 other parts with '::'"
    : [...leadingHextets, ...Array(missingCount).fill("0"), ...trailingHextets];
}

function parseV6(text: string): bigint | string {
  const parts = text.split(":");
  if (parts.length < 3) return "At least 3 parts expected";
  if (parts[parts.length - 1].includes(".")) {
    const suffix = V4.parse(parts.pop() as string);
    if (suffix instanceof AddressParseFailure) return suffix.message;
    parts.push((suffix >> 16n).toString(16), (suffix & 0xffffn).toString(16));
  }
  const hextets = expandHextets(parts);
  if (typeof hextets === "string") return hextets;
  return (
    hextets.map(findHextetError).find(Boolean) ?? BigInt(`0x${hextets.map((part) => part.padStart(4, "0")).join("")}`)
  );
}

function formatV4(value: bigint): string {
  return [24, 16, 8, 0].map((shift) => (Number(value) >>> shift) & 0xff).join(".");
}

function formatExplodedV6(value: bigint): string {
  return value
    .toString(16)
    .padStart(32, "0")
    .replace(/.{4}(?!$)/g, "$&:");
}

/** URL host serialization compresses zeros by the same rule as Python. */
function formatV6(value: bigint): string {
  return new URL(`http://[${formatExplodedV6(value)}]`).hostname.slice(1, -1);
}

function toRanges(
  addressBits: number,
  parseAddress: (text: string) => bigint | string,
  networksByCategory: Record<string, string>,
): IpVersion["ranges"] {
  const toRange = (network: string): AddressRange => {
    const [address, prefix] = network.split("/");
    const firstAddress = parseAddress(address) as bigint;
    return [firstAddress, firstAddress + (1n << BigInt(addressBits - Number(prefix))) - 1n];
  };
  return Object.fromEntries(
    Object.entries(networksByCategory).map(([category, networks]) => [category, networks.split(/\s+/).map(toRange)]),
  );
}

// The private ranges are those of Python 3.12.1. A few were revised in 3.12.4.
export const V4: IpVersion = {
  number: 4,
  bitLength: 32,
  parse: createAddressParser(4, parseV4),
  format: formatV4,
  formatExploded: formatV4,
  ranges: toRanges(32, parseV4, {
    private: `0.0.0.0/8 10.0.0.0/8 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/29 192.0.0.170/31 192.0.2.0/24
      192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4`,
    shared: "100.64.0.0/10",
    link_local: "169.254.0.0/16",
    loopback: "127.0.0.0/8",
    multicast: "224.0.0.0/4",
    reserved: "240.0.0.0/4",
    unspecified: "0.0.0.0/32",
  }),
};

export const V6: IpVersion = {
  number: 6,
  bitLength: 128,
  parse: createAddressParser(6, parseV6),
  format: formatV6,
  formatExploded: formatExplodedV6,
  ranges: toRanges(128, parseV6, {
    private: "::1/128 ::/128 ::ffff:0:0/96 100::/64 2001::/23 2001:db8::/32 fc00::/7 fe80::/10",
    link_local: "fe80::/10",
    site_local: "fec0::/10",
    loopback: "::1/128",
    multicast: "ff00::/8",
    reserved: "::/3 4000::/2 8000::/2 c000::/3 e000::/4 f000::/5 f800::/6 fe00::/9",
    unspecified: "::/128",
  }),
};
