// list, set, frozenset and tuple.

import { PyDict, PySet, PyTuple } from "../../python/runtime/collections.ts";
import { isException, TYPE_ERROR, Unsupported } from "../../python/runtime/exceptions.ts";
import { tryIterate } from "../../python/runtime/iteration.ts";
import type { NativeBody } from "../../python/runtime/natives.ts";
import { PyBytes } from "../../python/runtime/scalars.ts";
import { ELLIPSIS } from "../../python/runtime/singletons.ts";
import { ANY, GenericAlias } from "../../python/runtime/type-forms.ts";
import { FROZENSET, getType, LIST, type PyType, SET, TUPLE, unwrapPrimitive } from "../../python/runtime/types.ts";
import type { Value } from "../../python/runtime/values.ts";
import { MISSING_FIELD_FAILURE } from "../validation/failures.ts";
import { annotateWithConstraints, rejectUnknownKeywords, type TypeGroup } from "../validation/markers.ts";
import { Schema } from "../validation/schema.ts";
import { allowOmission } from "../validation/signals.ts";
import {
  Exactness,
  isEnabled,
  type SchemaFamily,
  type ValidationState,
  type Validator,
} from "../validation/validator.ts";
import { LengthLimits } from "./lengths.ts";

const CONSTRAINT_NAMES = ["strict", "min_length", "max_length", "fail_fast"];

/** Returns the items of an instance of `type`, or in lax mode of any iterable except str, bytes and dict. */
export function extractItems(
  input: Value,
  type: PyType,
  isStrict: boolean,
  state: ValidationState,
): readonly Value[] | undefined {
  if (!getType(input).isSubtypeOf(type)) {
    if (isStrict || typeof unwrapPrimitive(input) === "string" || input instanceof PyBytes || input instanceof PyDict)
      return undefined;
    state.floorExactness(Exactness.lax);
  }
  if (Array.isArray(input)) return input;
  const iterable = tryIterate(input);
  return iterable && [...iterable];
}

/** A `too_long` error is reported alone, so the issues of earlier items are discarded. */
function discardIssues(state: ValidationState, issueStart: number): void {
  state.issues.length = issueStart;
}

class ListValidator implements Validator {
  readonly rejectsJson: boolean | undefined;
  private readonly initialItemName: string;

  constructor(
    private readonly itemValidator: Validator,
    private readonly lengthLimits: LengthLimits,
    private readonly isStrict: boolean,
    private readonly failsFast: boolean,
  ) {
    this.rejectsJson = lengthLimits.minLength > 0 && itemValidator.rejectsJson;
    this.initialItemName = itemValidator.name;
  }

  /** Unlike other containers, a list uses the final name of a recursive item type once that validator is built. */
  get name(): string {
    return `list[${this.initialItemName === "..." ? this.itemValidator.name : this.initialItemName}]`;
  }

  validate(input: Value, state: ValidationState): Value | undefined {
    const { itemValidator, lengthLimits } = this;
    const rawItems = Array.isArray(input) ? input : extractItems(input, LIST, state.strict ?? this.isStrict, state);
    if (rawItems === undefined) return state.addIssue("list_type", "Input should be a valid list", input);
    const issueStart = state.issues.length;
    // A copy is allocated at the exact size, whereas `push` would over-allocate several times.
    const list = rawItems.slice();
    let itemCount = 0;
    for (let index = 0; index < rawItems.length; index++) {
      const itemIssueStart = state.issues.length;
      const value = itemValidator.validate(rawItems[index], state);
      if (value === undefined && state.issues.length === itemIssueStart) continue;
      if (itemCount === lengthLimits.maxLength) {
        discardIssues(state, issueStart);
        return lengthLimits.failTooLong(rawItems.length, input, state);
      }
      list[itemCount++] = value ?? null;
      if (value !== undefined) continue;
      state.prependLocation(itemIssueStart, index);
      if (this.failsFast) break;
    }
    if (itemCount < list.length) list.length = itemCount;
    return state.issues.length > issueStart ? undefined : lengthLimits.checkLength(list, itemCount, input, state);
  }
}

export function createListSchema(itemSchema: Schema): Schema {
  const build: SchemaFamily["build"] = (constraints, isStrict, config) => {
    const failsFast = isEnabled(constraints, "fail_fast");
    return new ListValidator(
      allowOmission(itemSchema.build(config)),
      new LengthLimits("List", constraints),
      isStrict,
      failsFast,
    );
  };
  return new Schema(
    { kind: "list", constraints: CONSTRAINT_NAMES, build },
    { inner: itemSchema, withInner: createListSchema },
  );
}

function addMember(set: PySet, value: Value, rawItem: Value, state: ValidationState): void {
  try {
    set.add(value);
  } catch (error) {
    if (!isException(error, TYPE_ERROR)) throw error;
    state.addIssue("set_item_not_hashable", "Set items should be hashable", rawItem);
  }
}

