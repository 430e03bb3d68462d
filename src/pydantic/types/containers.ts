// The containers of collections and collections.abc.

import { ABSTRACT_TYPES } from "../../python/modules/collections/abc.ts";
import { Counter } from "../../python/modules/collections/counter.ts";
import { Deque } from "../../python/modules/collections/deque.ts";
import { DefaultDict, OrderedDict, populateDict } from "../../python/modules/collections/dicts.ts";
import { COUNTER, DEFAULT_DICT, DEQUE, ORDERED_DICT } from "../../python/modules/collections/types.ts";
import { type PyDict, PyTuple } from "../../python/runtime/collections.ts";
import { Unsupported } from "../../python/runtime/exceptions.ts";
import { PyBytes } from "../../python/runtime/scalars.ts";
import { ANNOTATED, ANY, GenericAlias, isGenericAlias } from "../../python/runtime/type-forms.ts";
import {
  BOOL,
  DICT,
  FLOAT,
  FROZENSET,
  getType,
  INT,
  isInstance,
  LIST,
  type PyType,
  SET,
  STR,
  TUPLE,
  unwrapPrimitive,
} from "../../python/runtime/types.ts";
import type { Value } from "../../python/runtime/values.ts";
import { FieldInfo } from "../model/field-info.ts";
import { createUserError } from "../validation/exceptions.ts";
import { createInstanceFailure } from "../validation/failures.ts";
import type { TypeGroup } from "../validation/markers.ts";
import { Schema, type Scope } from "../validation/schema.ts";
import { rejectSignals } from "../validation/signals.ts";
import { Exactness, type SchemaFamily } from "../validation/validator.ts";
import { createDictSchema } from "./dicts.ts";
import { createListSchema } from "./sequences.ts";

/** Maps abstract types to the built-in types that Pydantic validates them as. */
const CONCRETE_TYPES = new Map<Value, PyType>([
  [ABSTRACT_TYPES.MutableSequence, LIST],
  [ABSTRACT_TYPES.MutableSet, SET],
  [ABSTRACT_TYPES.Set, FROZENSET],
  [ABSTRACT_TYPES.Mapping, DICT],
  [ABSTRACT_TYPES.MutableMapping, DICT],
]);

/** The default factory of a defaultdict, keyed by its value type. */
const DEFAULT_FACTORIES = new Map<Value, PyType>([
  ...CONCRETE_TYPES,
  [ABSTRACT_TYPES.Sequence, TUPLE],
  ...[TUPLE, LIST, SET, FLOAT, INT, STR, BOOL].map((type): [Value, PyType] => [type, type]),
]);

function createSequenceSchema(itemType: Value, scope: Scope): Schema {
  const schema = createListSchema(scope.resolveSchema(itemType));
  const build: SchemaFamily["build"] = (_constraints, _isStrict, config) => {
    const listValidator = rejectSignals(schema.build(config), "a Sequence");
    const pythonName =
      itemType === ANY ? "is-instance[Sequence]" : "chain[is-instance[Sequence],function-wrap[sequence_validator()]]";
    return {
      name: `json-or-python[json=${listValidator.name},python=${pythonName}]`,
      validate(input, state) {
        if (!isInstance(input, ABSTRACT_TYPES.Sequence))
          return state.addIssue(...createInstanceFailure("Sequence"), input);
        if (itemType === ANY) return input;
        if (Array.isArray(input)) return listValidator.validate(input, state);
        const type = getType(input);
        if (typeof unwrapPrimitive(input) === "string" || input instanceof PyBytes)
          return state.addCustomIssue(
            "sequence_str",
            `'${type.name}' instances are not allowed as a Sequence value`,
            input,
          );
        if (type !== TUPLE) throw new Unsupported(`a ${type.name} as a Sequence`);
        const value = listValidator.validate([...(input as PyTuple).items], state);
        return value && new PyTuple(value as Value[]);
      },
    };
  };
  return new Schema({ kind: "json-or-python", constraints: [], build });
}

