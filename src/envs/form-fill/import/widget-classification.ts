import type { Widget } from "../imported/template.ts";
import type { NormalizedWidget } from "./normalized-page.ts";

/** The field that a widget belongs to, or in `reported` the reason that it has none. */
export type WidgetClassification = Pick<Widget, "name" | "option" | "value" | "format" | "reported">;
export type WidgetClassifications = Map<NormalizedWidget, WidgetClassification>;

export function createUnclassified(reason: string): WidgetClassification {
  return { name: null, value: null, reported: reason };
}

export const NO_DESCRIPTION_CLASSIFICATION = createUnclassified(
  "unknown: it has no tooltip, and its field name says nothing",
);
export const NO_MATCHING_LABEL_CLASSIFICATION = createUnclassified(
  "unknown: nothing that is printed near it matches its name",
);

export function groupBy<T>(items: Iterable<T>, getKey: (item: T) => string): T[][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = getKey(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return [...groups.values()];
}
