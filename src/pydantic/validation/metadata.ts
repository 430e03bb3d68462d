// `Annotated` metadata other than constraints.
import { createBuiltInType, type PyType } from "../../python/runtime/types.ts";
import { PyObject, type Value } from "../../python/runtime/values.ts";
import type { Schema, Scope } from "./schema.ts";

const METADATA = createBuiltInType("metadata", "pydantic");

/** Transforms the schema of the annotated type, as `AfterValidator` does. */
export class SchemaTransform extends PyObject {
  constructor(
    readonly apply: (schema: Schema, scope: Scope) => Schema,
    /** Whether the annotated type's schema is discarded, and so does not need to be buildable. */
    readonly replacesSchema: boolean = false,
  ) {
    super();
  }

  get type(): PyType {
    return METADATA;
  }
}

/** `PlainSerializer` and `WrapSerializer`, which affect only serialization. */
export const SERIALIZER = new SchemaTransform((schema) => schema);

/** `SerializeAsAny`. */
export const SERIALIZE_AS_ANY = new SchemaTransform((schema) => schema);

/** Maps a marker class to the instance that it implies when used uncalled in `Annotated`. */
export const BARE_MARKERS = new Map<Value, Value>();

/** Creates metadata that affects only JSON Schema. */
export function createNoOpMetadata(): Value {
  return new SchemaTransform((schema) => schema);
}

/** Generates the entire schema. `inner` returns the schema of a type with the preceding metadata applied. */
export class SchemaHook extends PyObject {
  readonly type = METADATA;

  constructor(readonly run: (source: Value, inner: (source: Value) => Schema, scope: Scope) => Schema) {
    super();
  }
}
