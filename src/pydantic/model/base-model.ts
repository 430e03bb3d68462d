// The members of BaseModel and RootModel.

import { SUBCLASSABLE_BUILT_INS, toBaseClass } from "../../python/runtime/classes.ts";
import { PyDict } from "../../python/runtime/collections.ts";
import { isTrue } from "../../python/runtime/comparison.ts";
import { deepCopy } from "../../python/runtime/copy.ts";
import { createTypeError, Unsupported } from "../../python/runtime/exceptions.ts";
import { callSpecialMethod } from "../../python/runtime/instances.ts";
import { consumeStepsForObject } from "../../python/runtime/limits.ts";
import { defineMembers } from "../../python/runtime/natives.ts";
import { str } from "../../python/runtime/repr.ts";
import { TypeVariable } from "../../python/runtime/type-forms.ts";
import {
  BUILT_IN_ATTRIBUTE_NAMES,
  type ClassDefinition,
  createBuiltInType,
  type PyType,
} from "../../python/runtime/types.ts";
import { PyObject, type Value } from "../../python/runtime/values.ts";
import { recordModel } from "../captures.ts";
import { createUserError } from "../validation/exceptions.ts";
import { getDefaultValue } from "../validation/fields.ts";
import { type Options, ValidationState } from "../validation/validator.ts";
import { dumpModel } from "./dump.ts";
import { dumpModelJson } from "./dump-json.ts";
import { getFieldDefault } from "./field-rules.ts";
import { validateJson } from "./json-mode.ts";
import { BASE_MODEL, ModelClass, ROOT_MODEL } from "./model-class.ts";
import { ModelInstance } from "./model-instance.ts";
import { getModelValidator } from "./model-validator.ts";

function requireModelClass(type: PyType): ModelClass {
  if (!(type instanceof ModelClass))
    throw createUserError("Pydantic models should inherit from BaseModel, BaseModel cannot be instantiated directly");
  return type;
}

/** An attribute that is read the same way on a class and on its instances. */
class ClassProperty extends PyObject {
  readonly type = createBuiltInType("property");

  constructor(private readonly getValue: (model: ModelClass) => Value) {
    super();
  }

  override bind(_instance: Value | undefined, owner: PyType): Value {
    return this.getValue(requireModelClass(owner));
  }
}

function initializeModel(self: ModelInstance, args: readonly Value[], keywordArgs: Options): null {
  const { model } = self;
  const root = args.length > 0 ? args[0] : keywordArgs.get("root");
  if (args.length > Number(model.isRoot))
    throw createTypeError(`BaseModel.__init__() takes 1 positional argument but ${args.length + 1} were given`);
  if (model.isRoot && root === undefined && keywordArgs.size === 0)
    throw new Unsupported("a RootModel without a value");
  const state = new ValidationState();
  state.selfInstance = self;
  getModelValidator(model).validateFromPython(
    model.isRoot && root !== undefined ? root : PyDict.fromEntries(keywordArgs),
    state,
  );
  return null;
}

function validateModel(type: PyType, input: Value, strict?: Value, context?: Value): Value {
  return getModelValidator(requireModelClass(type)).validateFromPython(
    input,
    ValidationState.fromOptions(strict, context),
  );
}

/** All forward references must be defined when `model_rebuild` is called. */
function rebuildModel(type: PyType, raisesErrors: Value = true): null {
  if (isTrue(raisesErrors)) getModelValidator(requireModelClass(type));
  return null;
}

function constructUnvalidatedModel(type: PyType, args: readonly Value[], keywordArgs: Options): ModelInstance {
  const model = requireModelClass(type);
  if (args.length > 0 || keywordArgs.has("_fields_set"))
    throw new Unsupported("model_construct with positional arguments or _fields_set");
  consumeStepsForObject();
  const instance = new ModelInstance(model);
  for (const [name, { info }] of model.members.fields) {
    if (info.getSetting("alias") !== null) throw new Unsupported("model_construct on a model with aliases");
    const fieldDefault = getFieldDefault(info);
    const value =
      keywordArgs.has(name) || fieldDefault === null
        ? keywordArgs.get(name)
        : getDefaultValue(fieldDefault, instance.table);
    if (value !== undefined) instance.attributes.set(name, value);
  }
  const providedNames = [...keywordArgs.keys()].filter((name) => model.members.fields.has(name));
  const extras =
    model.config.get("extra") === "allow"
      ? new Map([...keywordArgs].filter(([name]) => !providedNames.includes(name)))
      : null;
  getModelValidator(model).initializeInstance(instance, { values: instance.table, providedNames, extras }, null);
  return instance;
}

function copyModel(self: ModelInstance, update: Value = null, isDeep: Value = false): ModelInstance {
  const copy = self.copy(isTrue(isDeep) ? deepCopy : (member) => member);
  for (const [name, value] of update instanceof PyDict ? update.entries() : []) copy.storeValue(str(name), value);
  return copy;
}

