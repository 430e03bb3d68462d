// A seeded differential test: compilePydantic and real Pydantic validate the same replies.
import { expect, test } from "vitest";
import { computeStreamId, Random } from "../../src/core/random.ts";
import { DIFFICULTIES, generateTask } from "../../src/envs/pydantic-adherence/generator/index.ts";
import { computeResults, listCorpusNames, readCorpus } from "../pydantic/corpus.ts";
import { createEdgeCaseReply } from "../pydantic/edge-cases.ts";
import { mutateObject } from "../pydantic/mutate.ts";
import { computeReferenceResults } from "../pydantic/real-python.ts";

const TASK_COUNT = 1000;
const MISTAKE_COUNT = 15;
const MUTATION_COUNT = 83;
/** Matches source that reads the clock, which is real in Python and fixed in the interpreter. */
const CLOCK_ACCESS_PATTERN = /\b(now|utcnow|today)\b|\b(Past|Future)Date/;

function createRandom(index) {
  const random = new Random();
  random.seedTask(computeStreamId("pydantic differential test"), index);
  return random;
}

const generateArray = (itemCount, createItem) => Array.from({ length: itemCount }, (_, index) => createItem(index));

function parseObjects(replies) {
  return replies.flatMap((reply) => {
    try {
      return reply.startsWith("{") ? [JSON.parse(reply)] : [];
    } catch {
      return [];
    }
  });
}

/** Adds `mutationCount` mutations of each entry's replies, mostly of valid ones, which reach the most validators. */
function addMutations(entries, mutationCount) {
  const clockIndependentEntries = entries.filter(({ source }) => !CLOCK_ACCESS_PATTERN.test(source));
  return clockIndependentEntries.map((entry, index) => {
    const random = createRandom(index);
    const actualResults = computeResults(entry);
    const allObjects = parseObjects(entry.inputs);
    const validObjects = parseObjects(entry.inputs.filter((_, replyIndex) => actualResults[replyIndex] === "ok"));
    const createMutation = () =>
      mutateObject(random.pick(validObjects.length > 0 && random.nextBoolean(0.8) ? validObjects : allObjects), random);
    return {
      ...entry,
      inputs: [...entry.inputs, ...generateArray(allObjects.length > 0 ? mutationCount : 0, createMutation)],
    };
  });
}

/** Whether the reply triggered a construct outside the supported subset or exceeded an execution limit. */
const isUnsupported = (result) => /^(unsupported|The reply could not be checked): /.test(result);
const toVerdict = (result) => (result === "ok" || result === "load error" ? result : "invalid");

/**
 * Compares both implementations, prints the counts, and returns them with real Pydantic's results. Unsupported replies
 * are excluded.
 */
function compareWithPydantic(title, entries) {
  const actualResults = entries.map(computeResults);
  // Python has no execution limit, so a reply that exceeded the interpreter's, such as with range(2**53), could hang
  // it.
  const getSafeReplies = ({ inputs }, index) =>
    inputs.map((reply, replyIndex) => (isUnsupported(actualResults[index][replyIndex]) ? "{}" : reply));
  const referenceResults = computeReferenceResults(
    entries.map((entry, index) => ({ ...entry, inputs: getSafeReplies(entry, index) })),
  );
  const replies = entries.flatMap(({ source, inputs }, index) =>
    inputs.map((reply, replyIndex) => ({
      source,
      reply,
      actual: actualResults[index][replyIndex],
      expected: referenceResults[index][replyIndex],
    })),
  );
  const supportedReplies = replies.filter(({ actual }) => !isUnsupported(actual));
  const mismatches = supportedReplies.filter(({ actual, expected }) => toVerdict(actual) !== toVerdict(expected));
  const invalidReplies = supportedReplies.filter(({ expected }) => toVerdict(expected) === "invalid");
  const equalErrorCount = invalidReplies.filter(({ actual, expected }) => actual === expected).length;
  const unsupportedCount = replies.length - supportedReplies.length;
  process.stdout.write(
    `${title}: ${entries.length} models, ${replies.length} replies, ${unsupportedCount} unsupported,` +
      `${mismatches.length} verdicts differ, ${equalErrorCount} of ${invalidReplies.length} error texts equal\n`,
  );
  expect(mismatches.slice(0, 5)).toEqual([]);
  expect(equalErrorCount / invalidReplies.length).toBeGreaterThanOrEqual(0.98);
  // The comparison is only meaningful if both verdicts are frequent.
  expect(invalidReplies.length / supportedReplies.length).toBeGreaterThan(0.5);
  expect(invalidReplies.length / supportedReplies.length).toBeLessThan(0.95);
  return { referenceResults, replies: replies.length, unsupportedRatio: unsupportedCount / replies.length };
}

test("generated tasks: valid, invalid and mutated replies", () => {
  const entries = generateArray(TASK_COUNT, (seed) => {
    const { source, modelName, answer, sampleMistake } = generateTask(seed, DIFFICULTIES[seed % DIFFICULTIES.length]);
    const random = createRandom(seed);
    const object = JSON.parse(answer);
    const wrongReplies = ["{}", ...generateArray(MISTAKE_COUNT, () => sampleMistake(random).reply)];
    return {
      model: modelName,
      source,
      inputs: [answer, ...wrongReplies, ...generateArray(MUTATION_COUNT, () => mutateObject(object, random))],
    };
  });
  const { referenceResults, replies, unsupportedRatio } = compareWithPydantic("generated", entries);
  expect(replies).toBe(100_000);
  expect(unsupportedRatio).toBe(0);
  expect(referenceResults.filter(([answer]) => answer !== "ok").map(([answer]) => answer)).toEqual([]);
  expect(
    referenceResults.flatMap((verdicts, seed) => (verdicts.slice(1, 2 + MISTAKE_COUNT).includes("ok") ? [seed] : [])),
  ).toEqual([]);
});

test("generated tasks: edge cases of each field type", () => {
  const entries = generateArray(300, (seed) => {
    const { source, modelName, answer } = generateTask(seed, DIFFICULTIES[seed % DIFFICULTIES.length]);
    const random = createRandom(seed);
    return { model: modelName, source, inputs: generateArray(40, () => createEdgeCaseReply(answer, random)) };
  });
  const getVerdicts = (resultLists) =>
    resultLists.map((results) =>
      results.map((result) => (result.startsWith("unsupported") ? result : toVerdict(result))),
    );
  expect(getVerdicts(entries.map(computeResults))).toEqual(getVerdicts(computeReferenceResults(entries)));
});

test("the corpus's models, with mutated replies", () => {
  const models = listCorpusNames()
    .flatMap(readCorpus)
    .filter(({ model }) => model !== "python");
  expect(compareWithPydantic("corpus", addMutations(models, 60)).unsupportedRatio).toBeLessThan(0.02);
});
