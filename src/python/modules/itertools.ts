import { requireIndex, tryUnwrapInt } from "../runtime/arguments.ts";
import { applyKeyFunction, call } from "../runtime/attributes.ts";
import { PyTuple } from "../runtime/collections.ts";
import { isIdenticalOrEqual, isTrue } from "../runtime/comparison.ts";
import { createTypeError, createValueError, Unsupported } from "../runtime/exceptions.ts";
import { iterate, PyIterator, toList } from "../runtime/iteration.ts";
import { consumeSteps, consumeStepsForSize } from "../runtime/limits.ts";
import { defineMembers, PyModule } from "../runtime/natives.ts";
import { applyBinaryOperator } from "../runtime/operators.ts";
import { createBuiltInType, type PyType } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";

type ValueGenerator = Generator<Value>;

const GROUPER_TYPE = createBuiltInType("_grouper", "itertools");
const TEE_TYPE = createBuiltInType("_tee", "itertools");
const ITERATOR_TYPES: Record<string, PyType> = {};

function toIterator(source: Iterator<Value>, type: PyType): PyIterator {
  let isRunning = false;
  const next = (): IteratorResult<Value> => {
    if (isRunning) throw new Unsupported("an iterator that advances itself");
    isRunning = true;
    try {
      return source.next();
    } finally {
      isRunning = false;
    }
  };
  return new PyIterator({ next }, type);
}

function defineIteratorType(signature: string, body: (...args: never[]) => Iterator<Value>): PyType {
  const type = createBuiltInType(signature.split("(")[0], "itertools");
  ITERATOR_TYPES[type.name] = type;
  return defineMembers(type, { construct: { [signature]: (...args) => toIterator(body(...args), type) } });
}

/** Calls iter() eagerly, so that a non-iterable argument fails immediately. */
function openIterator(iterable: Value): PyIterator {
  return new PyIterator(iterate(iterable)[Symbol.iterator]());
}

function* chainIterables(iterables: Iterable<Value>): ValueGenerator {
  for (const iterable of iterables) yield* iterate(iterable);
}

/**
 * Yields tuples of one member per pool, in lexicographic index order. `isAllowed` can exclude an index, given the
 * previous indexes.
 */
function* generateSelections(
  pools: readonly Value[][],
  isAllowed: (index: number, previousIndexes: readonly number[]) => boolean,
): ValueGenerator {
  const selectedIndexes: number[] = [];
  for (let nextIndex: number | undefined = 0; nextIndex !== undefined;) {
    consumeSteps(1 + (pools.length >> 3));
    const isComplete = selectedIndexes.length === pools.length;
    if (isComplete) yield new PyTuple(selectedIndexes.map((index, poolIndex) => pools[poolIndex][index]));
    if (isComplete || nextIndex >= pools[selectedIndexes.length].length) {
      const lastIndex = selectedIndexes.pop();
      nextIndex = lastIndex === undefined ? undefined : lastIndex + 1;
    } else if (isAllowed(nextIndex, selectedIndexes)) {
      selectedIndexes.push(nextIndex);
      nextIndex = 0;
    } else nextIndex++;
  }
}

function repeatPools(pools: readonly Value[][], repeatArgument: Value, errorMessage: string): Value[][] {
  const repeatCount = requireIndex(repeatArgument);
  if (repeatCount < 0) throw createValueError(errorMessage);
  consumeStepsForSize(pools.length * repeatCount);
  return Array.from({ length: pools.length * repeatCount }, (_, index) => pools[index % pools.length]);
}

function createCombinatoricFunction(
  isAllowed: Parameters<typeof generateSelections>[1],
): (iterable: Value, size?: Value) => ValueGenerator {
  return (iterable, size = null) => {
    const pool = toList(iterable);
    return generateSelections(repeatPools([pool], size ?? pool.length, "r must be non-negative"), isAllowed);
  };
}

function* generatePairs(items: Iterable<Value>): ValueGenerator {
  let previous: Value | undefined;
  for (const item of items) {
    if (previous !== undefined) yield new PyTuple([previous, item]);
    previous = item;
  }
}

function* accumulateItems(items: Iterable<Value>, reducer: Value, initial: Value): ValueGenerator {
  let total: Value | undefined = initial ?? undefined;
  if (total !== undefined) yield total;
  for (const item of items) {
    total =
      total === undefined
        ? item
        : reducer === null
          ? applyBinaryOperator("+", total, item)
          : call(reducer, [total, item]);
    yield total;
  }
}

