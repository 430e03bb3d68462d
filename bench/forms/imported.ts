// Imports every PDF in a directory, and runs the policies on each page that has fields. Usage: npm run audit:imported
// -- DIRECTORY [SEEDS]
import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { escapeControlCharacters, formatCount, formatTable } from "../../src/cli/terminal.ts";
import { run } from "../../src/commands/run.ts";
import { getErrorMessage } from "../../src/core/errors.ts";
import { importForm, type PageReport } from "../../src/envs/form-fill/import/import-form.ts";

const [pdfDirectory, seedCount = "1000"] = process.argv.slice(2);
if (pdfDirectory === undefined) {
  console.error("usage: npm run audit:imported -- DIRECTORY [SEEDS]");
  process.exit(2);
}

/** Returns the mean reward over `pages`, and the minimum (or, for the random policy, the maximum). */
async function measureScores(template: string, pages: readonly PageReport[], policy: string): Promise<string[]> {
  const rewards: number[] = [];
  for (const { page } of pages) {
    const envArgs = { templates: [`${template}#${page}`] };
    rewards.push(
      (await run({ env: "pdf-form-fill", envArgs, policy, examples: Number(seedCount), workers: 1 })).reward,
    );
  }
  if (rewards.length === 0) return ["-", "-"];
  if (policy === "oracle" && Math.min(...rewards) < 1) process.exitCode = 1;
  const mean = rewards.reduce((sum, reward) => sum + reward) / rewards.length;
  return [mean, (policy === "random" ? Math.max : Math.min)(...rewards)].map((score) => score.toFixed(3));
}

async function auditPdf(name: string, tempDirectory: string): Promise<string[]> {
  const { template, pages } = await importForm({
    pdf: join(pdfDirectory, name),
    out: join(tempDirectory, `${name}.json`),
  });
  const formatTotal = (getCount: (page: PageReport) => number): string =>
    formatCount(pages.reduce((sum, page) => sum + getCount(page), 0));
  const usablePages = pages.filter(({ fields, too_small }) => fields > 0 && too_small === null);
  return [
    name,
    ...[
      formatTotal((page) => page.widgets),
      formatTotal((page) => page.askable),
      formatTotal((page) => page.reported.length),
    ],
    ...[formatTotal((page) => page.fields), formatCount(usablePages.length)],
    ...(await measureScores(template, usablePages, "oracle")),
    ...(await measureScores(template, usablePages, "solver")),
    ...(await measureScores(template, usablePages, "random")),
  ];
}

const tempDirectory = await mkdtemp(join(tmpdir(), "rollmill-imported-"));
const rows = [
  [
    "",
    "widgets",
    "askable",
    "reported",
    "fields",
    "pages played",
    "oracle",
    "lowest",
    "solver",
    "lowest",
    "random",
    "highest",
  ],
];
const errorMessages: string[] = [];
try {
  for (const name of (await readdir(pdfDirectory)).filter((file) => /\.pdf$/i.test(file)).sort()) {
    await auditPdf(name, tempDirectory).then(
      (row) => rows.push(row),
      (error) => errorMessages.push(getErrorMessage(error)),
    );
  }
} finally {
  await rm(tempDirectory, { recursive: true });
}
console.log(escapeControlCharacters([formatTable(rows), ...errorMessages].join("\n")));
