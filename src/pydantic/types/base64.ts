// Base64Bytes and Base64Str.
import { BASE64_MODULE } from "../../python/modules/base64.ts";
import { call, callMethod } from "../../python/runtime/attributes.ts";
import { isException, VALUE_ERROR } from "../../python/runtime/exceptions.ts";
import { str } from "../../python/runtime/repr.ts";
import { createAnnotated } from "../../python/runtime/type-forms.ts";
import { BYTES, type PyType, STR } from "../../python/runtime/types.ts";
import type { Value } from "../../python/runtime/values.ts";
import { failWithException } from "../validation/exceptions.ts";
import type { TypeGroup } from "../validation/markers.ts";
import { SchemaTransform, SERIALIZER } from "../validation/metadata.ts";
import { createAfterSchema } from "../validation/schema.ts";
import type { ValidationState } from "../validation/validator.ts";

function decodeBytes(bytes: Value, input: Value, state: ValidationState): Value | undefined {
  try {
    return call(BASE64_MODULE.getAttribute("b64decode"), [bytes]);
  } catch (error) {
    if (!isException(error, VALUE_ERROR)) throw error;
    return state.addCustomIssue("base64_decode", `Base64 decoding error: '${str(error)}'`, input);
  }
}

function decodeText(text: Value, input: Value, state: ValidationState): Value | undefined {
  try {
    const bytes = decodeBytes(callMethod(text, "encode", []), input, state);
    return bytes === undefined ? undefined : callMethod(bytes, "decode", []);
  } catch (error) {
    return failWithException(error, input, state);
  }
}

function createEncodedType(type: PyType, name: string, decode: typeof decodeBytes): Value {
  return createAnnotated([type, new SchemaTransform((schema) => createAfterSchema(name, schema, decode)), SERIALIZER]);
}

export const BASE64_TYPE_GROUP: TypeGroup = {
  constants: {
    Base64Bytes: createEncodedType(BYTES, "decode", decodeBytes),
    Base64Str: createEncodedType(STR, "decode_str", decodeText),
  },
};
