import { TypedDictClass, type TypedDictKey } from "../../python/modules/typed-dict.ts";
import { PyDict } from "../../python/runtime/collections.ts";
import { Unsupported } from "../../python/runtime/exceptions.ts";
import { enterRecursiveCall, leaveRecursiveCall } from "../../python/runtime/limits.ts";
import { ANNOTATED, createAnnotated, GenericAlias, NOT_REQUIRED, REQUIRED } from "../../python/runtime/type-forms.ts";
import type { Value } from "../../python/runtime/values.ts";
import { getExtraPolicy } from "../model/field-rules.ts";
import { DICT_TYPE_FAILURE } from "../validation/failures.ts";
import { FieldsValidator } from "../validation/fields.ts";
import type { TypeGroup } from "../validation/markers.ts";
import type { Schema, Scope } from "../validation/schema.ts";
import type { Validator } from "../validation/validator.ts";
import { RecordSchemaBuilder } from "./records.ts";

/** Removes `Required` or `NotRequired` from an annotation. */
function stripQualifier(typeForm: Value, key: TypedDictKey): { annotation: Value; isRequired: boolean } {
  enterRecursiveCall();
  try {
    if (typeof typeForm === "string") return stripQualifier(key.evaluate(typeForm), key);
    if (typeForm instanceof GenericAlias && (typeForm.origin === REQUIRED || typeForm.origin === NOT_REQUIRED))
      return { annotation: typeForm.args[0], isRequired: typeForm.origin === REQUIRED };
    if (!(typeForm instanceof GenericAlias && typeForm.origin === ANNOTATED))
      return { annotation: typeForm, isRequired: key.isTotal };
    const { annotation, isRequired } = stripQualifier(typeForm.args[0], key);
    return { annotation: createAnnotated([annotation, ...typeForm.args.slice(1)]), isRequired };
  } finally {
    leaveRecursiveCall();
  }
}

function createTypedDictSchema(type: TypedDictClass, args: readonly Value[], scope: Scope): Schema {
  const builder = new RecordSchemaBuilder(type, args, scope.config);
  const optionalKeys = new Set<string>();
  for (const [name, key] of type.keys) {
    const { annotation, isRequired } = stripQualifier(key.evaluateAnnotation(), key);
    builder.declareField(name, annotation, undefined, key.evaluate);
    if (!isRequired) optionalKeys.add(name);
  }
  return builder.createSchema("typed-dict", () => {
    const rules = builder.buildRules();
    if (rules.some(({ name }) => name.startsWith("\0"))) throw new Unsupported("a key that starts with NUL");
    for (const rule of rules) if (optionalKeys.has(rule.name)) rule.fallback ??= "omit";
    const fieldsValidator = new FieldsValidator(rules, getExtraPolicy(builder.config));
    const validator: Validator = {
      name: type.name,
      rejectsJson: fieldsValidator.rejectsJson,
      validate(input, state) {
        if (!(input instanceof PyDict)) return state.addIssue(...DICT_TYPE_FAILURE, input);
        const validatedFields = fieldsValidator.validate(input, state);
        return (
          validatedFields &&
          (validatedFields.extras
            ? PyDict.fromEntries([...validatedFields.values.map, ...validatedFields.extras])
            : PyDict.createView(validatedFields.values))
        );
      },
    };
    return builder.applyModelValidators(validator, ["before", "after", "wrap"]);
  });
}

export const TYPED_DICT_TYPE_GROUP: TypeGroup = {
  resolve: (origin, args, scope) =>
    origin instanceof TypedDictClass ? createTypedDictSchema(origin, args, scope) : undefined,
};
