// An upper bound on the work that a backtracking engine can do on one pattern.
import { BoundedCache } from "../runtime/cache.ts";
import { computeWidthRange, getChildNodes, type RegexNode } from "./tree.ts";

/** A set of characters: one bit for each ASCII character, and one bit for all non-ASCII characters. */
type CharacterMask = bigint;

const NON_ASCII_MASK: CharacterMask = 1n << 128n;
const ALL_CHARACTERS_MASK: CharacterMask = (NON_ASCII_MASK << 1n) - 1n;
const ASCII_CHARACTERS = String.fromCharCode(...Array(128).keys());
const asciiMemberCache = new BoundedCache<number[]>();

/** Returns the ASCII codes that the single-character pattern `source` matches. */
export function getAsciiMembers(source: string): number[] {
  return asciiMemberCache.get(source, () =>
    Array.from(ASCII_CHARACTERS.matchAll(new RegExp(source, "gu")), ({ index }) => index),
  );
}

interface FirstSetInfo {
  /** The characters that a match can start with. */
  firstSet: CharacterMask;
  canBeEmpty: boolean;
}

const firstSetInfoCache = new WeakMap<RegexNode, FirstSetInfo>();

function computeFirstSetInfo(node: RegexNode): FirstSetInfo {
  const childInfos = getChildNodes(node).map(getFirstSetInfo);
  switch (node.kind) {
    case "character": {
      const nonAsciiMask = node.isAscii ? 0n : NON_ASCII_MASK;
      return {
        firstSet: getAsciiMembers(node.source).reduce((mask, code) => mask | (1n << BigInt(code)), nonAsciiMask),
        canBeEmpty: false,
      };
    }
    case "sequence":
      return childInfos.reduce(
        (a, b) => (a.canBeEmpty ? { firstSet: a.firstSet | b.firstSet, canBeEmpty: b.canBeEmpty } : a),
        {
          firstSet: 0n,
          canBeEmpty: true,
        },
      );
    case "choice": {
      const nullableCount = childInfos.filter(({ canBeEmpty }) => canBeEmpty).length;
      return {
        firstSet:
          nullableCount > 1 ? ALL_CHARACTERS_MASK : childInfos.reduce((mask, { firstSet }) => mask | firstSet, 0n),
        canBeEmpty: nullableCount > 0,
      };
    }
    case "group":
      return childInfos[0];
    case "repeat":
      return childInfos[0].canBeEmpty
        ? { firstSet: ALL_CHARACTERS_MASK, canBeEmpty: true }
        : { ...childInfos[0], canBeEmpty: node.minCount === 0 };
    default:
      // A node that can do unbounded work without consuming a character is treated as starting with any character.
      return {
        firstSet: node.kind === "look" || node.kind === "reference" ? ALL_CHARACTERS_MASK : 0n,
        canBeEmpty: true,
      };
  }
}

function getFirstSetInfo(node: RegexNode): FirstSetInfo {
  const firstSetInfo = firstSetInfoCache.get(node) ?? computeFirstSetInfo(node);
  firstSetInfoCache.set(node, firstSetInfo);
  return firstSetInfo;
}

function getFirstSet(node: RegexNode, followSet: CharacterMask): CharacterMask {
  const { firstSet, canBeEmpty } = getFirstSetInfo(node);
  return canBeEmpty ? firstSet | followSet : firstSet;
}

interface MatchCost {
  /** The number of the node's matches at one index that the next character does not rule out. */
  matchCount: number;
  /** The number of steps needed to try all of those matches. */
  work: number;
}

/** Returns the set of all characters that a match of `node` can contain. */
function computeAlphabet(node: RegexNode): CharacterMask {
  if (node.kind === "character" || node.kind === "reference") return getFirstSetInfo(node).firstSet;
  return getChildNodes(node).reduce((mask, child) => mask | computeAlphabet(child), 0n);
}

/** Returns the maximum number of ways in which `node` can match one given substring. */
function computeAmbiguity(node: RegexNode): number {
  const childAmbiguities = getChildNodes(node).map(computeAmbiguity);
  if (node.kind === "choice") return childAmbiguities.reduce((a, b) => a + b);
  if (node.kind === "repeat") {
    const [minWidth, maxWidth] = computeWidthRange(node.body);
    if (minWidth === 0 || (minWidth < maxWidth && node.maxCount > 1)) return Infinity;
    return childAmbiguities[0] === 1 ? 1 : childAmbiguities[0] ** node.maxCount;
  }
  // The widths of all other children determine the width of the remaining child.
  const widthCounts = getChildNodes(node)
    .map(computeWidthRange)
    .map(([minWidth, maxWidth]) => maxWidth - minWidth + 1)
    .sort((a, b) => Number(b > a) - Number(b < a));
  return [...childAmbiguities, ...widthCounts.slice(1)].reduce((a, b) => a * b, 1);
}

