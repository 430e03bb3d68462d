import { PyModule } from "../../runtime/natives.ts";
import type { Value } from "../../runtime/values.ts";
import { COLLECTIONS_ABC_MODULE } from "./abc.ts";
import { CHAIN_MAP } from "./chain-map.ts";
import "./counter.ts";
import "./deque.ts";
import "./dicts.ts";
import { createNamedTupleClass } from "./named-tuple.ts";
import { COUNTER, DEFAULT_DICT, DEQUE, ORDERED_DICT } from "./types.ts";

export const COLLECTIONS_MODULE = new PyModule(
  "collections",
  {
    abc: COLLECTIONS_ABC_MODULE,
    ChainMap: CHAIN_MAP,
    Counter: COUNTER,
    defaultdict: DEFAULT_DICT,
    deque: DEQUE,
    OrderedDict: ORDERED_DICT,
  },
  {
    "namedtuple(typename, field_names, *, defaults?)": (name: Value, fields: Value, defaults?: Value) =>
      createNamedTupleClass(name, fields, defaults),
  },
);
