// Implements `model_dump`.

import { DataInstance } from "../../python/modules/dataclasses.ts";
import { PyTimedelta } from "../../python/modules/datetime/timedelta.ts";
import { call, callMethod, getAttribute } from "../../python/runtime/attributes.ts";
import { PyDict, PySet, PyTuple } from "../../python/runtime/collections.ts";
import { equals, isTrue } from "../../python/runtime/comparison.ts";
import { copyValue } from "../../python/runtime/copy.ts";
import { Unsupported } from "../../python/runtime/exceptions.ts";
import { Instance, isEnumMember } from "../../python/runtime/instances.ts";
import { contains, toList } from "../../python/runtime/iteration.ts";
import { enterRecursiveCall, leaveRecursiveCall } from "../../python/runtime/limits.ts";
import { str } from "../../python/runtime/repr.ts";
import { PyFloat } from "../../python/runtime/scalars.ts";
import { ELLIPSIS } from "../../python/runtime/singletons.ts";
import { PyObject, type Value } from "../../python/runtime/values.ts";
import { isEnabled, type Options } from "../validation/validator.ts";
import { resolveAlias } from "./aliases.ts";
import { rejectSubclassInstances } from "./declared-classes.ts";
import { collectDecorators } from "./decorators.ts";
import { ModelInstance } from "./model-instance.ts";
import { getModelValidator } from "./model-validator.ts";
import { serializeField } from "./serializers.ts";

const DUMP_OPTION_NAMES = [
  "mode",
  "include",
  "exclude",
  "by_alias",
  "exclude_unset",
  "exclude_defaults",
  "exclude_none",
];
const JSON_SETTING_PATTERN = /^(ser_json_|json_encoders$)/;

function toJsonValue(value: PyObject, options: Options): Value {
  if (value instanceof PyFloat) return value;
  if (value instanceof PyTuple || value instanceof PySet) return dumpValue(toList(value), options);
  if (value instanceof PyDict)
    return PyDict.fromEntries(
      value.entries().map(([key, member]) => [str(dumpValue(key, options)), dumpValue(member, options)]),
    );
  if (isEnumMember(value)) return dumpValue(getAttribute(value, "value"), options);
  if (value instanceof PyTimedelta) return formatDuration(value);
  const { name } = value.type;
  if (["date", "time", "datetime"].includes(name))
    return str(callMethod(value, "isoformat", [])).replace(/\+00:00$/, "Z");
  if (/^(Decimal|UUID|IPv[46]\w+|\w*Url|\w*Path|PaymentCardNumber)$/.test(name)) return str(value);
  throw new Unsupported(`dumping a ${name} as JSON`);
}

function dumpDataclass(instance: DataInstance, options: Options): Value {
  const isUndecorated = instance.type.mro.every((type) => collectDecorators(type).length === 0);
  if (!isUndecorated || [...options.keys()].some((name) => name.startsWith("exclude_") || name === "by_alias"))
    throw new Unsupported(`dumping a ${instance.type.name} with decorators, by_alias or an exclude_* option`);
  return dumpValue(PyDict.fromEntries(instance.attributes), options);
}

function formatDuration({ days, seconds, microseconds }: PyTimedelta): string {
  if (days < 0) throw new Unsupported("dumping a negative timedelta as JSON");
  const formatComponent = (unitCount: number, unit: string): string => (unitCount === 0 ? "" : `${unitCount}${unit}`);
  const secondsText = `${seconds % 60}.${String(microseconds).padStart(6, "0")}`.replace(/\.?0*$/, "");
  const datePart = formatComponent(Math.floor(days / 365), "Y") + formatComponent(days % 365, "D");
  const hoursAndMinutes =
    formatComponent(Math.floor(seconds / 3600), "H") + formatComponent(Math.floor(seconds / 60) % 60, "M");
  const timePart =
    hoursAndMinutes + (secondsText === "0" && datePart + hoursAndMinutes !== "" ? "" : `${secondsText}S`);
  return `P${datePart}${timePart && `T${timePart}`}`;
}

