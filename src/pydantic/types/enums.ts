import { EnumClass } from "../../python/modules/enum/enum-class.ts";
import { EnumMember } from "../../python/modules/enum/member.ts";
import { callMethod } from "../../python/runtime/attributes.ts";
import { createTypeError, PyException } from "../../python/runtime/exceptions.ts";
import { ENUM } from "../../python/runtime/instances.ts";
import { repr } from "../../python/runtime/repr.ts";
import { PyFloat } from "../../python/runtime/scalars.ts";
import { FLOAT, INT, STR } from "../../python/runtime/types.ts";
import type { Value } from "../../python/runtime/values.ts";
import { createInstanceSchema } from "../validation/annotations.ts";
import { createInstanceFailure, formatAlternatives } from "../validation/failures.ts";
import type { TypeGroup } from "../validation/markers.ts";
import { createAfterSchema, Schema } from "../validation/schema.ts";
import { Exactness, isEnabled, type SchemaFamily, type ValidationState } from "../validation/validator.ts";
import { isLookupOverflow } from "./literals.ts";
import { coerceFloat, coerceInt, INT_SIZE_FAILURE } from "./numbers.ts";
import { coerceString } from "./strings.ts";

/** Coerces `input` to the enum's mixin type. Returns undefined if coercion fails. */
function coerceToMixin({ mixin }: EnumClass, input: Value, state: ValidationState): Value | undefined {
  if (mixin === FLOAT) {
    const float = coerceFloat(input, false, state);
    return typeof float === "number" ? new PyFloat(float) : undefined;
  }
  if (mixin !== STR && mixin !== INT) return input;
  const value = (mixin === STR ? coerceString : coerceInt)(input, false, state);
  return typeof value === "object" ? undefined : value;
}

/** Any exception that `_missing_` raises is treated as no matching member. */
function callMissingHook(type: EnumClass, input: Value): EnumMember | undefined {
  let result: Value;
  try {
    result = callMethod(type, "_missing_", [input]);
  } catch (error) {
    if (error instanceof PyException) return undefined;
    throw error;
  }
  if (result === null) return undefined;
  if (result instanceof EnumMember && result.type === type) return result;
  throw createTypeError(`error in ${type.name}._missing_: returned ${repr(result)} instead of None or a valid member`);
}

function createEnumSchema(type: EnumClass): Schema {
  const build: SchemaFamily["build"] = (_constraints, isStrict) => {
    const values = Array.from(type.membersByName.values(), ({ value }) => value);
    const message = `Input should be ${formatAlternatives(values)}`;
    const { hasMissingHook } = type;
    return {
      name: `${type.mixin ? `${type.mixin.name}-` : ""}enum[${type.name}]`,
      rejectsJson: isStrict,
      validate(input, state) {
        if (input instanceof EnumMember && input.type === type) return input;
        if (state.strict ?? isStrict) return state.addIssue(...createInstanceFailure(type.name), input);
        state.floorExactness(Exactness.lax);
        const value = coerceToMixin(type, input, state);
        if (isLookupOverflow(value, values)) return state.addIssue(...INT_SIZE_FAILURE, input);
        const member =
          (value === undefined ? undefined : type.findByValue(value)) ??
          (hasMissingHook && callMissingHook(type, input));
        return member || state.addIssue("enum", message, input);
      },
    };
  };
  return new Schema({ kind: "enum", constraints: ["strict"], build });
}

function createEnumValueSchema(memberSchema: Schema): Schema {
  return createAfterSchema("operator.attrgetter('value')", memberSchema, (member) => (member as EnumMember).value);
}

export const ENUM_TYPE_GROUP: TypeGroup = {
  resolve(origin, _args, { config }) {
    if (origin === ENUM) return createInstanceSchema(ENUM);
    if (!(origin instanceof EnumClass)) return undefined;
    if (origin.members.length === 0) return createInstanceSchema(origin);
    return isEnabled(config, "use_enum_values")
      ? createEnumValueSchema(createEnumSchema(origin))
      : createEnumSchema(origin);
  },
};
