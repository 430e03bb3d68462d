// Discriminated unions.

import { call, tryGetAttribute } from "../../python/runtime/attributes.ts";
import { PyDict } from "../../python/runtime/collections.ts";
import { createTypeError, Unsupported } from "../../python/runtime/exceptions.ts";
import { computeHashKey } from "../../python/runtime/hashing.ts";
import { repr, str } from "../../python/runtime/repr.ts";
import { getType } from "../../python/runtime/types.ts";
import type { Value } from "../../python/runtime/values.ts";
import { captureValue } from "../captures.ts";
import { createUserError } from "../validation/exceptions.ts";
import { MODEL_ATTRIBUTES_FAILURE } from "../validation/failures.ts";
import { toLocationSegment } from "../validation/fields.ts";
import { getCallableName } from "../validation/functions.ts";
import type { TypeGroup } from "../validation/markers.ts";
import { SchemaTransform } from "../validation/metadata.ts";
import { Schema } from "../validation/schema.ts";
import type { SchemaFamily, ValidationState } from "../validation/validator.ts";
import { LiteralLookup } from "./literals.ts";
import { createNullableSchema } from "./unions.ts";

interface TagExtractor {
  /** The discriminator as displayed in error messages. */
  label: string;
  /** Returns the tag, undefined if `input` has no tag, or null after adding an issue. */
  extractTag(input: Value, state: ValidationState): { tag: Value } | undefined | null;
  customError?: readonly [type: string, message: string];
}

class Discriminator extends SchemaTransform {
  constructor(
    readonly selector: Value,
    readonly customError: TagExtractor["customError"],
  ) {
    super((schema) => applyDiscriminator(schema, this));
    captureValue(selector);
  }
}

function createTaggedUnionSchema(
  members: readonly (readonly [tag: Value, schema: Schema])[],
  extractor: TagExtractor,
): Schema {
  const build: SchemaFamily["build"] = (_constraints, _isStrict, config) => {
    const validators = members.map(([tag, schema]) => [tag, schema.build(config)] as const);
    const lookup = new LiteralLookup(validators);
    const expectedTags = members.map(([tag]) => repr(tag)).join(", ");
    const addIssue = (type: string, message: string, input: Value, state: ValidationState): undefined => {
      state.addIssue(...(extractor.customError ?? [type, message]), input);
      state.issues[state.issues.length - 1].isCustom = extractor.customError !== undefined;
    };
    return {
      name: `tagged-union[${validators.map(([, { name }]) => name).join(",")}]`,
      rejectsJson: validators.every(([, { rejectsJson }]) => rejectsJson),
      validate(input, state) {
        const extractedTag = extractor.extractTag(input, state);
        if (extractedTag === null) return undefined;
        if (extractedTag === undefined)
          return addIssue(
            "union_tag_not_found",
            `Unable to extract tag using discriminator ${extractor.label}`,
            input,
            state,
          );
        const validator = lookup.findValue(extractedTag.tag);
        if (validator === undefined) {
          const message = `Input tag '${str(extractedTag.tag)}' found using ${extractor.label} does not match any of the expected tags: ${expectedTags}`;
          return addIssue("union_tag_invalid", message, input, state);
        }
        const issueStart = state.issues.length;
        const value = validator.validate(input, state);
        state.prependLocation(issueStart, toLocationSegment(extractedTag.tag));
        return value;
      },
    };
  };
  return new Schema(
    { kind: "tagged-union", constraints: ["strict"], build },
    { choices: [...new Set(members.map(([, schema]) => schema))] },
  );
}

function collectFieldTags({ kind, shape }: Schema, name: string): readonly Value[] {
  if (shape.literals) return shape.literals;
  if (kind === "union") return (shape.choices as Schema[]).flatMap((choice) => collectFieldTags(choice, name));
  if (kind === "function-after") return collectFieldTags(shape.inner as Schema, name);
  throw createUserError(`the field '${name}' must be of type \`Literal\`, with no before, wrap or plain validator`);
}