function computeCost(node: RegexNode, followSet: CharacterMask, textLength: number): MatchCost {
  const cost = computeCostByKind(node, followSet, textLength);
  // If `node` cannot contain a character in `followSet`, as a domain label cannot contain a dot, it has only one
  // possible end index.
  const isDelimited = cost.matchCount > 1 && (computeAlphabet(node) & followSet) === 0n;
  return isDelimited ? { matchCount: Math.min(cost.matchCount, computeAmbiguity(node)), work: cost.work } : cost;
}

function computeCostByKind(node: RegexNode, followSet: CharacterMask, textLength: number): MatchCost {
  switch (node.kind) {
    case "sequence": {
      let [partFollowSet, matchCount, work] = [followSet, 1, 1];
      for (const part of node.parts.toReversed()) {
        const cost = computeCost(part, partFollowSet, textLength);
        [partFollowSet, matchCount, work] = [
          getFirstSet(part, partFollowSet),
          cost.matchCount * matchCount,
          cost.work + cost.matchCount * work,
        ];
      }
      return { matchCount, work };
    }
    case "choice": {
      let [combinedFirstSet, matchCount, work] = [0n, 0, 0];
      for (const part of node.parts) {
        const [cost, firstSet] = [computeCost(part, followSet, textLength), getFirstSet(part, followSet)];
        const isOverlapping =
          (combinedFirstSet & firstSet) !== 0n || getFirstSetInfo(node).firstSet === ALL_CHARACTERS_MASK;
        [combinedFirstSet, matchCount, work] = [
          combinedFirstSet | firstSet,
          isOverlapping ? matchCount + cost.matchCount : Math.max(matchCount, cost.matchCount),
          work + cost.work,
        ];
      }
      return { matchCount, work };
    }
    case "repeat": {
      const { firstSet, canBeEmpty } = getFirstSetInfo(node.body);
      const bodyCost = computeCost(node.body, node.maxCount > 1 ? followSet | firstSet : followSet, textLength);
      const iterationCount = Math.min(node.maxCount, textLength + (canBeEmpty ? node.minCount + 1 : 1));
      const pathCount = bodyCost.matchCount ** iterationCount;
      const exitCount =
        canBeEmpty || (firstSet & followSet) !== 0n ? Math.max(1, iterationCount - node.minCount + 1) : 1;
      return {
        matchCount: pathCount * exitCount,
        work: 1 + (iterationCount && iterationCount * pathCount * (bodyCost.work + 1)),
      };
    }
    case "group":
      return computeCost(node.body, followSet, textLength);
    case "look":
      // A lookbehind matches backwards, so its follow sets eliminate no paths.
      return {
        matchCount: 1,
        work: node.prefix.startsWith("<")
          ? computeLookbehindWork(node.body)
          : computeCost(node.body, 0n, textLength).work,
      };
    default:
      return { matchCount: 1, work: node.kind === "reference" ? textLength + 1 : 1 };
  }
}

/** Returns the work to try every path through `node`, which must have a fixed width. */
function computeLookbehindWork(node: RegexNode): number {
  const countPaths = (part: RegexNode): number => {
    const childPathCounts = getChildNodes(part).map(countPaths);
    if (part.kind === "look") return Infinity;
    if (part.kind === "repeat") return part.minCount === part.maxCount ? childPathCounts[0] ** part.maxCount : Infinity;
    return part.kind === "choice"
      ? childPathCounts.reduce((a, b) => a + b)
      : childPathCounts.reduce((a, b) => a * b, 1);
  };
  const computeSize = (part: RegexNode): number =>
    getChildNodes(part).reduce((sum, child) => sum + computeSize(child), 1) *
    (part.kind === "repeat" ? part.minCount + 1 : 1);
  return countPaths(node) * computeSize(node);
}

/** Returns an upper bound on the work of one match attempt at one index in a text of `textLength` characters. */
export function computeMaxWork(root: RegexNode, textLength: number): number {
  return computeCost(root, 0n, textLength).work;
}
