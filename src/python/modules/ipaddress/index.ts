// The ipaddress module.
import { isTrue } from "../../runtime/comparison.ts";
import { createTypeError, Unsupported } from "../../runtime/exceptions.ts";
import { PyIterator } from "../../runtime/iteration.ts";
import { defineMembers, type NativeBody, PyModule } from "../../runtime/natives.ts";
import { PyBytes, toInt } from "../../runtime/scalars.ts";
import type { Value } from "../../runtime/values.ts";
import { constructAnyVersion, constructIpObject } from "./construct.ts";
import {
  ADDRESS_VALUE_ERROR,
  Address,
  getHostMask,
  Interface,
  IP_TYPES,
  IP_VERSIONS,
  type IpObject,
  NETMASK_VALUE_ERROR,
  Network,
} from "./objects.ts";
import { type IpVersion, V4, V6 } from "./versions.ts";

function getMappedV4Address({ version, value }: Address): Address | null {
  return version === V6 && value >> 32n === 0xffffn ? new Address(V4, value & 0xffff_ffffn) : null;
}

function isInCategory(self: IpObject, category: string): boolean {
  const mappedAddress = category === "private" && self instanceof Address && getMappedV4Address(self);
  if (mappedAddress) return isInCategory(mappedAddress, category);
  const ranges = self.version.ranges[category] ?? [];
  // An IPv6 interface is loopback or unspecified only if its entire network is.
  const checksNetwork =
    self instanceof Interface && self.version === V6 && ["loopback", "unspecified"].includes(category);
  const subject = checksNetwork ? self.network : self;
  const bounds = [subject.value, subject instanceof Network ? subject.lastAddress : subject.value];
  if (category === "private")
    return ranges.some(([firstAddress, lastAddress]) => bounds[0] >= firstAddress && bounds[1] <= lastAddress);
  return bounds.every((bound) =>
    ranges.some(([firstAddress, lastAddress]) => bound >= firstAddress && bound <= lastAddress),
  );
}

function createCommonProperties(version: IpVersion): Record<string, NativeBody> {
  const categories = Object.keys(version.ranges).filter((category) => category !== "shared");
  return {
    ...Object.fromEntries(
      categories.map((category) => [`is_${category}`, (self: IpObject) => isInCategory(self, category)]),
    ),
    is_global: (self: IpObject) => !isInCategory(self, "shared") && !isInCategory(self, "private"),
    version: () => version.number,
    max_prefixlen: () => version.bitLength,
    compressed: (self: IpObject) => self.str(),
    exploded: (self: IpObject) => {
      if (self instanceof Address && self.scope !== "")
        throw new Unsupported("the exploded form of an address with a scope ID");
      return self.str().replace(/^[^/]*/, version.formatExploded(self.value));
    },
  };
}

function getNetmask({ version, prefixLength }: IpObject): Address {
  return new Address(version, getHostMask(version, 0) - getHostMask(version, prefixLength));
}

const MASK_PROPERTIES: Record<string, NativeBody> = {
  netmask: getNetmask,
  hostmask: ({ version, prefixLength }: IpObject) => new Address(version, getHostMask(version, prefixLength)),
  with_prefixlen: (self: IpObject) => `${self.version.format(self.value)}/${self.prefixLength}`,
  with_netmask: (self: IpObject) => `${self.version.format(self.value)}/${getNetmask(self).str()}`,
};

function isSubnet(subnet: Network, supernet: Network): boolean {
  if (subnet.version !== supernet.version)
    throw createTypeError(`${subnet.str()} and ${supernet.str()} are not of the same version`);
  return subnet.value >= supernet.value && subnet.lastAddress <= supernet.lastAddress;
}

function requireNetwork(value: Value): Network {
  if (value instanceof Network) return value;
  throw new Unsupported("comparing a network with a non-network");
}

function getHosts(self: Network): Value {
  const { version, prefixLength, value, lastAddress } = self;
  if (prefixLength === version.bitLength) return [new Address(version, value)];
  const excludedCount = prefixLength === version.bitLength - 1 ? 0n : 1n;
  return new PyIterator(
    self.iterateRange(value + excludedCount, version === V4 ? lastAddress - excludedCount : lastAddress),
  );
}

const NETWORK_METHODS: Record<string, NativeBody> = {
  "hosts()": getHosts,
  "overlaps(other)": (self: Network, value: Value) => {
    const other = requireNetwork(value);
    return other.version === self.version && other.value <= self.lastAddress && self.value <= other.lastAddress;
  },
  "subnet_of(other)": (self: Network, other: Value) => isSubnet(self, requireNetwork(other)),
  "supernet_of(other)": (self: Network, other: Value) => isSubnet(requireNetwork(other), self),
};

for (const version of IP_VERSIONS) {
  const types = IP_TYPES[version.number];
  const v6Properties = { ipv4_mapped: getMappedV4Address, scope_id: (self: Address) => self.scope.slice(1) || null };
  defineMembers(types.Address, {
    construct: { [`${types.Address.name}(address)`]: (value: Value) => constructIpObject("Address", version, value) },
    properties: {
      ...createCommonProperties(version),
      ...(version === V6 ? v6Properties : {}),
      packed: ({ value }: Address) =>
        PyBytes.fromBuffer(Buffer.from(value.toString(16).padStart(version.bitLength / 4, "0"), "hex")),
    },
    unsupported: "reverse_pointer sixtofour teredo",
  });
  defineMembers(types.Interface, {
    construct: {
      [`${types.Interface.name}(address)`]: (value: Value) => constructIpObject("Interface", version, value),
    },
    properties: {
      ...MASK_PROPERTIES,
      ip: (self: Interface) => new Address(version, self.value),
      network: (self: Interface) => self.network,
    },
    unsupported: "with_hostmask",
  });
  defineMembers(types.Network, {
    construct: {
      [`${types.Network.name}(address, strict?)`]: (value: Value, strict: Value = true) =>
        constructIpObject("Network", version, value, isTrue(strict)),
    },
    properties: {
      ...createCommonProperties(version),
      ...MASK_PROPERTIES,
      prefixlen: (self: Network) => self.prefixLength,
      network_address: (self: Network) => new Address(version, self.value),
      broadcast_address: (self: Network) => new Address(version, self.lastAddress),
      num_addresses: (self: Network) => toInt(self.lastAddress - self.value + 1n),
    },
    methods: NETWORK_METHODS,
    unsupported: "address_exclude compare_networks reverse_pointer subnets supernet with_hostmask",
  });
}

export const IPADDRESS_MODULE = new PyModule(
  "ipaddress",
  {
    ...Object.fromEntries(
      Object.values(IP_TYPES).flatMap((types) => Object.values(types).map((type) => [type.name, type])),
    ),
    AddressValueError: ADDRESS_VALUE_ERROR,
    NetmaskValueError: NETMASK_VALUE_ERROR,
  },
  {
    "ip_address(address)": (value: Value) => constructAnyVersion("Address", value),
    "ip_interface(address)": (value: Value) => constructAnyVersion("Interface", value),
    "ip_network(address, strict?)": (value: Value, strict: Value = true) =>
      constructAnyVersion("Network", value, isTrue(strict)),
  },
);
