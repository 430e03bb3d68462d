import type { Template } from "../imported/template.ts";

function toInlineJson(value: unknown): string {
  // JSON strings contain no raw newline, so every newline here comes from indentation.
  return JSON.stringify(value, null, 1).replace(/,\n */g, ", ").replace(/\n */g, "");
}

function formatArrayMember(name: string, items: readonly unknown[]): string {
  return `      "${name}": [${items.map((item) => `\n        ${toInlineJson(item)}`).join(",")}\n      ]`;
}

/** Serializes a template as JSON with one widget or label per line, for manual editing. */
export function formatTemplate({ pages, ...header }: Template): string {
  const members = Object.entries(header).map(([name, value]) => `  "${name}": ${toInlineJson(value)},\n`);
  const entries = pages.map(
    ({ page, size, widgets, labels }) =>
      `    {\n      "page": ${page},\n      "size": ${toInlineJson(size)},\n${formatArrayMember("widgets", widgets)},\n${formatArrayMember("labels", labels)}\n    }`,
  );
  return `{\n${members.join("")}  "pages": [\n${entries.join(",\n")}\n  ]\n}\n`;
}
