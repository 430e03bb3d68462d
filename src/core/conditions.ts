import { quoteValue, UsageError } from "./errors.ts";
import { formatUnknownName } from "./names.ts";

/** A predicate on an episode's scores, such as "reward>=0.9". */
export interface Condition {
  text: string;
  test(scores: Float64Array): boolean;
}

const COMPARISONS: Record<string, (score: number, threshold: number) => boolean> = {
  ">=": (score, threshold) => score >= threshold,
  "<=": (score, threshold) => score <= threshold,
  ">": (score, threshold) => score > threshold,
  "<": (score, threshold) => score < threshold,
  "==": (score, threshold) => score === threshold,
  "!=": (score, threshold) => score !== threshold,
};

export function parseCondition(text: string, metrics: readonly string[]): Condition {
  const [, name, operatorText, thresholdText] = /^\s*([^\s<>=!]+)\s*([<>=!]=|[<>=])\s*(\S+)\s*$/.exec(text) ?? [];
  const threshold = Number(thresholdText);
  if (!Number.isFinite(threshold)) {
    throw new UsageError(
      `a filter compares the reward or a metric with a number, as in 'reward>=0.9'; got ${quoteValue(text)}`,
    );
  }
  const names = ["reward", ...metrics];
  const index = names.indexOf(name);
  if (index === -1) throw new UsageError(formatUnknownName("metric", name, names));
  const operator = operatorText === "=" ? "==" : operatorText;
  const compare = COMPARISONS[operator];
  return { text: `${name}${operator}${threshold}`, test: (scores) => compare(scores[index], threshold) };
}

/** Returns a predicate that is true when every condition in `texts` is. */
export function compileConditions(
  texts: readonly string[],
  metrics: readonly string[],
): (scores: Float64Array) => boolean {
  const conditions = texts.map((text) => parseCondition(text, metrics));
  return (scores) => conditions.every((condition) => condition.test(scores));
}
