// The dataset card, which lets `datasets.load_dataset` open a run directory and describes its content.
import { formatDataset } from "../../core/dataset.ts";
import { h64ToString } from "../../core/hash.ts";
import type { OutputSpec } from "../../core/run-spec.ts";
import type { LengthTotals } from "../../stats/totals.ts";
import type { Column, Columns } from "../formats/format.ts";
import { FORMATS, getFileExtension } from "../formats/index.ts";
import { type Manifest, sumShardTotals } from "../manifest.ts";
import { formatCommand } from "./format-command.ts";

export const CARD_FILE = "README.md";

function formatSignature(text: string): string {
  return `<!-- rollmill keeps this card up to date until it is edited: ${h64ToString(text)} -->\n`;
}

export function isUneditedCard(text: string | null): boolean {
  if (text === null) return true;
  const body = text.slice(0, -formatSignature("").length);
  return text === body + formatSignature(body);
}

function toFeatures(columns: Columns): object[] {
  return Object.entries(columns).map(([name, column]) => ({ name, ...toFeature(column) }));
}

function toFeature(column: Column): object {
  if (typeof column === "string") return { dtype: column };
  if (!Array.isArray(column)) return { struct: toFeatures(column) };
  const [item] = column;
  return { list: typeof item === "string" ? item : Array.isArray(item) ? toFeature(item) : toFeatures(item) };
}

function formatTable(header: string[], rows: (string | number)[][]): string {
  const formatRow = (cells: (string | number)[]): string =>
    `| ${cells.map((cell) => String(cell).replace(/[|<\n]/g, "\\$&")).join(" | ")} |`;
  return [header, header.map(() => "---"), ...rows].map(formatRow).join("\n");
}

/** Returns the section on masking, or no lines if the rows cannot contain unmasked mistakes. */
function describeMasking({ format, without_mistakes }: OutputSpec): string[] {
  const { purpose, masksMistakes } = FORMATS[format];
  if (purpose === "records" || masksMistakes || without_mistakes) return [];
  const instructions =
    purpose === "preference"
      ? "`chosen` may hold mistakes, and `DPOTrainer` cannot mask them. Leave out `--keep-mistakes` for pairs without any."
      : "**Mask the mistakes before you train, or the model learns to make them.** Each entry of a row's `mistakes` has " +
        "`message`, the index of a wrong assistant message in `messages`. Keep that message in `input_ids`, and set its " +
        "`labels` to -100, as for every message that is not the assistant's. `assistant_only_loss=True` does not do this. " +
        "`mask_mistakes` in rollmill's `examples/trl_sft.py` does, and returns a dataset for `SFTTrainer`.";
  return ["## Mistakes", instructions];
}

function formatSections(manifest: Manifest): string[] {
  const { spec, summary, shards, tools } = manifest;
  const totals = sumShardTotals(manifest);
  const files = shards.filter(({ file }) => file !== undefined);
  const createLengthRow = (name: string, { sum, max }: LengthTotals): (string | number)[] => [
    name,
    Math.round(sum / totals.rows),
    max,
  ];
  const isLoadable = spec.output.format !== "msgpack";
  return [
    `# ${spec.env}: ${summary.rows} rows in the ${spec.output.format} format`,
    `Synthetic episodes of ${spec.env}, version ${spec.env_version}, from its ${spec.split} split. Made by:`,
    `\`\`\`sh\n${formatCommand(spec, manifest.examples)}\n\`\`\``,
    ...(spec.dataset ? [`Tasks: ${formatDataset(spec.dataset)}.`] : []),
    ...(!manifest.complete ? ["**This run is unfinished.** The same command completes it."] : []),
    isLoadable
      ? `Load it with \`datasets.load_dataset("DIR", split="${spec.split}")\`, using datasets 4.7 or newer.`
      : "Read each file with `msgpack.Unpacker`.",
    ...describeMasking(spec.output),
    "## Counts",
    formatTable(
      ["", "Count"],
      [
        ["Episodes", summary.episodes],
        ...(summary.errors > 0 ? [["Errors, which have no score", summary.errors]] : []),
        ...Object.entries(summary.filtered).map(([reason, count]) => [`Left out: ${reason}`, count]),
        ["Rows", summary.rows],
        [`Files, data/part-*.${getFileExtension(spec.output)}`, files.length],
        ["Bytes", files.reduce((sum, { bytes = 0 }) => sum + bytes, 0)],
      ],
    ),
    "## Lengths",
    formatTable(
      ["In a row", "Mean", "Longest"],
      [
        createLengthRow("Messages", totals.row_messages),
        createLengthRow("Bytes, before compression", totals.row_bytes),
      ],
    ),
    "## Scores",
    formatTable(
      ["Mean", "All episodes", "Rows"],
      ["reward", ...manifest.metrics].map((name, index) => [
        name,
        (totals.sums[index] / (totals.episodes - totals.errors)).toFixed(4),
        (totals.row_sums[index] / Math.min(totals.rows, totals.episodes - totals.errors)).toFixed(4),
      ]),
    ),
    ...(tools.length > 0
      ? ["## Tools", `\`\`\`json\n[\n${tools.map((tool) => JSON.stringify(tool)).join(",\n")}\n]\n\`\`\``]
      : []),
  ];
}

export async function formatCard(manifest: Manifest): Promise<string> {
  const { spec } = manifest;
  const { stringify } = await import("yaml");
  // Without declared features, `datasets` would infer an integer column from a first shard of integral rewards.
  const loaderConfig = {
    configs: [
      {
        config_name: "default",
        data_files: [{ split: spec.split, path: `data/part-*.${getFileExtension(spec.output)}` }],
      },
    ],
    dataset_info: { features: toFeatures(FORMATS[spec.output.format].getColumns({ spec, metadata: manifest })) },
  };
  const frontMatter = { tags: ["rollmill", "synthetic"], ...(spec.output.format !== "msgpack" && loaderConfig) };
  // Python parses YAML 1.1, in which a metric named "no" or "on" needs quotes.
  const text = `---\n${stringify(frontMatter, { version: "1.1" })}---\n\n${formatSections(manifest).join("\n\n")}\n\n`;
  return text + formatSignature(text);
}
