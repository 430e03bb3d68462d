// Iterable fields, whose items are validated lazily during iteration.
import { ABSTRACT_TYPES } from "../../python/modules/collections/abc.ts";
import { Unsupported } from "../../python/runtime/exceptions.ts";
import { PyIterator, tryIterate } from "../../python/runtime/iteration.ts";
import { ANY } from "../../python/runtime/type-forms.ts";
import { createBuiltInType } from "../../python/runtime/types.ts";
import type { Value } from "../../python/runtime/values.ts";
import { ValidationError } from "../validation/exceptions.ts";
import type { TypeGroup } from "../validation/markers.ts";
import { Schema } from "../validation/schema.ts";
import { rejectSignals } from "../validation/signals.ts";
import { type SchemaFamily, ValidationState, type Validator } from "../validation/validator.ts";

const VALIDATOR_ITERATOR = createBuiltInType("ValidatorIterator", "pydantic_core._pydantic_core");
VALIDATOR_ITERATOR.unsupportedAttributes.add("index");

class ValidatorIterator extends PyIterator {
  override repr(): string {
    throw new Unsupported("showing the value of an Iterable field");
  }

  override copy(): Value {
    throw new Unsupported("copying or dumping the value of an Iterable field");
  }
}

/** Unlike a generator, the returned iterator continues after an invalid item. */
function createValidatingIterator(
  items: Iterable<Value>,
  itemValidator: Validator,
  outerState: ValidationState,
): Iterator<Value> {
  const sourceIterator = items[Symbol.iterator]();
  const { data, fieldName, context, strict } = outerState;
  let index = 0;
  return {
    next() {
      const result = sourceIterator.next();
      if (result.done) return result;
      const state = Object.assign(new ValidationState(), { data, fieldName, context, strict });
      const value = itemValidator.validate(result.value, state);
      state.prependLocation(0, index++);
      if (value === undefined) throw new ValidationError(VALIDATOR_ITERATOR.name, state.issues);
      return { done: false, value };
    },
  };
}

function createIterableSchema(itemSchema: Schema): Schema {
  const build: SchemaFamily["build"] = (constraints, _isStrict, config) => {
    if (constraints.size > 0 || config.has("hide_input_in_errors")) throw new Unsupported("this Iterable field");
    const itemValidator = rejectSignals(itemSchema.build(config), "an Iterable");
    return {
      name: `generator[${itemValidator.name}]`,
      validate(input, state) {
        const iterable = tryIterate(input);
        if (iterable === undefined) return state.addIssue("iterable_type", "Input should be iterable", input);
        return new ValidatorIterator(createValidatingIterator(iterable, itemValidator, state), VALIDATOR_ITERATOR);
      },
    };
  };
  return new Schema({ kind: "generator", constraints: ["min_length", "max_length", "strict"], build });
}

export const ITERABLE_TYPE_GROUP: TypeGroup = {
  resolve: (origin, [itemType = ANY], scope) =>
    origin === ABSTRACT_TYPES.Iterable ? createIterableSchema(scope.resolveSchema(itemType)) : undefined,
};