function createSetSchema(type: PyType, itemSchema: Schema): Schema {
  const isFrozen = type === FROZENSET;
  const build: SchemaFamily["build"] = (constraints, isStrict, config) => {
    const itemValidator = allowOmission(itemSchema.build(config));
    const lengthLimits = new LengthLimits(isFrozen ? "Frozenset" : "Set", constraints);
    const failsFast = isEnabled(constraints, "fail_fast");
    return {
      name: `${type.name}[${itemValidator.name}]`,
      rejectsJson: isStrict || (lengthLimits.minLength > 0 && itemValidator.rejectsJson),
      validate(input, state) {
        const rawItems = extractItems(input, type, state.strict ?? isStrict, state);
        if (rawItems === undefined)
          return state.addIssue(
            isFrozen ? "frozen_set_type" : "set_type",
            `Input should be a valid ${type.name}`,
            input,
          );
        const issueStart = state.issues.length;
        const set = new PySet([], type);
        for (let index = 0; index < rawItems.length && !(failsFast && state.issues.length > issueStart); index++) {
          const itemIssueStart = state.issues.length;
          const value = itemValidator.validate(rawItems[index], state);
          if (value !== undefined) addMember(set, value, rawItems[index], state);
          state.prependLocation(itemIssueStart, index);
          if (set.size <= lengthLimits.maxLength) continue;
          discardIssues(state, issueStart);
          return lengthLimits.failTooLong("more", input, state);
        }
        return state.issues.length > issueStart ? undefined : lengthLimits.checkLength(set, set.size, input, state);
      },
    };
  };
  return new Schema(
    { kind: type.name, constraints: CONSTRAINT_NAMES, build },
    { inner: itemSchema, withInner: (newInner) => createSetSchema(type, newInner) },
  );
}

/** If `isVariadic`, the single schema applies to any number of items. */
function createTupleSchema(schemas: readonly Schema[], isVariadic: boolean): Schema {
  const build: SchemaFamily["build"] = (constraints, isStrict, config): Validator => {
    const itemValidators = schemas.map((schema) => allowOmission(schema.build(config)));
    const lengthLimits = new LengthLimits("Tuple", constraints);
    const failsFast = isEnabled(constraints, "fail_fast");
    if (failsFast && !isVariadic) throw new Unsupported("fail_fast on a tuple of fixed length");
    const maxLength = isVariadic ? lengthLimits.maxLength : Math.min(itemValidators.length, lengthLimits.maxLength);
    return {
      name: `tuple[${[...itemValidators.map(({ name }) => name), ...(isVariadic ? ["..."] : [])].join(", ")}]`,
      rejectsJson:
        isStrict || ((!isVariadic || lengthLimits.minLength > 0) && itemValidators.some((item) => item.rejectsJson)),
      validate(input, state) {
        const rawItems = extractItems(input, TUPLE, state.strict ?? isStrict, state);
        if (rawItems === undefined) return state.addIssue("tuple_type", "Input should be a valid tuple", input);
        const issueStart = state.issues.length;
        const values: Value[] = [];
        for (
          let index = 0;
          index < (isVariadic ? rawItems.length : itemValidators.length) && values.length <= maxLength;
          index++
        ) {
          const itemIssueStart = state.issues.length;
          const value =
            index < rawItems.length
              ? itemValidators[isVariadic ? 0 : index].validate(rawItems[index], state)
              : state.addIssue(...MISSING_FIELD_FAILURE, input);
          if (value === undefined) state.prependLocation(itemIssueStart, index);
          else values.push(value);
          if (failsFast && state.issues.length > issueStart) return undefined;
        }
        if (values.length > maxLength || (!isVariadic && rawItems.length > itemValidators.length)) {
          discardIssues(state, issueStart);
          return lengthLimits.failTooLong(rawItems.length, input, state, maxLength);
        }
        // Unlike a list, a tuple reports `too_short` in addition to its item issues.
        const tuple = lengthLimits.checkLength(new PyTuple(values), values.length, input, state);
        return state.issues.length > issueStart ? undefined : tuple;
      },
    };
  };
  const shape = isVariadic
    ? { inner: schemas[0], withInner: (newInner: Schema) => createTupleSchema([newInner], true) }
    : {};
  return new Schema({ kind: "tuple", constraints: CONSTRAINT_NAMES, build }, shape);
}

function defineConstrainedCollection(name: string, type: PyType): Record<string, NativeBody> {
  return {
    [`${name}(item_type, *, min_length?, max_length?, **removed)`]: (
      itemType: Value,
      min_length: Value,
      max_length: Value,
      unknownKeywords: Map<string, Value>,
    ) => {
      rejectUnknownKeywords(name, unknownKeywords);
      return annotateWithConstraints(new GenericAlias(type, [itemType]), { min_length, max_length });
    },
  };
}

export const SEQUENCE_TYPE_GROUP: TypeGroup = {
  resolve(origin, args, scope) {
    const resolveItemSchema = (): Schema => scope.resolveSchema(args.length > 0 ? args[0] : ANY);
    if (origin === LIST) return createListSchema(resolveItemSchema());
    if (origin === SET || origin === FROZENSET) return createSetSchema(origin as PyType, resolveItemSchema());
    if (origin !== TUPLE) return undefined;
    return args.length === 0 || args[1] === ELLIPSIS
      ? createTupleSchema([resolveItemSchema()], true)
      : createTupleSchema(args.map(scope.resolveSchema), false);
  },
  functions: {
    ...defineConstrainedCollection("conlist", LIST),
    ...defineConstrainedCollection("conset", SET),
    ...defineConstrainedCollection("confrozenset", FROZENSET),
  },
};
