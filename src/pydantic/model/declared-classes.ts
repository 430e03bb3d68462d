// Pydantic dumps a subclass instance as the field's declared class. This interpreter would dump the subclass's fields,
// so it rejects that case.
import { DataInstance } from "../../python/modules/dataclasses.ts";
import { UserClass } from "../../python/runtime/classes.ts";
import { PyDict, PySet, PyTuple } from "../../python/runtime/collections.ts";
import { Unsupported } from "../../python/runtime/exceptions.ts";
import { toList } from "../../python/runtime/iteration.ts";
import { consumeSteps } from "../../python/runtime/limits.ts";
import { ANNOTATED, GenericAlias, LITERAL, NamedType, SELF, TypeVariable } from "../../python/runtime/type-forms.ts";
import { OBJECT } from "../../python/runtime/types.ts";
import type { Value } from "../../python/runtime/values.ts";
import { SERIALIZE_AS_ANY } from "../validation/metadata.ts";
import { type DeclaredField, ModelClass } from "./model-class.ts";
import { ModelInstance } from "./model-instance.ts";

/** Returns all values reachable from `root` through `getChildren`, including `root`. */
function collectReachable(root: Value, getChildren: (value: Value) => Iterable<Value>): Set<Value> {
  const visitedValues = new Set([root]);
  for (const value of visitedValues) {
    for (const child of getChildren(value)) {
      consumeSteps();
      visitedValues.add(child);
    }
  }
  return visitedValues;
}

/** Does not descend into a nested model, whose fields are checked when that model is dumped. */
function getNestedTypeForms(typeForm: Value, owner: ModelClass, evaluate: DeclaredField["evaluate"]): readonly Value[] {
  if (typeof typeForm === "string") return [evaluate(typeForm)];
  if (typeForm === SELF) return [owner];
  if (typeForm instanceof NamedType) return [typeForm.resolveTarget()];
  if (typeForm instanceof TypeVariable) return [typeForm.fallback ?? null];
  if (typeForm instanceof UserClass && !(typeForm instanceof ModelClass))
    return [...typeForm.definition.annotations.values()].map((annotation) => annotation());
  if (!(typeForm instanceof GenericAlias) || typeForm.origin === LITERAL) return [];
  if (typeForm.origin === ANNOTATED) return typeForm.args.includes(SERIALIZE_AS_ANY) ? [] : [typeForm.args[0]];
  return [typeForm.origin, ...typeForm.args];
}

function getMembers(value: Value): Iterable<Value> {
  if (value instanceof DataInstance) return value.attributes.values();
  if (value instanceof PyDict) return value.valuesByHash.values();
  return Array.isArray(value) || value instanceof PyTuple || value instanceof PySet ? toList(value) : [];
}

export function rejectSubclassInstances(owner: ModelClass, { info, evaluate }: DeclaredField, value: Value): void {
  if (typeof value !== "object" || info.metadata.includes(SERIALIZE_AS_ANY)) return;
  let declaredTypes: Set<Value> | undefined;
  for (const member of collectReachable(value, getMembers)) {
    if (!(member instanceof ModelInstance || member instanceof DataInstance)) continue;
    declaredTypes ??= collectReachable(info.annotation, (typeForm) => getNestedTypeForms(typeForm, owner, evaluate));
    const nearestDeclaredType = member.type.mro.find((type) => type !== OBJECT && declaredTypes?.has(type));
    if (nearestDeclaredType !== undefined && nearestDeclaredType !== member.type)
      throw new Unsupported(`dumping a ${member.type.name} from a field of ${nearestDeclaredType.name}`);
  }
}
