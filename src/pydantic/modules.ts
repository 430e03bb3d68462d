// The modules that the source may import: Pydantic modules and standard library modules.

import { STANDARD_MODULES } from "../python/modules/index.ts";
import { call } from "../python/runtime/attributes.ts";
import { PyDict } from "../python/runtime/collections.ts";
import { PyModule } from "../python/runtime/natives.ts";
import { createAnnotated, SpecialForm } from "../python/runtime/type-forms.ts";
import type { Value } from "../python/runtime/values.ts";
import { ALIAS_GENERATORS } from "./model/aliases.ts";
import { FIELD_INFO, UNDEFINED } from "./model/field-info.ts";
import { PRIVATE_ATTRIBUTE } from "./model/private-attribute.ts";
import { ANNOTATED_TYPES } from "./types/annotated-types.ts";
import { CORE_SCHEMA_HINT, CORE_SCHEMA_MODULE } from "./types/core-schemas.ts";
import { PYDANTIC_DATACLASSES } from "./types/dataclasses.ts";
import { TYPE_GROUPS } from "./types/index.ts";
import { CardBrandModule } from "./types/payment-cards.ts";
import { registerTypes } from "./validation/annotations.ts";
import { CUSTOM_ERROR, KNOWN_ERROR, USER_ERROR, VALIDATION_ERROR } from "./validation/exceptions.ts";
import { VALIDATION_INFO } from "./validation/functions.ts";
import { BARE_MARKERS, createNoOpMetadata } from "./validation/metadata.ts";
import { OMIT, USE_DEFAULT } from "./validation/signals.ts";

for (const group of TYPE_GROUPS) registerTypes(group);

/** Names that appear only in function annotations, which do not affect validation. */
const TYPE_HINT_NAMES = [
  ...["ValidatorFunctionWrapHandler", "ModelWrapValidatorHandler", "SerializerFunctionWrapHandler"],
  ...["SerializationInfo", "FieldSerializationInfo", "GetCoreSchemaHandler", "GetJsonSchemaHandler"],
];
/** Types that may be imported, and are rejected only when used as a field type. */
const UNSUPPORTED_FIELD_TYPES = "FilePath DirectoryPath NewPath MongoDsn CockroachDsn NatsDsn ImportString".split(" ");

const pydanticModule = new PyModule(
  "pydantic",
  Object.assign(
    {
      ValidationError: VALIDATION_ERROR,
      ValidationInfo: VALIDATION_INFO,
      FieldValidationInfo: VALIDATION_INFO,
      PydanticUserError: USER_ERROR,
    },
    Object.fromEntries([...TYPE_HINT_NAMES, ...UNSUPPORTED_FIELD_TYPES].map((name) => [name, new SpecialForm(name)])),
    ...TYPE_GROUPS.map((group) => group.constants),
  ),
  Object.assign({}, ...TYPE_GROUPS.map((group) => group.functions)),
);

for (const name of ["Strict", "AllowInfNan", "FailFast"]) {
  const marker = pydanticModule.getAttribute(name);
  BARE_MARKERS.set(marker, call(marker, []));
}

/** For each submodule, a pattern for the top-level package names that it also exports. */
const SUBMODULE_EXPORT_PATTERNS: Record<string, RegExp> = {
  types:
    /^(Strict|con|StringConstraints|Positive|Negative|Non|Finite|UUID|Json|Secret|Past|Future|Aware|Naive|AllowInfNan|Base64|Tag|Discriminator|FailFast|ByteSize|OnErrorOmit|GetPydanticSchema|PaymentCardNumber|ImportString)|^(File|Directory|New)Path$/,
  networks: /Url|Email|^IPvAny|Dsn$|^validate_email$/,
  functional_validators:
    /^(field|model)_validator$|Validator$|^(SkipValidation|InstanceOf|ValidateAs|ModelWrapValidatorHandler)$/,
  functional_serializers: /[sS]erializer$|^(SerializeAsAny|SerializationInfo|SerializerFunctionWrapHandler)$/,
  class_validators: /^(root_)?validator$/,
  config: /^(ConfigDict|with_config|Extra|AliasGenerator)$/,
  main: /^(BaseModel|create_model|ConfigDict|ValidationError)$/,
  root_model: /^(Root|Base)Model$/,
  aliases: /^Alias/,
  type_adapter: /^TypeAdapter$/,
  error_wrappers: /^ValidationError$/,
  annotated_handlers: /^Get\w+Handler$/,
  errors: /^PydanticUserError$/,
};

function filterMembers(pattern: RegExp): Record<string, Value> {
  return Object.fromEntries([...pydanticModule.members].filter(([name]) => pattern.test(name)));
}

const coreConstants = {
  PydanticCustomError: CUSTOM_ERROR,
  ValidationError: VALIDATION_ERROR,
  PydanticUndefined: UNDEFINED,
  PydanticKnownError: KNOWN_ERROR,
  PydanticUseDefault: USE_DEFAULT,
  PydanticOmit: OMIT,
  CoreSchema: CORE_SCHEMA_HINT,
};
const toDict = (entries: ReadonlyMap<string, Value>): Value => PyDict.fromEntries(entries);
const coreFunctions = { "InitErrorDetails(**details)": toDict, "ErrorDetails(**details)": toDict };

const PYDANTIC_MODULES = [
  pydanticModule,
  ...Object.entries(SUBMODULE_EXPORT_PATTERNS).map(
    ([name, pattern]) =>
      new (name === "types" ? CardBrandModule : PyModule)(`pydantic.${name}`, filterMembers(pattern)),
  ),
  new PyModule("pydantic.generics", { GenericModel: pydanticModule.getAttribute("BaseModel") }),
  new PyModule("pydantic.fields", {
    ...filterMembers(/^(Field|computed_field|PrivateAttr)$|^Alias/),
    PydanticUndefined: UNDEFINED,
    FieldInfo: FIELD_INFO,
    ModelPrivateAttr: PRIVATE_ATTRIBUTE,
  }),
  new PyModule("pydantic.alias_generators", {}, ALIAS_GENERATORS),
  PYDANTIC_DATACLASSES,
  new PyModule("pydantic_core", coreConstants, coreFunctions),
  CORE_SCHEMA_MODULE,
  new PyModule("pydantic.json_schema", {
    JsonSchemaValue: new SpecialForm("JsonSchemaValue"),
    SkipJsonSchema: new SpecialForm("SkipJsonSchema", ([type]) => createAnnotated([type, createNoOpMetadata()])),
    ...filterMembers(/^(WithJsonSchema|GetJsonSchemaHandler)$/),
  }),
  ANNOTATED_TYPES,
];

export const MODULES: ReadonlyMap<string, PyModule> = new Map(
  [...STANDARD_MODULES, ...PYDANTIC_MODULES].map((module) => [module.name, module]),
);
