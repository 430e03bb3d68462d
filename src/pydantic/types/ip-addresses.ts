// IP address, network and interface types: IPv4, IPv6 and IPvAny.

import { constructAnyVersion, constructIpObject } from "../../python/modules/ipaddress/construct.ts";
import { IP_OBJECT_KINDS, IP_TYPES, IP_VERSIONS, type IpObjectKind } from "../../python/modules/ipaddress/objects.ts";
import type { IpVersion } from "../../python/modules/ipaddress/versions.ts";
import { call } from "../../python/runtime/attributes.ts";
import { isException, VALUE_ERROR } from "../../python/runtime/exceptions.ts";
import { defineMembers } from "../../python/runtime/natives.ts";
import { createBuiltInType, isInstance, type PyType } from "../../python/runtime/types.ts";
import type { Value } from "../../python/runtime/values.ts";
import { CUSTOM_ERROR } from "../validation/exceptions.ts";
import { createInstanceFailure } from "../validation/failures.ts";
import type { TypeGroup } from "../validation/markers.ts";
import { Exactness, type SchemaFamily } from "../validation/validator.ts";

function tryCreateIpObject(create: () => Value): Value | undefined {
  try {
    return create();
  } catch (error) {
    if (isException(error, VALUE_ERROR)) return undefined;
    throw error;
  }
}

function createVersionedFamily(kind: IpObjectKind, version: IpVersion): [PyType, SchemaFamily] {
  const type = IP_TYPES[version.number][kind];
  const errorType = `ip_v${version.number}_${kind.toLowerCase()}`;
  const strictName = `json-or-python[json=function-after[${type.name}(), str],python=is-instance[${type.name}]]`;
  const build: SchemaFamily["build"] = (_constraints, isStrict) => ({
    name: `lax-or-strict[lax=function-plain[${errorType}_validator()],strict=${strictName}]`,
    rejectsJson: isStrict,
    validate(input, state) {
      if (isInstance(input, type)) return input;
      if (state.strict ?? isStrict) return state.addIssue(...createInstanceFailure(type.name), input);
      state.floorExactness(Exactness.lax);
      return (
        tryCreateIpObject(() => constructIpObject(kind, version, input)) ??
        state.addCustomIssue(errorType, `Input is not a valid IPv${version.number} ${kind.toLowerCase()}`, input)
      );
    },
  });
  return [type, { kind: "lax-or-strict", constraints: ["strict"], build }];
}

function createAnyVersionFamily(kind: IpObjectKind): [PyType, SchemaFamily] {
  const type = createBuiltInType(`IPvAny${kind}`, "pydantic.networks");
  const [errorType, message] = [
    `ip_any_${kind.toLowerCase()}`,
    `value is not a valid IPv4 or IPv6 ${kind.toLowerCase()}`,
  ];
  const tryConvertInput = (input: Value): Value | undefined =>
    tryCreateIpObject(() => constructAnyVersion(kind, input));
  const constructValue = (input: Value): Value => {
    const value = tryConvertInput(input);
    if (value === undefined) throw call(CUSTOM_ERROR, [errorType, message]);
    return value;
  };
  defineMembers(type, { construct: { [`${type.name}(value)`]: constructValue } });
  const build: SchemaFamily["build"] = () => ({
    name: "function-plain[_validate()]",
    validate: (input, state) => tryConvertInput(input) ?? state.addCustomIssue(errorType, message, input),
  });
  return [type, { kind: "function-plain", constraints: [], build }];
}

const anyVersionFamilies = IP_OBJECT_KINDS.map(createAnyVersionFamily);

export const IP_ADDRESS_TYPE_GROUP: TypeGroup = {
  families: [
    ...IP_OBJECT_KINDS.flatMap((kind) => IP_VERSIONS.map((version) => createVersionedFamily(kind, version))),
    ...anyVersionFamilies,
  ],
  constants: Object.fromEntries(anyVersionFamilies.map(([type]) => [type.name, type])),
};