/** Returns the tags that select one union member. Adds each alias of the discriminator field to `aliases`. */
function collectMemberTags(schema: Schema, name: string, aliases: Set<string>): readonly Value[] {
  const { kind, shape } = schema;
  schema.assertNotOpaque("a discriminator");
  if (shape.choices) return shape.choices.flatMap((choice) => collectMemberTags(choice, name, aliases));
  if (shape.inner && (kind === "nullable" || kind.startsWith("function-")))
    return collectMemberTags(shape.inner, name, aliases);
  if (kind === "root-model") throw new Unsupported("a RootModel in a discriminated union");
  if (!shape.getField)
    throw createTypeError(`The core schema type '${kind}' is not a valid discriminated union variant`);
  const field = shape.getField(name);
  if (field === undefined) throw createUserError(`a member of the union needs a discriminator field for key '${name}'`);
  aliases.add(field.alias);
  return collectFieldTags(field.schema, name);
}

function discriminateByField(choices: readonly Schema[], name: string): Schema {
  const aliases = new Set<string>();
  const members = choices.flatMap((choice) =>
    [...new Set(collectMemberTags(choice, name, aliases))].map((tag) => [tag, choice] as const),
  );
  if (aliases.size > 1) throw createUserError(`Aliases for discriminator '${name}' must be the same`);
  if (new Set(members.map(([tag]) => computeHashKey(tag))).size < members.length)
    throw createTypeError(`a value for discriminator '${name}' is mapped to multiple choices`);
  const keys = [...new Set([name, ...aliases])];
  return createTaggedUnionSchema(members, {
    label: keys.map((key) => `'${key}'`).join(" | "),
    extractTag(input, state) {
      if (!(input instanceof PyDict) && getType(input).isBuiltIn) {
        state.addIssue(...MODEL_ATTRIBUTES_FAILURE, input);
        return null;
      }
      const tag = keys
        .map((key) => (input instanceof PyDict ? input.get(key) : tryGetAttribute(input, key)))
        .find((candidate) => candidate !== undefined);
      return tag === undefined ? undefined : { tag };
    },
  });
}

function discriminateByFunction(choices: readonly Schema[], { selector, customError }: Discriminator): Schema {
  const members = choices.map((choice) => {
    if (choice.shape.tag === undefined)
      throw createUserError("`Tag` not provided for a choice used with `Discriminator`");
    return [choice.shape.tag, choice] as const;
  });
  const extractTag = (input: Value): { tag: Value } | undefined => {
    const tag = call(selector, [input]);
    return tag === null ? undefined : { tag };
  };
  return createTaggedUnionSchema(members, { label: `${getCallableName(selector)}()`, extractTag, customError });
}

function flattenUnion(schema: Schema): readonly Schema[] {
  return schema.kind === "union" && schema.shape.tag === undefined
    ? (schema.shape.choices as Schema[]).flatMap(flattenUnion)
    : [schema];
}

/** `discriminator` is a field's name, or a `Discriminator`. */
export function applyDiscriminator(schema: Schema, discriminator: Value): Schema {
  schema.assertNotOpaque("a discriminator");
  if (schema.kind === "nullable")
    return createNullableSchema(applyDiscriminator(schema.shape.inner as Schema, discriminator));
  const selector = discriminator instanceof Discriminator ? discriminator.selector : discriminator;
  if (typeof selector === "string") return discriminateByField(flattenUnion(schema), selector);
  if (!(discriminator instanceof Discriminator))
    throw new Unsupported("a discriminator that is not a str or Discriminator");
  return discriminateByFunction(flattenUnion(schema), discriminator);
}

export const TAGGED_UNION_TYPE_GROUP: TypeGroup = {
  functions: {
    "Discriminator(discriminator, custom_error_type?, custom_error_message?, custom_error_context?)": (
      selector: Value,
      type: Value = null,
      message: Value = null,
    ) => new Discriminator(selector, type === null ? undefined : [str(type), str(message)]),
    "Tag(tag)": (tag: Value) =>
      new SchemaTransform(
        ({ family, shape, constraints }) => new Schema(family, { ...shape, tag: str(tag) }, constraints),
      ),
  },
};
