import type { Random } from "../../../core/random.ts";
import type { JsonObject, Model } from "./model.ts";

const EXTRA_KEYS = ["comment", "extra_info", "last_updated", "source_system"];

interface Mistake {
  kind: string;
  apply(): void;
}

function renameKey(object: JsonObject, oldKey: string, newKey: string): void {
  for (const [key, value] of Object.entries(object)) {
    delete object[key];
    object[key === oldKey ? newKey : key] = value;
  }
}

/** Yields every mistake that applies to a valid `object` or to its nested objects. */
function* enumerateMistakes(object: JsonObject, model: Model, random: Random): Generator<Mistake> {
  const createAssignmentMistake = (kind: string, key: string, getValue: () => JsonObject[string]): Mistake => ({
    kind,
    apply: () => {
      object[key] = getValue();
    },
  });
  if (model.forbidsExtra) yield createAssignmentMistake("extra_key", random.pick(EXTRA_KEYS), () => "n/a");
  for (const rule of model.rules) yield { kind: rule.kind, apply: () => rule.violate(object) };
  for (const { name, key, type, isRequired } of model.fields) {
    const value = object[key];
    if (value === undefined) continue;
    for (const { kind, corrupt } of type.faults) yield createAssignmentMistake(kind, key, () => corrupt(value, random));
    if (isRequired) {
      yield { kind: "missing_field", apply: () => delete object[key] };
      yield createAssignmentMistake("null_value", key, () => null);
      if (key !== name) yield { kind: "name_for_alias", apply: () => renameKey(object, key, name) };
    }
    if (!type.getNestedModel) continue;
    for (const nestedObject of [value].flat() as JsonObject[])
      yield* enumerateMistakes(nestedObject, type.getNestedModel(nestedObject), random);
  }
}

/**
 * Returns `answer` with one mistake applied. Samples the kind uniformly, since missing fields far outnumber rule
 * violations.
 */
export function sampleMistake(rootModel: Model, answer: string, random: Random): { kind: string; reply: string } {
  const object = JSON.parse(answer);
  const mistakes = [...enumerateMistakes(object, rootModel, random)];
  const kind = random.pick([...new Set(mistakes.map((mistake) => mistake.kind))]);
  random.pick(mistakes.filter((mistake) => mistake.kind === kind)).apply();
  return { kind, reply: JSON.stringify(object) };
}
