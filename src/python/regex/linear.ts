// Uses RE2 to test in linear time whether a pattern matches an ASCII text.
import { createRequire } from "node:module";
import type { RE2JS } from "re2js";
import { getAsciiMembers } from "./cost.ts";
import { formatQuantifier, getChildNodes, hasMatchingNode, type RegexNode } from "./tree.ts";

const MAX_EXPANDED_SIZE = 1000;

function toRe2Source(node: RegexNode): string {
  const childSources = getChildNodes(node).map(toRe2Source);
  if (node.kind === "start") return "^";
  if (node.kind === "end") return "$";
  if (node.kind === "repeat") return `(?:${childSources[0]})${formatQuantifier(node.minCount, node.maxCount)}`;
  if (node.kind !== "character") return `(?:${childSources.join(node.kind === "choice" ? "|" : "")})`;
  // The class includes 0x80, which never occurs in ASCII text, so that it is never empty.
  return `[${[...getAsciiMembers(node.source), 0x80].map((code) => `\\x{${code.toString(16)}}`).join("")}]`;
}

/** Returns the number of leaf nodes in `node` after expanding its counted repeats. */
function computeExpandedSize(node: RegexNode): number {
  const bodySize = getChildNodes(node).reduce((sum, child) => sum + computeExpandedSize(child), 0) || 1;
  return node.kind === "repeat"
    ? bodySize * Math.max(1, node.maxCount === Infinity ? node.minCount : node.maxCount)
    : bodySize;
}

export interface LinearMatcher {
  size: number;
  test(text: string): boolean;
}

/** Returns null if RE2 does not support the pattern, or if its expanded size exceeds MAX_EXPANDED_SIZE. */
export function createLinearMatcher(root: RegexNode): LinearMatcher | null {
  const size = computeExpandedSize(root);
  if (
    size > MAX_EXPANDED_SIZE ||
    hasMatchingNode(root, ({ kind }) => ["assertion", "look", "reference"].includes(kind))
  )
    return null;
  const re2Module: { RE2JS: typeof RE2JS } = createRequire(import.meta.url)("re2js");
  const compiledPattern = re2Module.RE2JS.compile(toRe2Source(root));
  return { size, test: (text) => compiledPattern.test(text) };
}
