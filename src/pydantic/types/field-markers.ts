// Pydantic's `Annotated` metadata that is not specific to one type.

import type { NativeBody } from "../../python/runtime/natives.ts";
import { createAnnotated, SpecialForm } from "../../python/runtime/type-forms.ts";
import type { Value } from "../../python/runtime/values.ts";
import { captureValue } from "../captures.ts";
import { createCallbackSchema, toCallback, type ValidatorMode } from "../validation/functions.ts";
import { createMarkerClass, type TypeGroup } from "../validation/markers.ts";
import {
  BARE_MARKERS,
  createNoOpMetadata,
  SchemaTransform,
  SERIALIZE_AS_ANY,
  SERIALIZER,
} from "../validation/metadata.ts";
import { ANY_SCHEMA } from "../validation/schema.ts";

function createValidatorMarker(mode: ValidatorMode): NativeBody {
  return (target: Value) => {
    captureValue(target);
    return new SchemaTransform(
      (schema) => createCallbackSchema(mode, toCallback(target, mode), schema),
      mode === "plain",
    );
  };
}

const skipValidationMetadata = new SchemaTransform(() => ANY_SCHEMA, true);
const SKIP_VALIDATION = new SpecialForm("SkipValidation", ([type]) => createAnnotated([type, skipValidationMetadata]));
BARE_MARKERS.set(SKIP_VALIDATION, skipValidationMetadata);

export const FIELD_MARKER_TYPE_GROUP: TypeGroup = {
  constants: {
    SkipValidation: SKIP_VALIDATION,
    SerializeAsAny: new SpecialForm("SerializeAsAny", ([type]) => createAnnotated([type, SERIALIZE_AS_ANY])),
  },
  functions: {
    "BeforeValidator(func, json_schema_input_type?)": createValidatorMarker("before"),
    "AfterValidator(func)": createValidatorMarker("after"),
    "WrapValidator(func, json_schema_input_type?)": createValidatorMarker("wrap"),
    "PlainValidator(func, json_schema_input_type?)": createValidatorMarker("plain"),
    "Strict(strict?)": createMarkerClass("strict", true),
    "AllowInfNan(allow_inf_nan?)": createMarkerClass("allow_inf_nan", true),
    "FailFast(fail_fast?)": createMarkerClass("fail_fast", true),
    "PlainSerializer(*args, **options)": () => SERIALIZER,
    "WrapSerializer(*args, **options)": () => SERIALIZER,
    "WithJsonSchema(*args, **options)": createNoOpMetadata,
  },
};