interface ContainerConversion {
  type: PyType;
  /** The type name used in the strict-mode error. */
  label: string;
  /** Returns the name of the converting function validator, given the name of the list or dict validator. */
  formatName(innerName: string): string;
  convert(container: Value, input: Value): Value;
}

/** Validates a built-in list or dict, and converts it to `type`. Strict mode accepts only an instance of `type`. */
function createConversionSchema(baseSchema: Schema, { type, label, formatName, convert }: ContainerConversion): Schema {
  const build: SchemaFamily["build"] = (_constraints, isStrict, config) => {
    const innerValidator = rejectSignals(baseSchema.withConstraint("strict", false).build(config), `a ${type.name}`);
    const laxName = formatName(innerValidator.name);
    const instanceCheckName = `json-or-python[json=${innerValidator.name},python=is-instance[${label}]]`;
    return {
      name: `lax-or-strict[lax=${laxName},strict=chain[${instanceCheckName},${laxName}]]`,
      rejectsJson: isStrict,
      validate(input, state) {
        if (!isInstance(input, type)) {
          if (state.strict ?? isStrict) return state.addIssue(...createInstanceFailure(label), input);
          state.floorExactness(Exactness.lax);
        }
        const value = innerValidator.validate(input, state);
        return value === undefined ? undefined : convert(value, input);
      },
    };
  };
  return new Schema({ kind: "lax-or-strict", constraints: ["strict"], build });
}

function inferDefaultFactory(valueType: Value): Value {
  const field = isGenericAlias(valueType, ANNOTATED)
    ? valueType.args.find((arg) => arg instanceof FieldInfo)
    : undefined;
  const form = valueType as Value;
  const factory =
    field?.getSetting("default_factory") ?? DEFAULT_FACTORIES.get(form instanceof GenericAlias ? form.origin : form);
  if (factory === undefined) throw createUserError("Unable to infer a default factory for the values of a defaultdict");
  return factory;
}

function createMappingSchema(type: PyType, keyType: Value, valueType: Value, scope: Scope): Schema {
  const factory = type === DEFAULT_DICT ? inferDefaultFactory(valueType) : null;
  const createEmptyMapping = (input: Value): PyDict => {
    if (type === DEFAULT_DICT) return new DefaultDict(input instanceof DefaultDict ? input.factory : factory);
    return type === COUNTER ? new Counter() : new OrderedDict();
  };
  return createConversionSchema(createDictSchema(scope.resolveSchema(keyType), scope.resolveSchema(valueType)), {
    type,
    label: type.name,
    // Pydantic's name for a defaultdict validator contains a memory address.
    formatName: (innerName) =>
      factory ? "function-wrap[defaultdict_validator()]" : `function-after[${type.name}(), ${innerName}]`,
    convert: (container, input) => populateDict(createEmptyMapping(input), (container as PyDict).entries()),
  });
}

const DEQUE_CONVERSION: ContainerConversion = {
  type: DEQUE,
  label: "Deque",
  formatName: () => "function-wrap[deque_validator()]",
  convert: (container, input) => new Deque(container as Value[], input instanceof Deque ? input.maxLength : null),
};

export const CONTAINER_TYPE_GROUP: TypeGroup = {
  resolve(origin, args, scope) {
    const concreteType = CONCRETE_TYPES.get(origin);
    if (concreteType) return scope.resolveSchema(new GenericAlias(concreteType, args));
    const [firstArg = ANY, secondArg = ANY] = args;
    switch (origin) {
      case ABSTRACT_TYPES.Sequence:
        return createSequenceSchema(firstArg, scope);
      case DEQUE:
        return createConversionSchema(createListSchema(scope.resolveSchema(firstArg)), DEQUE_CONVERSION);
      case COUNTER:
        return createMappingSchema(COUNTER, firstArg, INT, scope);
      case DEFAULT_DICT:
      case ORDERED_DICT:
        return createMappingSchema(origin as PyType, firstArg, secondArg, scope);
      default:
        return undefined;
    }
  },
};
