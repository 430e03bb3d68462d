import { consumeSteps } from "../../python/runtime/limits.ts";
import { UNION } from "../../python/runtime/type-forms.ts";
import { NONE_TYPE } from "../../python/runtime/types.ts";
import type { Value } from "../../python/runtime/values.ts";
import type { TypeGroup } from "../validation/markers.ts";
import { Schema, wrapSchema } from "../validation/schema.ts";
import { Exactness, type SchemaFamily, type ValidationState, type Validator } from "../validation/validator.ts";

interface UnionMatch {
  value: Value;
  exactness: number;
  fieldsSetCount: number | null;
}

interface UnionChoice {
  validator: Validator;
  tag: string | undefined;
}

function isBetterMatch(match: UnionMatch, bestMatch: UnionMatch): boolean {
  const fieldCountsDiffer =
    match.fieldsSetCount !== null &&
    bestMatch.fieldsSetCount !== null &&
    match.fieldsSetCount !== bestMatch.fieldsSetCount;
  return fieldCountsDiffer
    ? (match.fieldsSetCount as number) > (bestMatch.fieldsSetCount as number)
    : match.exactness > bestMatch.exactness;
}

/** Selects the member that sets the most fields, then the member with the highest exactness, then the first member. */
function validateUnion(
  choices: readonly UnionChoice[],
  isLeftToRight: boolean,
  input: Value,
  state: ValidationState,
): Value | undefined {
  const { exactness, fieldsSetCount } = state;
  const issueStart = state.issues.length;
  let bestMatch: UnionMatch | undefined;
  for (const { validator, tag } of choices) {
    const choiceIssueStart = state.issues.length;
    state.exactness = Exactness.exact;
    state.fieldsSetCount = null;
    const value = validator.validate(input, state);
    if (value === undefined) {
      state.prependLocation(choiceIssueStart, tag ?? validator.name);
      continue;
    }
    const match: UnionMatch = { value, exactness: state.exactness, fieldsSetCount: state.fieldsSetCount };
    const isFinal = isLeftToRight || (match.exactness === Exactness.exact && match.fieldsSetCount === null);
    if (isFinal || bestMatch === undefined || isBetterMatch(match, bestMatch)) bestMatch = match;
    if (isFinal) break;
  }
  state.exactness = Math.min(exactness, bestMatch?.exactness ?? exactness);
  state.fieldsSetCount =
    (bestMatch?.fieldsSetCount ?? null) === null
      ? fieldsSetCount
      : (fieldsSetCount ?? 0) + (bestMatch?.fieldsSetCount as number);
  if (bestMatch !== undefined) state.issues.length = issueStart;
  return bestMatch?.value;
}

export function createUnionSchema(members: readonly Schema[]): Schema {
  const build: SchemaFamily["build"] = (constraints, _isStrict, config) => {
    const choices = members.map((member) => ({ validator: member.build(config), tag: member.shape.tag }));
    const isLeftToRight = constraints.get("union_mode") === "left_to_right";
    return {
      name: `union[${choices.map(({ validator, tag }) => tag ?? validator.name).join(",")}]`,
      rejectsJson: choices.every(({ validator }) => validator.rejectsJson),
      validate(input, state) {
        // Nested unions can validate a member exponentially many times.
        consumeSteps(choices.length);
        return validateUnion(choices, isLeftToRight, input, state);
      },
    };
  };
  return new Schema({ kind: "union", constraints: ["union_mode"], build }, { choices: members });
}

export function createNullableSchema(innerSchema: Schema): Schema {
  return wrapSchema("nullable", innerSchema, (validator) => ({
    name: `nullable[${validator.name}]`,
    validate: (input, state) => (input === null ? null : validator.validate(input, state)),
  }));
}

export const UNION_TYPE_GROUP: TypeGroup = {
  resolve(origin, args, scope) {
    if (origin !== UNION) return undefined;
    const members = args.filter((arg) => arg !== NONE_TYPE).map(scope.resolveSchema);
    const schema = members.length === 1 ? members[0] : createUnionSchema(members);
    return members.length < args.length ? createNullableSchema(schema) : schema;
  },
};
