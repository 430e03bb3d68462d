// A read-only ChainMap.
import { callMethod } from "../../runtime/attributes.ts";
import { PyDict } from "../../runtime/collections.ts";
import { Unsupported } from "../../runtime/exceptions.ts";
import { consumeSteps } from "../../runtime/limits.ts";
import { defineMembers } from "../../runtime/natives.ts";
import { repr } from "../../runtime/repr.ts";
import { SUBSCRIPTABLE_TYPES } from "../../runtime/type-forms.ts";
import { createBuiltInType, DICT, getTypeName } from "../../runtime/types.ts";
import type { HashKey, Value } from "../../runtime/values.ts";

export const CHAIN_MAP = createBuiltInType("ChainMap");
SUBSCRIPTABLE_TYPES.add(CHAIN_MAP);

function rejectMutation(): never {
  throw new Unsupported("mutating a ChainMap");
}

/**
 * Extends PyDict so that it is accepted wherever a mapping is. `table` is rebuilt on each access, because `maps` may be
 * mutated.
 */
class ChainMap extends PyDict {
  private lastMergedDict = new PyDict();

  constructor(private readonly maps: readonly PyDict[]) {
    super(CHAIN_MAP);
    Object.defineProperty(this, "table", { get: () => this.mergeMaps().table });
  }

  private mergeMaps(): PyDict {
    for (const map of this.maps) consumeSteps(1 + map.size);
    this.lastMergedDict = PyDict.fromEntries(this.maps.toReversed().flatMap((map) => map.entries()));
    return this.lastMergedDict;
  }

  override get(key: Value): Value | undefined {
    consumeSteps(this.maps.length);
    return this.maps.find((map) => map.get(key) !== undefined)?.get(key);
  }

  override getOriginalKey(hash: HashKey): Value {
    return this.lastMergedDict.getOriginalKey(hash);
  }

  override entries(): [Value, Value][] {
    return this.mergeMaps().entries();
  }

  override repr(): string {
    return `ChainMap(${repr([...this.maps]).slice(1, -1)})`;
  }

  override applyBinaryOperator(): never {
    throw new Unsupported("an operator on a ChainMap");
  }

  override set = rejectMutation;
  override delete = rejectMutation;
  override clear = rejectMutation;
  override copy = rejectMutation;

  createView(name: string): Value {
    return callMethod(this.mergeMaps(), name, []);
  }
}

function requireExactDict(map: Value): PyDict {
  if (map instanceof PyDict && map.type === DICT) return map;
  throw new Unsupported(`a ChainMap of a ${getTypeName(map)}`);
}

defineMembers(CHAIN_MAP, {
  construct: {
    "ChainMap(*maps)": (maps: Value[]) => new ChainMap(maps.length > 0 ? maps.map(requireExactDict) : [new PyDict()]),
  },
  methods: {
    "get(key, default?)": (self: ChainMap, key: Value, defaultValue: Value = null) => {
      const value = self.get(key);
      return value === undefined ? defaultValue : value;
    },
    ...Object.fromEntries(
      ["keys", "values", "items"].map((name) => [`${name}()`, (self: ChainMap) => self.createView(name)]),
    ),
  },
  unsupported: "clear copy fromkeys maps new_child parents pop popitem setdefault update",
});