/** All groups share one iterator, so advancing to the next group exhausts the previous group. */
function* generateGroups(source: PyIterator, keyFunction: Value): ValueGenerator {
  let lookahead: { item: Value; key: Value } | undefined;
  let currentGroupIndex = 0;
  const peekEntry = (): typeof lookahead => {
    if (lookahead !== undefined) return lookahead;
    const item = source.next();
    if (item !== undefined) lookahead = { item, key: applyKeyFunction(keyFunction, item) };
    return lookahead;
  };
  function* iterateGroup(key: Value, groupIndex: number): ValueGenerator {
    while (groupIndex === currentGroupIndex) {
      const entry = peekEntry();
      if (entry === undefined || !isIdenticalOrEqual(key, entry.key)) return;
      lookahead = undefined;
      yield entry.item;
    }
  }
  for (let firstEntry = peekEntry(); firstEntry !== undefined; firstEntry = peekEntry()) {
    yield new PyTuple([firstEntry.key, toIterator(iterateGroup(firstEntry.key, currentGroupIndex), GROUPER_TYPE)]);
    currentGroupIndex++;
    for (
      let entry = peekEntry();
      entry !== undefined && isIdenticalOrEqual(firstEntry.key, entry.key);
      entry = peekEntry()
    )
      lookahead = undefined;
  }
}

function parseSliceArgument(argument: Value, defaultValue: number, minimum: number, errorMessage: string): number {
  const int = argument === null ? defaultValue : tryUnwrapInt(argument);
  if (int === undefined || int < minimum) throw createValueError(errorMessage);
  return Number(int);
}

function* sliceIterator(source: PyIterator, start: number, stop: number, step: number): ValueGenerator {
  for (let index = 0; index < Math.max(start, stop); index++) {
    const item = source.next();
    if (item === undefined) return;
    if (index >= start && (index - start) % step === 0) yield item;
  }
}

function createSliceIterator(
  iterable: Value,
  startOrStop: Value,
  stopArgument?: Value,
  step: Value = null,
): ValueGenerator {
  const messageSuffix = "islice() must be None or an integer: 0 <= x <= sys.maxsize.";
  const stop = parseSliceArgument(
    stopArgument === undefined ? startOrStop : stopArgument,
    Infinity,
    0,
    `Stop argument for ${messageSuffix}`,
  );
  const start = parseSliceArgument(
    stopArgument === undefined ? null : startOrStop,
    0,
    0,
    `Indices for ${messageSuffix}`,
  );
  const stride = parseSliceArgument(step, 1, 1, "Step for islice() must be a positive integer or None.");
  return sliceIterator(openIterator(iterable), start, stop, stride);
}

function* zipLongest(sources: readonly PyIterator[], fillValue: Value): ValueGenerator {
  for (;;) {
    const items = sources.map((source) => source.next());
    if (items.every((item) => item === undefined)) return;
    yield new PyTuple(items.map((item) => (item === undefined ? fillValue : item)));
  }
}

function* generateArithmeticSequence(start: Value = 0, step: Value = 1): ValueGenerator {
  for (let value = start; ; value = applyBinaryOperator("+", value, step)) yield value;
}

function* cycleItems(items: Iterable<Value>): ValueGenerator {
  const buffer: Value[] = [];
  for (const item of items) {
    buffer.push(item);
    yield item;
  }
  while (buffer.length > 0) yield* buffer;
}

function* repeatItem(item: Value, repeatCount: number): ValueGenerator {
  for (let index = 0; index < repeatCount; index++) yield item;
}

function* mapArgumentLists(target: Value, items: Iterable<Value>): ValueGenerator {
  for (const item of items) yield call(target, toList(item));
}

function* takeWhile(predicate: Value, items: Iterable<Value>): ValueGenerator {
  for (const item of items) {
    if (!isTrue(call(predicate, [item]))) return;
    yield item;
  }
}

function* dropWhile(predicate: Value, items: Iterable<Value>): ValueGenerator {
  let isDropping = true;
  for (const item of items) {
    isDropping &&= isTrue(call(predicate, [item]));
    if (!isDropping) yield item;
  }
}

function* filterFalse(predicate: Value, items: Iterable<Value>): ValueGenerator {
  for (const item of items) if (!isTrue(applyKeyFunction(predicate, item))) yield item;
}

function* filterBySelectors(items: Iterable<Value>, selectors: PyIterator): ValueGenerator {
  for (const item of items) {
    const selector = selectors.next();
    if (selector === undefined) return;
    if (isTrue(selector)) yield item;
  }
}

