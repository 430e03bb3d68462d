// Restores module state between checks. Otherwise mutable state, such as a module-level set of seen ids, would make a
// verdict depend on earlier replies.

import { ByteArray } from "../python/builtins/byte-array.ts";
import type { Frame } from "../python/compile/frames.ts";
import { SourceFunction } from "../python/compile/support/functions.ts";
import { DefaultDict } from "../python/modules/collections/dicts.ts";
import { getCurrentContext, PyContext } from "../python/modules/decimal/context.ts";
import { PyDict, PySet, PyTuple } from "../python/runtime/collections.ts";
import { BoundMethod, Descriptor, PyFunction } from "../python/runtime/functions.ts";
import { getHashBuckets } from "../python/runtime/hashing.ts";
import { Instance } from "../python/runtime/instances.ts";
import { executionBudget } from "../python/runtime/limits.ts";
import { NativeFunction, PyModule } from "../python/runtime/natives.ts";
import { TypeForm } from "../python/runtime/type-forms.ts";
import { classMutations, FUNCTION, PyType } from "../python/runtime/types.ts";
import { type InternalState, PyObject, type Value } from "../python/runtime/values.ts";

type Slots = (Value | undefined)[];
/** A Python value, or an internal container of the interpreter. */
type ReachableValue = unknown;

/** Modules whose objects are immutable. Pydantic's objects also hold functions, listed in `Captures.capturedValues`. */
const IMMUTABLE_MODULE_PATTERN =
  /^(pydantic.*|annotated_types|datetime|zoneinfo|decimal|fractions|re|uuid|ipaddress|pathlib|logging)$/;
const IMMUTABLE_TYPE_NAMES = new Set([
  "float",
  "bytes",
  "range",
  "ellipsis",
  "PydanticUndefinedType",
  "ModelPrivateAttr",
]);

/** Whether a value whose members cannot be saved is immutable. Conservatively false, which only forces a reload. */
function isImmutable(value: PyObject): boolean {
  // A bound native method holds a receiver that the snapshot cannot reach.
  if (value instanceof NativeFunction) return /^(str\.|Pattern\.|$)/.test(value.qualifiedName ?? "");
  // `partial`, `wraps` and `cache` also hold unreachable state, unlike `abstractmethod` and a dataclass constructor.
  if (value instanceof PyFunction)
    return value.type === FUNCTION && (value.constructor !== PyFunction || value.name === "__init__");
  if (value instanceof PyType || value instanceof TypeForm) return true;
  return IMMUTABLE_TYPE_NAMES.has(value.type.name) || IMMUTABLE_MODULE_PATTERN.test(value.type.module);
}

/** Returns the variable slots of a function's enclosing scopes, excluding the module scope. */
function getClosureSlots(target: SourceFunction): Slots[] {
  const scopes: Slots[] = [];
  for (let frame: Frame | null = target.closure; frame !== null; frame = frame.parent)
    if (frame.slots.length > 0) scopes.push(frame.slots);
  return scopes;
}

class MapSnapshot {
  private readonly keys: unknown[];
  private readonly values: unknown[];

  constructor(private readonly map: Map<unknown, unknown>) {
    this.keys = [...map.keys()];
    this.values = [...map.values()];
  }

  private isUnchanged(): boolean {
    const { map, keys, values } = this;
    if (map.size !== keys.length) return false;
    if (keys.length === 0) return true;
    let index = 0;
    for (const key of map.keys()) if (key !== keys[index++]) return false;
    index = 0;
    for (const value of map.values()) if (value !== values[index++]) return false;
    return true;
  }

  restore(): void {
    if (this.isUnchanged()) return;
    this.map.clear();
    for (const [index, key] of this.keys.entries()) this.map.set(key, this.values[index]);
  }
}

/** A module's variables, and the containers, objects and classes reachable from them, in their state after loading. */
export class Snapshot {
  /** False if some mutable value, such as an iterator, cannot be restored. */
  isComplete = true;
  private readonly listSnapshots: { list: Slots; savedItems: Slots }[] = [];
  private readonly mapSnapshots: MapSnapshot[] = [];
  private readonly classSnapshots: MapSnapshot[] = [];
  private readonly internalStates: Pick<InternalState, "restore">[] = [];
  private lastClassMutationCount = classMutations.count;

  /** `capturedValues` are additional roots, which may be unreachable from the source's variables. */
  constructor(
    private readonly globals: Slots,
    capturedValues: readonly Value[],
  ) {
    // The decimal context and the hashed-object table are created lazily, and would otherwise be recreated for each
    // check.
    const reachableValues = new Set<ReachableValue>([
      getCurrentContext(),
      getHashBuckets(),
      executionBudget.moduleState,
      globals,
      ...capturedValues,
    ]);
    for (const value of reachableValues) {
      for (const member of this.saveValue(value)) if (typeof member === "object") reachableValues.add(member);
      const state = value instanceof PyObject ? value.captureInternalState?.() : undefined;
      if (state === undefined) continue;
      this.internalStates.push(state);
      for (const container of state.containers) reachableValues.add(container);
    }
  }

  /** Saves `value` and returns its members. */
  private saveValue(value: ReachableValue): Iterable<ReachableValue> {
    if (Array.isArray(value)) {
      this.listSnapshots.push({ list: value, savedItems: value.slice() });
      return value;
    }
    if (value instanceof Map) {
      this.mapSnapshots.push(new MapSnapshot(value));
      return value.values();
    }
    return value instanceof PyObject ? this.saveObject(value) : [];
  }

  private saveObject(value: PyObject): Iterable<ReachableValue> {
    if (value instanceof PyType && !value.isBuiltIn) {
      this.classSnapshots.push(new MapSnapshot(value.attributes));
      return [...value.attributes.values(), ...value.bases];
    }
    if (value instanceof Instance) return [value.attributes, value.type];
    if (value instanceof SourceFunction) return [...(value.defaults ?? []), ...getClosureSlots(value)];
    if (value instanceof Descriptor) return [value.target, value.setter];
    if (value instanceof BoundMethod) return [value.target, value.self];
    if (value instanceof PyModule) return [...value.members.values()].filter(Array.isArray);
    if (value instanceof PyTuple) return value.items;
    if (value instanceof PySet) return [value.membersByHash];
    if (value instanceof PyDict)
      return [value.valuesByHash, value.originalKeys, value instanceof DefaultDict ? value.factory : null];
    if (value instanceof ByteArray) this.saveFields(value, { text: value.text });
    else if (value instanceof PyContext)
      this.saveFields(value, { precision: value.precision, rounding: value.rounding });
    else if (value.captureInternalState === undefined && !isImmutable(value)) this.isComplete = false;
    return [];
  }

  private saveFields<T extends object>(object: T, fields: Partial<T>): void {
    this.internalStates.push({ restore: () => Object.assign(object, fields) });
  }

  restore(): void {
    // A forward reference may have added globals since the snapshot. They hold only built-ins, so they are kept.
    for (const { list, savedItems } of this.listSnapshots) {
      if (list !== this.globals && list.length !== savedItems.length) list.length = savedItems.length;
      for (let index = 0; index < savedItems.length; index++)
        if (list[index] !== savedItems[index]) list[index] = savedItems[index];
    }
    for (const state of this.internalStates) state.restore();
    for (const map of this.mapSnapshots) map.restore();
    if (this.lastClassMutationCount === classMutations.count) return;
    this.lastClassMutationCount = classMutations.count;
    for (const attributes of this.classSnapshots) attributes.restore();
  }
}