function dumpValue(value: Value, options: Options): Value {
  enterRecursiveCall();
  try {
    if (value instanceof ModelInstance) return dumpFields(value, options, null, null);
    if (value instanceof DataInstance) return dumpDataclass(value, options);
    if (value instanceof PyObject && options.get("mode") === "json") return toJsonValue(value, options);
    if (value instanceof Instance && !isEnumMember(value)) throw new Unsupported(`dumping a ${value.type.name}`);
    // A named tuple is dumped as a regular tuple.
    if (value instanceof PyTuple) return new PyTuple(dumpValue([...value.items], options) as Value[]);
    return copyValue(value, (member) => dumpValue(member, options));
  } finally {
    leaveRecursiveCall();
  }
}

/** Returns the nested include or exclude selection for the member `name`, or null if it covers the entire member. */
function getNestedSelection(selection: Value, name: string): Value {
  if (!(selection instanceof PyDict)) return null;
  if (selection.get("__all__") !== undefined) throw new Unsupported("__all__ among a model's fields");
  const nestedSelection = selection.get(name) ?? true;
  if (nestedSelection instanceof PyDict || nestedSelection instanceof PySet) return nestedSelection;
  if (nestedSelection === true || nestedSelection === ELLIPSIS) return null;
  throw new Unsupported("a nested include or exclude that is not a dict, set, True or ...");
}

function dumpSelectedFields(value: Value, options: Options, include: Value, exclude: Value): Value {
  if (value === null || (include ?? exclude) === null) return dumpValue(value, options);
  if (value instanceof ModelInstance && !value.model.isRoot) return dumpFields(value, options, include, exclude);
  throw new Unsupported("an include or exclude inside a value that is not a model");
}

function dumpFields(instance: ModelInstance, options: Options, include: Value, exclude: Value): Value {
  const { model } = instance;
  const serializers = getModelValidator(model).decorators.filter(({ kind }) => kind === "serializer");
  if (serializers.some(({ fields }) => fields.length === 0)) throw new Unsupported("dumping with a model_serializer");
  const dumpField = (name: string, value: Value): Value => {
    const serializedValue = serializeField(instance, serializers, name, value, options.get("mode") === "json");
    if (serializedValue !== undefined) return serializedValue;
    const declaredField = model.members.fields.get(name);
    if (declaredField !== undefined) rejectSubclassInstances(model, declaredField, value);
    return dumpSelectedFields(value, options, getNestedSelection(include, name), getNestedSelection(exclude, name));
  };
  if (options.get("mode") === "json" && [...model.config.keys()].some((name) => JSON_SETTING_PATTERN.test(name)))
    throw new Unsupported("dumping a model that has its own JSON settings");
  if (model.isRoot) return dumpField("root", getAttribute(instance, "root"));
  const dict = new PyDict();
  for (const [name, value] of [...instance.getEntries(), ...instance.getComputedEntries()]) {
    const field = model.members.fields.get(name)?.info;
    const isExcluded =
      (include !== null && !contains(include, name)) ||
      (exclude !== null && contains(exclude, name) && getNestedSelection(exclude, name) === null) ||
      (isEnabled(options, "exclude_none") && value === null) ||
      field?.getSetting("exclude") === true ||
      (field?.getSetting("exclude_if") && isTrue(call(field.getSetting("exclude_if"), [value]))) ||
      (field && isEnabled(options, "exclude_unset") && !instance.providedNames.includes(name)) ||
      (field?.settings.has("default") &&
        isEnabled(options, "exclude_defaults") &&
        equals(value, field.getSetting("default")));
    if (isExcluded) continue;
    const byAlias = isTrue(options.get("by_alias") ?? model.config.get("serialize_by_alias") ?? false);
    if (!field && byAlias && getModelValidator(model).decorators.some(({ kind }) => kind === "computed"))
      throw new Unsupported("dumping a computed field by alias");
    dict.set(
      (field && byAlias ? resolveAlias(name, field, model.config, "serialization_alias") : null) ?? name,
      dumpField(name, value),
    );
  }
  return dict;
}

export function dumpModel(instance: ModelInstance, options: Options): Value {
  const [include, exclude] = [options.get("include") ?? null, options.get("exclude") ?? null];
  const unknownOption = [...options.keys()].find((name) => !DUMP_OPTION_NAMES.includes(name));
  if (unknownOption !== undefined) throw new Unsupported(`the argument ${unknownOption} of model_dump()`);
  return dumpFields(instance, options, include, exclude);
}