type DumpFunction = (self: ModelInstance, options: Options) => Value;

/** Pydantic 1's dump methods delegate to the method `currentName`, passing additional keyword arguments. */
function createLegacyDumpMethod(currentName: string, dump: DumpFunction): DumpFunction {
  return (self, options) => {
    if (self.type.lookUpAttribute(currentName) !== BASE_MODEL.lookUpAttribute(currentName))
      throw new Unsupported(`a legacy alias of an overridden ${currentName}`);
    return dump(self, options);
  };
}

/** The dict is read-only because, in Python, a mutation would propagate to subclasses and rebuilt models. */
function createReadOnlyDict(name: string, entries: Iterable<readonly [string, Value]>): PyDict {
  const throwUnsupported = (): never => {
    throw new Unsupported(`changing ${name}`);
  };
  return PyDict.createView(
    Object.assign(new Map(entries), { set: throwUnsupported, delete: throwUnsupported, clear: throwUnsupported }),
  );
}

const modelFieldsProperty = new ClassProperty((model) =>
  createReadOnlyDict(
    "model_fields",
    Array.from(model.members.fields, ([name, { info }]) => [name, info]),
  ),
);
const getFieldsSet = (self: ModelInstance): Value => self.fieldsSet;
const getExtras = ({ extras }: ModelInstance): Value => extras && PyDict.createView(extras);

defineMembers(BASE_MODEL, {
  methods: {
    "__init__(*args, **data)": initializeModel,
    "model_post_init(context)": () => null,
    "model_dump(**options)": dumpModel,
    "model_dump_json(**options)": dumpModelJson,
    "json(**options)": createLegacyDumpMethod("model_dump_json", dumpModelJson),
    "dict(**options)": createLegacyDumpMethod("model_dump", dumpModel),
    "model_copy(*, update?, deep?)": copyModel,
    "copy(*, update?, deep?)": copyModel,
  },
  classMethods: {
    "model_validate(obj, *, strict?, context?)": validateModel,
    "model_validate_json(json_data)": (type: PyType, text: Value) => validateJson(requireModelClass(type), text),
    "parse_obj(obj)": validateModel,
    "model_construct(*args, **values)": constructUnvalidatedModel,
    "model_rebuild(*, raise_errors?, force?)": rebuildModel,
    "update_forward_refs(**names)": () => null,
  },
  properties: {
    model_fields_set: getFieldsSet,
    __fields_set__: getFieldsSet,
    __pydantic_fields_set__: getFieldsSet,
    model_extra: getExtras,
    __pydantic_extra__: getExtras,
  },
  constants: {
    model_fields: modelFieldsProperty,
    __fields__: modelFieldsProperty,
    model_config: new ClassProperty((model) => createReadOnlyDict("model_config", model.config)),
  },
  unsupported:
    "construct from_orm model_computed_fields model_json_schema model_parametrized_name " +
    "model_validate_strings parse_file parse_raw schema schema_json validate",
});
for (const name of ["__dict__", "root"]) BUILT_IN_ATTRIBUTE_NAMES.add(name);
// These names often appear in methods that no validator calls, so they are rejected only at run time.
for (const name of ["model_json_schema", "schema_json", "parse_raw"]) BUILT_IN_ATTRIBUTE_NAMES.add(name);

BASE_MODEL.construct = (type, args, keywords) => {
  const instance = new ModelInstance(requireModelClass(type));
  callSpecialMethod(instance, "__init__", args, keywords);
  return instance;
};

BASE_MODEL.createSubclass = (definition) => {
  const ancestors = definition.bases.flatMap((base) => toBaseClass(base).mro);
  const unsupportedBase = ancestors.find(
    (type) => type.isBuiltIn && !SUBCLASSABLE_BUILT_INS.has(type) && !type.isSubtypeOf(BASE_MODEL),
  );
  if (unsupportedBase) throw new Unsupported(`a model that also derives from ${unsupportedBase.name}`);
  const model = new ModelClass(definition);
  // A value assigned to `__pydantic_extra__` alongside its annotation is only for type checkers.
  model.attributes.delete("__pydantic_extra__");
  recordModel(model);
  return model;
};

/** Creates the Python class RootModel: a generic model with the single field `root`. */
export function createRootModel(): ModelClass {
  const typeVariable = new TypeVariable("RootModelRootType", undefined);
  const definition: ClassDefinition = {
    name: "RootModel",
    bases: [ROOT_MODEL],
    keywords: null,
    namespace: new Map(),
    annotations: new Map([["root", () => typeVariable]]),
    evaluate(expression) {
      throw new Unsupported(`the forward reference ${expression} in RootModel[...]`);
    },
  };
  return Object.assign(new ModelClass(definition), { typeVariables: [typeVariable], isBuiltIn: true });
}
