// Models as field types, and the names used to declare a model.

import { PyDict } from "../../python/runtime/collections.ts";
import { PyModule } from "../../python/runtime/natives.ts";
import type { Value } from "../../python/runtime/values.ts";
import { ALIAS_FUNCTIONS } from "../model/aliases.ts";
import { BARE_MODEL_SCHEMA } from "../model/bare-model.ts";
import { createRootModel } from "../model/base-model.ts";
import { DECORATORS } from "../model/decorators.ts";
import { createField } from "../model/field-info.ts";
import { BASE_MODEL, ModelClass } from "../model/model-class.ts";
import { createModelSchema } from "../model/model-validator.ts";
import { PrivateAttribute } from "../model/private-attribute.ts";
import type { TypeGroup } from "../validation/markers.ts";
import type { Options } from "../validation/validator.ts";

export const MODEL_TYPE_GROUP: TypeGroup = {
  resolve: (origin) =>
    origin instanceof ModelClass ? createModelSchema(origin) : origin === BASE_MODEL ? BARE_MODEL_SCHEMA : undefined,
  constants: {
    BaseModel: BASE_MODEL,
    RootModel: createRootModel(),
    Extra: new PyModule("Extra", { allow: "allow", ignore: "ignore", forbid: "forbid" }),
  },
  functions: {
    ...DECORATORS,
    ...ALIAS_FUNCTIONS,
    "Field(default?, **options)": createField,
    "PrivateAttr(default?, **options)": (defaultValue: Value | undefined, options: Options) =>
      new PrivateAttribute(defaultValue, options),
    "ConfigDict(base?, **settings)": (base: Value | undefined, settings: Options) =>
      PyDict.fromEntries([...(base instanceof PyDict ? base.entries() : []), ...settings]),
  },
};
