// The syntax tree for both regular expression dialects, and its conversion to JavaScript regex source.

/** `source` is JavaScript regex source, for use with the u flag. */
export type RegexNode =
  | { kind: "character"; source: string; isAscii: boolean }
  | { kind: "start" | "end" }
  | { kind: "assertion"; source: string }
  | { kind: "sequence" | "choice"; parts: RegexNode[] }
  | { kind: "group"; index: number; body: RegexNode }
  | { kind: "look"; prefix: string; body: RegexNode }
  | { kind: "repeat"; minCount: number; maxCount: number; isLazy: boolean; body: RegexNode }
  | { kind: "reference"; index: number; target: RegexNode };

/** "advance" is "match" that rejects an empty match. */
export type MatchMode = "search" | "match" | "fullmatch" | "advance";

export type Dialect = "python" | "rust";

/** The flag bits, with the same values as in Python's `re`. */
export const Flag = { ignoreCase: 2, multiline: 8, dotAll: 16, unicode: 32, verbose: 64, ascii: 256 } as const;

export interface RegexTree {
  root: RegexNode;
  flags: number;
  groupCount: number;
  groupNames: Map<string, number>;
  /**
   * Whether backreferences ignore case. Case folding is compiled into the character sets, which does not affect a
   * backreference.
   */
  foldsReferences: boolean;
}

/** A pattern that the dialect's reference engine rejects. `message` is Python's error message. */
export class PatternError {
  constructor(
    readonly message: string,
    readonly position: number | null,
  ) {}
}

export function getChildNodes(node: RegexNode): RegexNode[] {
  return "parts" in node ? node.parts : "body" in node ? [node.body] : [];
}

export function hasMatchingNode(node: RegexNode, predicate: (node: RegexNode) => boolean): boolean {
  return predicate(node) || getChildNodes(node).some((child) => hasMatchingNode(child, predicate));
}

/** Returns the minimum and maximum number of characters that `node` matches. */
export function computeWidthRange(node: RegexNode): [number, number] {
  if (node.kind === "character") return [1, 1];
  if (node.kind === "group") return computeWidthRange(node.body);
  if (node.kind === "reference") return computeWidthRange(node.target);
  if (node.kind === "repeat") {
    const [minWidth, maxWidth] = computeWidthRange(node.body);
    return [minWidth * node.minCount, maxWidth && node.maxCount && maxWidth * node.maxCount];
  }
  if (!("parts" in node)) return [0, 0];
  const widths = node.parts.map(computeWidthRange);
  return node.kind === "sequence"
    ? widths.reduce((a, b) => [a[0] + b[0], a[1] + b[1]], [0, 0])
    : widths.reduce((a, b) => [Math.min(a[0], b[0]), Math.max(a[1], b[1])]);
}

/** Returns the indices of the groups that participate in every match of `node`. */
export function collectMandatoryGroups(node: RegexNode): number[] {
  const isOptional =
    node.kind === "choice" ||
    (node.kind === "repeat" && node.minCount === 0) ||
    (node.kind === "look" && node.prefix.endsWith("!"));
  if (isOptional) return [];
  return [...(node.kind === "group" ? [node.index] : []), ...getChildNodes(node).flatMap(collectMandatoryGroups)];
}

export function formatQuantifier(minCount: number, maxCount: number): string {
  return `{${minCount},${maxCount === Infinity ? "" : maxCount}}`;
}

/** `groupOffset` is the number of capture groups that precede the pattern in the generated source. */
export function toJavaScriptSource(node: RegexNode, groupOffset: number = 0): string {
  const childSources = getChildNodes(node).map((child) => toJavaScriptSource(child, groupOffset));
  switch (node.kind) {
    case "start":
      return "^";
    case "end":
      return "$";
    case "sequence":
      return childSources.join("");
    case "choice":
      return `(?:${childSources.join("|")})`;
    case "group":
      return `(${childSources[0]})`;
    case "look":
      return `(?${node.prefix}${childSources[0]})`;
    case "reference":
      return `(?:\\${node.index + groupOffset})`;
    case "repeat":
      // JavaScript's `?` never takes an empty match of its body, and Python's does.
      if (node.minCount === 0 && node.maxCount === 1)
        return node.isLazy ? `(?:|${childSources[0]})` : `(?:${childSources[0]}|)`;
      return `(?:${childSources[0]})${formatQuantifier(node.minCount, node.maxCount)}${node.isLazy ? "?" : ""}`;
    default:
      return node.source;
  }
}
