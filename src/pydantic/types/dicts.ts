import { PyDict } from "../../python/runtime/collections.ts";
import { createTypeError } from "../../python/runtime/exceptions.ts";
import { ANY } from "../../python/runtime/type-forms.ts";
import { DICT } from "../../python/runtime/types.ts";
import type { Value } from "../../python/runtime/values.ts";
import { DICT_TYPE_FAILURE } from "../validation/failures.ts";
import { toLocationSegment } from "../validation/fields.ts";
import type { TypeGroup } from "../validation/markers.ts";
import { Schema } from "../validation/schema.ts";
import { allowOmission, rejectSignals } from "../validation/signals.ts";
import type { SchemaFamily } from "../validation/validator.ts";
import { LengthLimits } from "./lengths.ts";

export function createDictSchema(keySchema: Schema, valueSchema: Schema): Schema {
  const build: SchemaFamily["build"] = (constraints, _isStrict, config) => {
    const [keyValidator, valueValidator] = [
      rejectSignals(keySchema.build(config), "a key"),
      allowOmission(valueSchema.build(config)),
    ];
    const lengthLimits = new LengthLimits("Dictionary", constraints);
    return {
      name: `dict[${keyValidator.name},${valueValidator.name}]`,
      rejectsJson: lengthLimits.minLength > 0 && (keyValidator.rejectsJson || valueValidator.rejectsJson),
      validate(input, state) {
        if (!(input instanceof PyDict)) return state.addIssue(...DICT_TYPE_FAILURE, input);
        const issueStart = state.issues.length;
        const dict = new PyDict();
        for (const hash of input.table.keys()) {
          const rawValue = input.table.get(hash) as Value;
          const entryIssueStart = state.issues.length;
          const rawKey = input.getOriginalKey(hash);
          const validKey = keyValidator.validate(rawKey, state);
          state.prependLocation(entryIssueStart, "[key]");
          const validValue = valueValidator.validate(rawValue, state);
          if (validKey !== undefined && validValue !== undefined) dict.set(validKey, validValue);
          else state.prependLocation(entryIssueStart, toLocationSegment(rawKey));
        }
        return state.issues.length > issueStart ? undefined : lengthLimits.checkLength(dict, dict.size, input, state);
      },
    };
  };
  const family = { kind: "dict", constraints: ["strict", "min_length", "max_length"], build };
  return new Schema(family, { inner: valueSchema, withInner: (newInner) => createDictSchema(keySchema, newInner) });
}

export const DICT_TYPE_GROUP: TypeGroup = {
  resolve(origin, args, scope) {
    if (origin !== DICT) return undefined;
    if (args.length === 1) throw createTypeError("Expected two type arguments for <class 'dict'>, got 1");
    const [keyType = ANY, valueType = ANY] = args;
    return createDictSchema(scope.resolveSchema(keyType), scope.resolveSchema(valueType));
  },
};
