import { closest, distance } from "fastest-levenshtein";
import { quoteValue, UsageError } from "./errors.ts";

/** Returns a message that `name` is not in `knownNames`, with a suggestion if one is similar. */
export function formatUnknownName(kind: string, name: string, knownNames: readonly string[]): string {
  const message = `unknown ${kind} ${quoteValue(name)}`;
  if (knownNames.length === 0) return `${message}; none are defined`;
  const prefix = name.slice(0, 100);
  const closestName = closest(prefix, knownNames);
  const isSimilar = distance(prefix, closestName) <= Math.max(2, closestName.length / 3);
  const suggestion = isSimilar
    ? closestName
    : knownNames.find((candidate) => prefix.length > 2 && candidate.includes(prefix));
  return suggestion ? `${message}; did you mean "${suggestion}"?` : `${message}; use one of ${knownNames.join(", ")}`;
}

/** Returns the entry for `name`, or throws a UsageError that suggests a known name. */
export function getEntryByName<T>(kind: string, name: string, entries: Readonly<Record<string, T>>): T {
  if (!Object.hasOwn(entries, name)) throw new UsageError(formatUnknownName(kind, name, Object.keys(entries)));
  return entries[name];
}
