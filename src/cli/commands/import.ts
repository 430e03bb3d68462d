import {
  type ImportOptions,
  type ImportReport,
  importForm,
  type PageReport,
} from "../../envs/form-fill/import/import-form.ts";
import { type JsonFlag, printResult } from "../output.ts";
import { formatCount, formatTable } from "../terminal.ts";

const MAX_LISTED_IDS = 8;

function formatNextStep(template: string, pages: readonly PageReport[]): string {
  if (pages.some(({ fields, too_small }) => fields > 0 && too_small === null))
    return `Run it with: rollmill run pdf-form-fill -a '${JSON.stringify({ templates: [template] })}'`;
  return pages.some(({ too_small }) => too_small !== null)
    ? "The template has no usable page: every page that has fields is too small."
    : 'The template has no fields yet: set "name" on some widgets in the template.';
}

function formatImportReport({ template, original, backup, pages }: ImportReport): string {
  const rows = pages.map(({ page, picture, widgets, askable, fields, reported }) => [
    ...[String(page), picture],
    ...[widgets, askable, reported.length, fields].map(formatCount),
  ]);
  const reasons = pages.flatMap(({ page, reported }) =>
    [...new Set(reported.map(({ reason }) => reason))].map((reason) => {
      const ids = reported.filter((widget) => widget.reason === reason).map(({ id }) => id);
      const overflowNote = ids.length > MAX_LISTED_IDS ? ` and ${ids.length - MAX_LISTED_IDS} more` : "";
      return `page ${page}, ${ids.slice(0, MAX_LISTED_IDS).join(" ")}${overflowNote}: ${reason}`;
    }),
  );
  const smallPages = pages.flatMap(({ page, too_small }) => (too_small ? `page ${page}: ${too_small}` : []));
  return [
    formatTable([["page", "picture", "widgets", "askable", "reported", "fields"], ...rows], 2),
    ...(reasons.length > 0 ? [`Reported, and never asked for:\n${reasons.join("\n")}`] : []),
    ...(smallPages.length > 0 ? [`Too small to be a task, and left out of runs:\n${smallPages.join("\n")}`] : []),
    ...(backup ? [`Moved the earlier template to ${backup}.`] : []),
    `Wrote ${template}, and ${original} to draw on.\n${formatNextStep(template, pages)}`,
  ].join("\n\n");
}

export async function runImportCommand(
  pdf: string,
  { json, ...options }: Omit<ImportOptions, "pdf"> & JsonFlag,
): Promise<void> {
  printResult(json, await importForm({ pdf, ...options }), formatImportReport);
}