function* generateBatches(source: PyIterator, size: number): ValueGenerator {
  for (
    let batch = [...sliceIterator(source, 0, size, 1)];
    batch.length > 0;
    batch = [...sliceIterator(source, 0, size, 1)]
  )
    yield new PyTuple(batch);
}

function createTeeIterators(iterable: Value, copyCount: Value = 2): PyTuple {
  const length = requireIndex(copyCount);
  if (length < 0) throw createValueError("n must be >= 0");
  consumeSteps(length * 8);
  const source = openIterator(iterable);
  const buffer: (Value | undefined)[] = [];
  function* iterateBuffered(): ValueGenerator {
    for (let index = 0; ; index++) {
      if (index === buffer.length) buffer.push(source.next());
      const item = buffer[index];
      if (item === undefined) return;
      yield item;
    }
  }
  return new PyTuple(Array.from({ length }, () => toIterator(iterateBuffered(), TEE_TYPE)));
}

const CHAIN_TYPE = defineIteratorType("chain(*iterables)", chainIterables);
defineMembers(CHAIN_TYPE, {
  classMethods: {
    "from_iterable(iterable)": (_type: Value, iterables: Value) =>
      toIterator(chainIterables(openIterator(iterables).iterate()), CHAIN_TYPE),
  },
});
defineIteratorType("product(*iterables, repeat?)", (iterables: Value[], repeatArgument: Value = 1) =>
  generateSelections(
    repeatPools(iterables.map(toList), repeatArgument, "repeat argument cannot be negative"),
    () => true,
  ),
);
defineIteratorType(
  "permutations(iterable, r?)",
  createCombinatoricFunction((index, previousIndexes) => !previousIndexes.includes(index)),
);
defineIteratorType(
  "combinations(iterable, r)",
  createCombinatoricFunction((index, previousIndexes) => index > (previousIndexes.at(-1) ?? -1)),
);
defineIteratorType(
  "combinations_with_replacement(iterable, r)",
  createCombinatoricFunction((index, previousIndexes) => index >= (previousIndexes.at(-1) ?? 0)),
);
defineIteratorType("pairwise(iterable)", (items: Value) => generatePairs(iterate(items)));
defineIteratorType(
  "accumulate(iterable, func?, *, initial?)",
  (items: Value, reducer: Value = null, initial: Value = null) => accumulateItems(iterate(items), reducer, initial),
);
defineIteratorType("groupby(iterable, key?)", (items: Value, keyFunction: Value = null) =>
  generateGroups(openIterator(items), keyFunction),
);
defineIteratorType("islice(iterable, start, stop?, step?)", createSliceIterator);
defineIteratorType("zip_longest(*iterables, fillvalue?)", (iterables: Value[], fillValue: Value = null) =>
  zipLongest(iterables.map(openIterator), fillValue),
);
defineIteratorType("count(start?, step?)", (start: Value = 0, step: Value = 1) => {
  if (start === null || typeof start === "string") throw createTypeError("a number is required");
  return generateArithmeticSequence(start, step);
});
defineIteratorType("cycle(iterable)", (items: Value) => cycleItems(iterate(items)));
defineIteratorType("repeat(object, times?)", (item: Value, repeatArgument?: Value) =>
  repeatItem(item, repeatArgument === undefined ? Infinity : requireIndex(repeatArgument)),
);
defineIteratorType("starmap(function, iterable)", (target: Value, items: Value) =>
  mapArgumentLists(target, iterate(items)),
);
defineIteratorType("takewhile(predicate, iterable)", (predicate: Value, items: Value) =>
  takeWhile(predicate, iterate(items)),
);
defineIteratorType("dropwhile(predicate, iterable)", (predicate: Value, items: Value) =>
  dropWhile(predicate, iterate(items)),
);
defineIteratorType("filterfalse(function, iterable)", (predicate: Value, items: Value) =>
  filterFalse(predicate, iterate(items)),
);
defineIteratorType("compress(data, selectors)", (items: Value, selectors: Value) =>
  filterBySelectors(iterate(items), openIterator(selectors)),
);
defineIteratorType("batched(iterable, n)", (items: Value, size: Value) => {
  if (requireIndex(size) < 1) throw createValueError("n must be at least one");
  return generateBatches(openIterator(items), requireIndex(size));
});

export const ITERTOOLS_MODULE = new PyModule("itertools", ITERATOR_TYPES, { "tee(iterable, n?)": createTeeIterators });
