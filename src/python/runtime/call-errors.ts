// CPython's messages for a wrong number of arguments to a function that is written in Python.

function formatCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function formatNameList(names: readonly string[]): string {
  const quotedNames = names.map((name) => `'${name}'`);
  return quotedNames.length <= 2
    ? quotedNames.join(" and ")
    : `${quotedNames.slice(0, -1).join(", ")}, and ${quotedNames.at(-1)}`;
}

export function formatMissingArguments(kind: "positional" | "keyword-only", names: readonly string[]): string {
  return `missing ${formatCount(names.length, `required ${kind} argument`)}: ${formatNameList(names)}`;
}

/** `keywordOnlyCount` is the number of keyword-only arguments that were passed. */
export function formatTooManyArguments(
  minCount: number,
  maxCount: number,
  actualCount: number,
  keywordOnlyCount: number,
): string {
  const expectedText =
    minCount < maxCount
      ? `from ${minCount} to ${maxCount} positional arguments`
      : formatCount(maxCount, "positional argument");
  const actualText =
    keywordOnlyCount > 0
      ? `${formatCount(actualCount, "positional argument")} (and ${formatCount(keywordOnlyCount, "keyword-only argument")}) were`
      : `${actualCount} ${actualCount === 1 ? "was" : "were"}`;
  return `takes ${expectedText} but ${actualText} given`;
}
