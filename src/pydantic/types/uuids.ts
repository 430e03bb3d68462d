// UUID validation, with the error messages of Rust's uuid crate.

import { PyUuid, UUID } from "../../python/modules/uuid.ts";
import { consumeStepsForSize } from "../../python/runtime/limits.ts";
import { PyBytes } from "../../python/runtime/scalars.ts";
import { createAnnotated } from "../../python/runtime/type-forms.ts";
import { unwrapPrimitive } from "../../python/runtime/types.ts";
import type { Value } from "../../python/runtime/values.ts";
import { createInstanceFailure, STRING_UNICODE_FAILURE, type ValidationFailure } from "../validation/failures.ts";
import type { TypeGroup } from "../validation/markers.ts";
import { SchemaTransform } from "../validation/metadata.ts";
import { Exactness, type SchemaFamily } from "../validation/validator.ts";

const HYPHENATED_PATTERN = /^[\da-f]{8}-[\da-f]{4}-[\da-f]{4}-[\da-f]{4}-[\da-f]{12}$/i;
const SIMPLE_PATTERN = /^[\da-f]{32}$/i;
const URN_PREFIX = "urn:uuid:";
const GROUP_LENGTHS = [8, 4, 4, 4, 12];
const HYPHENATED_LENGTH = 36;
const LAST_GROUP_START = 24;

/** Returns the UUID, or the parse error message. */
function parseUuid(text: string): PyUuid | string {
  if (HYPHENATED_PATTERN.test(text)) return new PyUuid(text.toLowerCase());
  if (SIMPLE_PATTERN.test(text)) return PyUuid.fromHex(text);
  consumeStepsForSize(text.length);
  const isBraced = text.startsWith("{") && text.endsWith("}");
  const offset = isBraced ? 1 : text.startsWith(URN_PREFIX) ? URN_PREFIX.length : 0;
  const body = text.slice(offset, isBraced ? -1 : undefined);
  if (HYPHENATED_PATTERN.test(body)) return new PyUuid(body.toLowerCase());
  // If the body has the expected length, the crate reports offsets relative to the start of the body.
  if (offset > 0 && Buffer.byteLength(body) === HYPHENATED_LENGTH) return describeParseError(body, body, 0);
  return describeParseError(text, body, offset);
}

function describeParseError(text: string, body: string, offset: number): string {
  const invalidCharacter = /[^\da-fA-F-]/u.exec(body);
  if (invalidCharacter)
    return `invalid character: expected an optional prefix of \`${URN_PREFIX}\` followed by [0-9a-fA-F-], found \`${invalidCharacter[0]}\` at ${offset + invalidCharacter.index + 1}`;
  const groups = body.split("-");
  if (groups.length === 1 && offset === 0)
    return `invalid length: expected length 32 for simple format, found ${text.length}`;
  if (groups.length !== GROUP_LENGTHS.length) return `invalid group count: expected 5, found ${groups.length}`;
  const index = groups.findIndex(({ length }, groupIndex) => length !== GROUP_LENGTHS[groupIndex]);
  // The crate includes any braces or prefix in the length of the last group.
  const actualLength = index === 4 ? text.length - LAST_GROUP_START : groups[index].length;
  return `invalid group length in group ${index}: expected ${GROUP_LENGTHS[index]}, found ${actualLength}`;
}

function parseBytes(bytes: PyBytes): PyUuid | string {
  const { length } = bytes.text;
  const parseResult = length === 16 ? PyUuid.fromBytes(bytes) : parseUuid(bytes.text);
  return parseResult instanceof PyUuid ? parseResult : `invalid length: expected 16 bytes, found ${length}`;
}

function coerceUuid(input: Value, isStrict: boolean): PyUuid | ValidationFailure {
  if (isStrict) return createInstanceFailure("UUID");
  const primitive = unwrapPrimitive(input);
  if (typeof primitive !== "string" && !(primitive instanceof PyBytes))
    return ["uuid_type", "UUID input should be a string, bytes or UUID object"];
  const parseResult = typeof primitive === "string" ? parseUuid(primitive) : parseBytes(primitive);
  if (parseResult instanceof PyUuid) return parseResult;
  if (typeof primitive === "string" && !primitive.isWellFormed()) return STRING_UNICODE_FAILURE;
  return ["uuid_parsing", `Input should be a valid UUID, ${parseResult}`];
}

const uuidFamily: SchemaFamily = {
  kind: "uuid",
  constraints: ["strict"],
  build(constraints, isStrict) {
    const version = constraints.get("version");
    return {
      name: "uuid",
      rejectsJson: isStrict,
      validate(input, state) {
        const uuid = input instanceof PyUuid ? input : coerceUuid(input, state.strict ?? isStrict);
        if (!(uuid instanceof PyUuid)) return state.addIssue(...uuid, input);
        if (uuid !== input) state.floorExactness(Exactness.lax);
        if (version === undefined || uuid.version === version) return uuid;
        return state.addIssue("uuid_version", `UUID version ${version} expected`, input);
      },
    };
  },
};

export const UUID_TYPE_GROUP: TypeGroup = {
  families: [[UUID, uuidFamily]],
  constants: Object.fromEntries(
    [1, 3, 4, 5, 6, 7, 8].map((version) => [
      `UUID${version}`,
      createAnnotated([UUID, new SchemaTransform((schema) => schema.withConstraint("version", version))]),
    ]),
  ),
};
