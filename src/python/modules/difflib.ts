// String similarity from difflib, which validators use for "did you mean" hints.
import { requireIndex, requireReal } from "../runtime/arguments.ts";
import { compare } from "../runtime/comparison.ts";
import { createValueError, Unsupported } from "../runtime/exceptions.ts";
import { toList } from "../runtime/iteration.ts";
import { consumeSteps } from "../runtime/limits.ts";
import { defineMembers, PyModule } from "../runtime/natives.ts";
import { repr } from "../runtime/repr.ts";
import { PyFloat } from "../runtime/scalars.ts";
import { createBuiltInType, getTypeName, unwrapPrimitive } from "../runtime/types.ts";
import { PyObject, type Value } from "../runtime/values.ts";

const SEQUENCE_MATCHER = createBuiltInType("SequenceMatcher", "difflib");
/** In a second sequence of at least this length, the most frequent characters cannot start a match (autojunk). */
const AUTOJUNK_MIN_LENGTH = 200;

type Span = readonly [start: number, end: number];

function toCharacters(value: Value): string[] {
  const text = unwrapPrimitive(value);
  if (typeof text !== "string") throw new Unsupported(`difflib on a ${getTypeName(value)}`);
  consumeSteps(text.length);
  return [...text];
}

class Matcher {
  private readonly indexesByCharacter = new Map<string, number[]>();

  constructor(private readonly secondSequence: readonly string[]) {
    for (const [index, character] of secondSequence.entries()) {
      if (!this.indexesByCharacter.has(character)) this.indexesByCharacter.set(character, []);
      this.indexesByCharacter.get(character)?.push(index);
    }
    if (secondSequence.length < AUTOJUNK_MIN_LENGTH) return;
    for (const [character, { length }] of this.indexesByCharacter)
      if (length > Math.floor(secondSequence.length / 100) + 1) this.indexesByCharacter.delete(character);
  }

  /** Returns [firstStart, secondStart, matchLength] of the longest matching block; the earliest wins a tie. */
  private findLongestMatch(
    firstSequence: readonly string[],
    [firstLow, firstHigh]: Span,
    [secondLow, secondHigh]: Span,
  ): [number, number, number] {
    let [firstStart, secondStart, matchLength] = [firstLow, secondLow, 0];
    let matchLengths = new Map<number, number>();
    for (let index = firstLow; index < firstHigh; index++) {
      const [previousLengths, secondIndexes] = [matchLengths, this.indexesByCharacter.get(firstSequence[index]) ?? []];
      consumeSteps(1 + secondIndexes.length);
      matchLengths = new Map();
      for (const secondIndex of secondIndexes) {
        if (secondIndex < secondLow || secondIndex >= secondHigh) continue;
        const length = (previousLengths.get(secondIndex - 1) ?? 0) + 1;
        matchLengths.set(secondIndex, length);
        if (length > matchLength)
          [firstStart, secondStart, matchLength] = [index - length + 1, secondIndex - length + 1, length];
      }
    }
    for (
      ;
      firstStart > firstLow &&
      secondStart > secondLow &&
      firstSequence[firstStart - 1] === this.secondSequence[secondStart - 1];
      matchLength++
    ) {
      firstStart--;
      secondStart--;
    }
    while (
      firstStart + matchLength < firstHigh &&
      secondStart + matchLength < secondHigh &&
      firstSequence[firstStart + matchLength] === this.secondSequence[secondStart + matchLength]
    )
      matchLength++;
    return [firstStart, secondStart, matchLength];
  }

  computeRatio(firstSequence: readonly string[]): number {
    const totalLength = firstSequence.length + this.secondSequence.length;
    const pendingSpans: [Span, Span][] = [
      [
        [0, firstSequence.length],
        [0, this.secondSequence.length],
      ],
    ];
    let matchedCount = 0;
    for (const [firstSpan, secondSpan] of pendingSpans) {
      const [firstStart, secondStart, matchLength] = this.findLongestMatch(firstSequence, firstSpan, secondSpan);
      if (matchLength === 0) continue;
      matchedCount += matchLength;
      pendingSpans.push(
        [
          [firstSpan[0], firstStart],
          [secondSpan[0], secondStart],
        ],
        [
          [firstStart + matchLength, firstSpan[1]],
          [secondStart + matchLength, secondSpan[1]],
        ],
      );
    }
    return totalLength === 0 ? 1 : (2 * matchedCount) / totalLength;
  }
}

class SequenceMatcher extends PyObject {
  readonly type = SEQUENCE_MATCHER;

  constructor(
    readonly firstSequence: readonly string[],
    readonly matcher: Matcher,
  ) {
    super();
  }
}

defineMembers(SEQUENCE_MATCHER, {
  construct: {
    "SequenceMatcher(isjunk?, a?, b?)": (
      isJunk: Value = null,
      firstSequence: Value = "",
      secondSequence: Value = "",
    ) => {
      if (isJunk !== null) throw new Unsupported("the argument isjunk of SequenceMatcher()");
      return new SequenceMatcher(toCharacters(firstSequence), new Matcher(toCharacters(secondSequence)));
    },
  },
  methods: {
    "ratio()": ({ firstSequence, matcher }: SequenceMatcher) => new PyFloat(matcher.computeRatio(firstSequence)),
  },
  unsupported: `a autojunk b b2j bjunk bpopular find_longest_match fullbcount get_grouped_opcodes get_matching_blocks
    get_opcodes isjunk matching_blocks opcodes quick_ratio real_quick_ratio set_seq1 set_seq2 set_seqs`,
});

function getCloseMatches(
  word: Value,
  candidates: Value,
  maxMatches: Value = 3,
  cutoff: Value = new PyFloat(0.6),
): Value {
  if (!compare(">", maxMatches, 0)) throw createValueError(`n must be > 0: ${repr(maxMatches)}`);
  if (!(compare("<=", new PyFloat(0), cutoff) && compare("<=", cutoff, new PyFloat(1))))
    throw createValueError(`cutoff must be in [0.0, 1.0]: ${repr(cutoff)}`);
  const matcher = new Matcher(toCharacters(word));
  // Candidates with equal scores are sorted in descending order.
  return toList(candidates)
    .map((candidate) => ({ candidate, score: matcher.computeRatio(toCharacters(candidate)) }))
    .filter(({ score }) => score >= requireReal(cutoff))
    .sort((a, b) => b.score - a.score || (compare(">", a.candidate, b.candidate) ? -1 : 1))
    .slice(0, requireIndex(maxMatches))
    .map(({ candidate }) => candidate);
}

export const DIFFLIB_MODULE = new PyModule(
  "difflib",
  { SequenceMatcher: SEQUENCE_MATCHER },
  { "get_close_matches(word, possibilities, n?, cutoff?)": getCloseMatches },
);
