// Helpers for declaring Pydantic's built-in types.

import { createTypeError } from "../../python/runtime/exceptions.ts";
import type { NativeBody } from "../../python/runtime/natives.ts";
import { repr } from "../../python/runtime/repr.ts";
import { createAnnotated } from "../../python/runtime/type-forms.ts";
import { createBuiltInType, type PyType } from "../../python/runtime/types.ts";
import { PyObject, type Value } from "../../python/runtime/values.ts";
import type { SchemaHook } from "./metadata.ts";
import type { Schema, Scope } from "./schema.ts";
import { checkSetting } from "./settings.ts";
import type { Constraints, SchemaFamily } from "./validator.ts";

const METADATA = createBuiltInType("BaseMetadata", "annotated_types");

/** Constraints inside `Annotated`. */
export class ConstraintSet extends PyObject {
  readonly constraints: Constraints;

  /** Omits constraints whose value is None or undefined. */
  constructor(constraints: Iterable<readonly [string, Value | undefined]>) {
    super();
    const definedConstraints = new Map<string, Value>();
    for (const [name, limit] of constraints)
      if (limit !== undefined && limit !== null) definedConstraints.set(name, limit);
    definedConstraints.forEach(checkSetting);
    this.constraints = definedConstraints;
  }

  get type(): PyType {
    return METADATA;
  }
}

/** A single constraint with a dedicated class, such as `Gt(0)`. It appears in the name of a generic model. */
export class ConstraintMarker extends ConstraintSet {
  constructor(
    private readonly constraint: string,
    private readonly limit: Value | undefined,
  ) {
    super([[constraint, limit]]);
  }

  get className(): string {
    const words = this.constraint.replace("length", "len").split("_");
    return words.map((word) => word[0].toUpperCase() + word.slice(1)).join("");
  }

  /**
   * In a generic model's name, Pydantic shows the repr of its own markers, and only the class name of annotated_types
   * markers.
   */
  get displayName(): string {
    return ["strict", "allow_inf_nan", "fail_fast"].includes(this.constraint) ? this.repr() : this.className;
  }

  override repr(): string {
    return `${this.className}(${this.constraint}=${repr(this.limit ?? null)})`;
  }
}

/** Returns the constructor of a marker class such as `Gt`. */
export function createMarkerClass(constraint: string, defaultLimit?: Value): NativeBody {
  return (limit: Value | undefined = defaultLimit) => new ConstraintMarker(constraint, limit);
}

/** Returns `Annotated[type, ...]` with one marker, such as `PositiveInt`. */
export function annotateWithMarker(type: Value, constraint: string, limit: Value): Value {
  return createAnnotated([type, new ConstraintMarker(constraint, limit)]);
}

/** Returns `Annotated[type, ...]` with `constraints`, as `conlist` does. */
export function annotateWithConstraints(type: Value, constraints: Record<string, Value | undefined>): Value {
  return createAnnotated([type, new ConstraintSet(Object.entries(constraints))]);
}

/**
 * Raises TypeError for an unknown keyword, such as Pydantic 1's `regex`. Only for functions with a complete keyword
 * list.
 */
export function rejectUnknownKeywords(name: string, unknownKeywords: ReadonlyMap<string, Value>): void {
  const [firstKeyword] = unknownKeywords.keys();
  if (firstKeyword !== undefined)
    throw createTypeError(`${name}() got an unexpected keyword argument '${firstKeyword}'`);
}

/**
 * Defines a function of keyword-only constraints, such as `conint`. Without `type`, the function returns only the
 * metadata.
 */
export function defineConstraintFunction(name: string, keywords: string, type?: Value): Record<string, NativeBody> {
  const names = keywords.split(" ");
  const createAnnotation = (...values: (Value | undefined)[]): Value => {
    rejectUnknownKeywords(name, values[names.length] as unknown as ReadonlyMap<string, Value>);
    const constraintSet = new ConstraintSet(names.map((keyword, index) => [keyword, values[index]]));
    return type === undefined ? constraintSet : createAnnotated([type, constraintSet]);
  };
  return { [`${name}(*, ${names.map((keyword) => `${keyword}?`).join(", ")}, **others)`]: createAnnotation };
}

/** The types and functions that one module in types/ registers. */
export interface TypeGroup {
  /** Keyed by the annotation value. */
  families?: [Value, SchemaFamily][];
  /** Resolves generic and user-defined types. `args` are the type arguments. Returns undefined for any other type. */
  resolve?(origin: Value, args: readonly Value[], scope: Scope): Schema | undefined;
  /** Returns the hook of a metadata item that generates the entire schema, or undefined for any other item. */
  findSchemaHook?(item: Value): SchemaHook | undefined;
  /** Constants exported by the `pydantic` module. */
  constants?: Record<string, Value>;
  /** Functions exported by the `pydantic` module, keyed by signature. */
  functions?: Record<string, NativeBody>;
}
