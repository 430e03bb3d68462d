import { call, isCallable } from "../runtime/attributes.ts";
import { compare, equals } from "../runtime/comparison.ts";
import { createTypeError, Unsupported } from "../runtime/exceptions.ts";
import { BoundMethod, type Parameter, PyFunction } from "../runtime/functions.ts";
import { computeSequenceKey } from "../runtime/hashing.ts";
import { Instance } from "../runtime/instances.ts";
import { tryIterate } from "../runtime/iteration.ts";
import { consumeStepsForSize, enterRecursiveCall, leaveRecursiveCall } from "../runtime/limits.ts";
import { createNativeFunction, defineMembers, PyModule } from "../runtime/natives.ts";
import { createBuiltInType, getType, type PyType } from "../runtime/types.ts";
import { type Keywords, type Ordering, PyObject, type Value } from "../runtime/values.ts";
import { applyTotalOrdering } from "./total-ordering.ts";

const CACHED_PROPERTY = createBuiltInType("cached_property");
const PARTIAL = createBuiltInType("partial", "functools");
const KEY_WRAPPER = createBuiltInType("KeyWrapper", "functools");

function requireFunction(target: Value, decorator: string): PyFunction {
  if (!(target instanceof PyFunction)) throw new Unsupported(`${decorator} on a non-function`);
  return target;
}

class CachedProperty extends PyObject {
  readonly type = CACHED_PROPERTY;

  constructor(private readonly target: PyFunction) {
    super();
  }

  override bind(instance: Value | undefined): Value {
    if (instance === undefined) return this;
    if (!(instance instanceof Instance)) throw new Unsupported("a cached_property on this kind of class");
    const value = call(this.target, [instance]);
    instance.attributes.set(this.target.name, value);
    return value;
  }
}

/** Returns the parameters that a partial leaves unbound. Pydantic inspects them to decide whether to pass `info`. */
function getRemainingParameters(target: Value, boundCount: number, keywords: ReadonlyMap<string, Value>): Parameter[] {
  if (target instanceof BoundMethod) return getRemainingParameters(target.target, boundCount + 1, keywords);
  if (!(target instanceof PyFunction)) return [{ name: "value", kind: "positional", hasDefault: false }];
  const unboundParameters = target.parameters.filter(({ kind }, index) => kind !== "positional" || index >= boundCount);
  const firstKeywordIndex = unboundParameters.findIndex(({ name }) => keywords.has(name));
  return unboundParameters.map((parameter, index) =>
    firstKeywordIndex !== -1 && index >= firstKeywordIndex && parameter.kind === "positional"
      ? { ...parameter, kind: "keyword", hasDefault: parameter.hasDefault || keywords.has(parameter.name) }
      : parameter,
  );
}

class PartialFunction extends PyFunction {
  constructor(target: Value, boundArgs: readonly Value[], boundKeywords: ReadonlyMap<string, Value>) {
    if (!isCallable(target)) throw createTypeError("the first argument must be callable");
    super("functools.partial", getRemainingParameters(target, boundArgs.length, boundKeywords), (args, keywords) => {
      consumeStepsForSize(boundArgs.length + args.length + boundKeywords.size);
      const mergedKeywords = boundKeywords.size === 0 ? keywords : new Map([...boundKeywords, ...(keywords ?? [])]);
      enterRecursiveCall();
      try {
        return call(target, [...boundArgs, ...args], mergedKeywords);
      } finally {
        leaveRecursiveCall();
      }
    });
  }

  override get type(): PyType {
    return PARTIAL;
  }

  override bind(): Value {
    return this;
  }
}

/**
 * Caches results only until the outermost call returns, which speeds up recursion and keeps replies independent of each
 * other.
 */
function memoizeFunction(decoratedFunction: Value): PyFunction {
  const target = requireFunction(decoratedFunction, "a cache");
  let activeCache: Map<string, Value> | null = null;
  return new PyFunction(target.name, target.parameters, (args, keywords) => {
    const key = computeSequenceKey("call", [
      args.length,
      ...args,
      ...args.map(getType),
      ...[...(keywords ?? [])].flat(),
    ]);
    const outerCache = activeCache;
    const cache = outerCache ?? new Map<string, Value>();
    activeCache = cache;
    try {
      if (!cache.has(key)) cache.set(key, call(target, args, keywords));
      return cache.get(key) as Value;
    } finally {
      activeCache = outerCache;
    }
  });
}

class ComparisonKey extends PyObject {
  readonly type = KEY_WRAPPER;

  constructor(
    private readonly comparator: Value,
    private readonly value: Value,
  ) {
    super();
  }

  private callComparator(other: Value): Value {
    if (!(other instanceof ComparisonKey)) throw createTypeError("other argument must be K instance");
    return call(this.comparator, [this.value, other.value]);
  }

  override compare(operator: Ordering, other: Value): boolean {
    return compare(operator, this.callComparator(other), 0);
  }

  override equals(other: Value): boolean {
    return equals(this.callComparator(other), 0);
  }
}

function reduceIterable(reducer: Value, iterable: Value, initial?: Value): Value {
  const items = tryIterate(iterable);
  if (items === undefined) throw createTypeError("reduce() arg 2 must support iteration");
  let result = initial;
  for (const item of items) result = result === undefined ? item : call(reducer, [result, item]);
  if (result === undefined) throw createTypeError("reduce() of empty iterable with no initial value");
  return result;
}

defineMembers(CACHED_PROPERTY, {
  construct: {
    "cached_property(func)": (target: Value) => new CachedProperty(requireFunction(target, "cached_property")),
  },
  unsupported: "attrname func",
});
defineMembers(PARTIAL, {
  construct: {
    "partial(func, *args, **keywords)": (target: Value, args: Value[], keywords: NonNullable<Keywords>) =>
      new PartialFunction(target, args, keywords),
  },
  unsupported: "args func keywords",
});

export const FUNCTOOLS_MODULE = new PyModule(
  "functools",
  { cached_property: CACHED_PROPERTY, partial: PARTIAL },
  {
    "reduce(function, iterable, initial?)": reduceIterable,
    "total_ordering(cls)": applyTotalOrdering,
    "cache(user_function)": memoizeFunction,
    "lru_cache(maxsize?, typed?)": (firstArgument: Value = null) =>
      isCallable(firstArgument)
        ? memoizeFunction(firstArgument)
        : createNativeFunction("decorating_function(user_function)", memoizeFunction),
    "wraps(wrapped)": (wrapped: Value) => {
      const { name, parameters } = requireFunction(wrapped, "wraps");
      return createNativeFunction(
        "wraps(wrapper)",
        (wrapper: Value) => new PyFunction(name, parameters, requireFunction(wrapper, "wraps").call),
      );
    },
    "cmp_to_key(mycmp)": (comparator: Value) =>
      createNativeFunction("K(obj)", (value: Value) => new ComparisonKey(comparator, value)),
  },
);
