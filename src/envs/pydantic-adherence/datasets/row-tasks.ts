// Creates tasks from the usable rows of a local file or a hub dataset, in row order.
import { existsSync } from "node:fs";
import type { FaultyRow } from "../../../core/dataset.ts";
import { quoteValue, UsageError } from "../../../core/errors.ts";
import { getExampleIndex, getSplit } from "../../../core/seeds.ts";
import { type AdherenceConfig, GENERATED_DATASET_NAME } from "../config.ts";
import { formatTaskName, getTaskSettings, type TaskSource } from "../task.ts";
import { getCachedFaults } from "./faults.ts";
import { DATA_FILE_PATTERN, readDataFiles } from "./files.ts";
import { splitRows } from "./holdout.ts";

const HUB_ID_PATTERN = /^\w[\w.-]*\/\w[\w.-]*$/;

async function findFiles({ dataset_name: datasetName, dataset_split: split }: AdherenceConfig): Promise<string[]> {
  const isLocalFile = DATA_FILE_PATTERN.test(datasetName) || existsSync(datasetName);
  if (!isLocalFile && HUB_ID_PATTERN.test(datasetName))
    return (await import("./hub.ts")).getHubFilePaths(datasetName, split);
  if (!DATA_FILE_PATTERN.test(datasetName)) {
    throw new UsageError(
      `dataset_name must be "${GENERATED_DATASET_NAME}", a .jsonl, .json or .parquet file, or a Hugging Face id such as ` +
        `"owner/name"; got ${quoteValue(datasetName)}`,
    );
  }
  if (split !== "train")
    throw new UsageError(
      `${datasetName} is a single file, whose only split is "train"; remove dataset_split, or use holdout`,
    );
  return [datasetName];
}

export async function loadRowTaskSource(config: AdherenceConfig): Promise<TaskSource> {
  const { dataset_name: datasetName, drop_incompatible_examples: dropsFaultyRows, holdout, clock } = config;
  const { rows, digest } = await readDataFiles(await findFiles(config));
  if (rows.length === 0) throw new UsageError(`${datasetName} has no rows`);
  const faults = getCachedFaults(rows, digest, clock);
  const faultyRows = rows.flatMap(({ row, model_name }, index): FaultyRow[] => {
    const fault = faults[index];
    return fault ? [{ row, name: model_name, ...fault, dropped: dropsFaultyRows }] : [];
  });
  const filterByKind = (expectedKind: string): FaultyRow[] => faultyRows.filter(({ kind }) => kind === expectedKind);
  const [firstUnsupportedRow] = filterByKind("unsupported");
  if (!dropsFaultyRows && firstUnsupportedRow) {
    throw new UsageError(
      `${datasetName}, ${formatTaskName(rows[firstUnsupportedRow.row - 1])} cannot be judged: ${firstUnsupportedRow.reason}; ` +
        "remove the row, or set drop_incompatible_examples to true",
    );
  }
  const droppedCounts = {
    incompatible: dropsFaultyRows ? filterByKind("incompatible").length : 0,
    unsupported: filterByKind("unsupported").length,
  };
  const retainedRows = dropsFaultyRows ? rows.filter((_, index) => faults[index] === null) : rows;
  const splits = splitRows(retainedRows, holdout);
  const settings = getTaskSettings(config);
  return {
    dataset: {
      summary: {
        name: datasetName,
        digest,
        rows: rows.length,
        dropped: droppedCounts,
        ...(holdout === null && { shared_splits: true }),
      },
      sizes: { train: splits.train.length, eval: splits.eval.length },
      faultyRows,
    },
    getTask(seed) {
      const [split, index] = [getSplit(seed), getExampleIndex(seed)];
      const { length: splitSize } = splits[split];
      if (index >= splitSize)
        throw new UsageError(
          `seed ${seed} is ${split} example ${index}, but that split of ${datasetName} has only ${splitSize}`,
        );
      const { model_name, row, source, prompt } = splits[split][index];
      return { task: { model_name, row, ...settings, source, prompt }, solution: null };
    },
  };
}
