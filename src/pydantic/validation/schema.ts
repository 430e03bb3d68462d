import { isTrue } from "../../python/runtime/comparison.ts";
import { Unsupported } from "../../python/runtime/exceptions.ts";
import { consumeSteps } from "../../python/runtime/limits.ts";
import type { Value } from "../../python/runtime/values.ts";
import {
  type Config,
  type Constraints,
  Exactness,
  type SchemaFamily,
  type ValidationState,
  type Validator,
} from "./validator.ts";

/** The context in which an annotation is resolved. */
export interface Scope {
  readonly config: Config;
  /** The class that `Self` refers to. */
  readonly owner: Value;
  /** Evaluates a forward reference. */
  evaluate(expression: string): Value;
  /** Returns the schema of another annotation in this scope. */
  resolveSchema(annotation: Value): Schema;
}

export interface FieldShape {
  schema: Schema;
  alias: string;
}

/** The structure of a schema, exposed for discriminating unions and for constraining inner schemas. */
export interface SchemaShape {
  /** The schema wrapped by a nullable or a validator function, or a list's item schema. `withInner` replaces it. */
  inner?: Schema;
  withInner?(inner: Schema): Schema;
  /** A union's members. */
  choices?: readonly Schema[];
  /** A literal's values. */
  literals?: readonly Value[];
  /** Returns a field of a model, dataclass or TypedDict. */
  getField?(name: string): FieldShape | undefined;
  /** Set by `Tag` metadata. */
  tag?: string;
}

const EMPTY_CONSTRAINTS: Constraints = new Map();

/**
 * A type with its accumulated constraints. As in pydantic-core, schemas are composed first and then compiled to
 * validators.
 */
export class Schema {
  constructor(
    readonly family: SchemaFamily,
    readonly shape: SchemaShape = {},
    readonly constraints: Constraints = EMPTY_CONSTRAINTS,
  ) {}

  get kind(): string {
    return this.family.kind;
  }

  withConstraint(name: string, value: Value): Schema {
    return new Schema(this.family, this.shape, new Map(this.constraints).set(name, value));
  }

  /** Pydantic's handling of the inner schemas of these two kinds is not implemented. */
  assertNotOpaque(construct: string): void {
    if (this.kind === "default") throw new Unsupported(`${construct} around OnErrorOmit`);
    if (this.kind === "definition-ref") throw new Unsupported(`${construct} on a recursive type alias`);
  }

  build(config: Config): Validator {
    // Schemas that share subschemas can expand to exponentially many validators.
    consumeSteps(16);
    return this.family.build(
      this.constraints,
      isTrue(this.constraints.get("strict") ?? config.get("strict") ?? false),
      config,
    );
  }
}

/** Creates a schema that wraps `inner` and accepts no constraints itself. */
export function wrapSchema(kind: string, inner: Schema, wrap: (inner: Validator, config: Config) => Validator): Schema {
  const family: SchemaFamily = {
    kind,
    constraints: [],
    build: (_constraints, _isStrict, config) => wrap(inner.build(config), config),
  };
  return new Schema(family, { inner, withInner: (newInner) => wrapSchema(kind, newInner, wrap), tag: inner.shape.tag });
}

/** Creates a pydantic-core `function-after` schema. `postprocess` receives each value that passes `schema`. */
export function createAfterSchema(
  functionName: string,
  schema: Schema,
  postprocess: (value: Value, input: Value, state: ValidationState) => Value | undefined,
): Schema {
  return wrapSchema("function-after", schema, (inner) => ({
    name: `function-after[${functionName}(), ${inner.name}]`,
    rejectsJson: inner.rejectsJson,
    validate(input, state) {
      const value = inner.validate(input, state);
      return value === undefined ? undefined : postprocess(value, input, state);
    },
  }));
}

export const ANY_SCHEMA = new Schema({
  kind: "any",
  constraints: [],
  build: () => ({ name: "any", validate: validateAny }),
});

function validateAny(input: Value, state: ValidationState): Value {
  // In a smart union, Any ranks below a member that matches exactly.
  state.floorExactness(Exactness.strict);
  return input;
}
