// Reads the default configuration from a hub dataset's YAML metadata.
import * as v from "valibot";
import { parse as parseYaml } from "yaml";
import { getErrorMessage, UsageError } from "../../../core/errors.ts";

export const CARD_FILE = "README.md";
/** Keys in this file override the same keys in `CARD_FILE`. */
export const METADATA_FILE = ".huggingface.yaml";

const FRONT_MATTER_PATTERN = /^\s*---[\r\n]+(.*?)[\r\n]+---[ \t]*(?:[\r\n]|$)/s;
const NAME_SCHEMA = v.pipe(v.union([v.string(), v.number()]), v.transform(String));
const PATTERNS_SCHEMA = v.union([v.string(), v.array(v.string())]);
const CONFIG_SCHEMA = v.object({
  config_name: NAME_SCHEMA,
  default: v.nullish(v.boolean()),
  data_dir: v.nullish(v.string()),
  data_files: v.nullish(v.union([PATTERNS_SCHEMA, v.array(v.object({ split: NAME_SCHEMA, path: PATTERNS_SCHEMA }))])),
  field: v.optional(v.unknown()),
  filters: v.optional(v.unknown()),
});
const METADATA_SCHEMA = v.object({
  configs: v.nullish(v.array(CONFIG_SCHEMA), []),
  dataset_info: v.optional(v.unknown()),
});

export type CardConfig = v.InferOutput<typeof CONFIG_SCHEMA>;

function parseMetadata(datasetId: string, card: string, overrides: string): v.InferOutput<typeof METADATA_SCHEMA> {
  try {
    const [cardMetadata, overrideMetadata] = [FRONT_MATTER_PATTERN.exec(card)?.[1] ?? "", overrides].map((text) =>
      // `datasets` reads YAML 1.1, in which `yes` is true.
      parseYaml(text, { version: "1.1", uniqueKeys: false, logLevel: "error" }),
    );
    return v.parse(METADATA_SCHEMA, { ...cardMetadata, ...overrideMetadata });
  } catch (error) {
    const path = v.isValiError(error) ? `${v.getDotPath(error.issues[0])}: ` : "";
    throw new UsageError(`the dataset card of ${datasetId} has invalid metadata: ${path}${getErrorMessage(error)}`);
  }
}

/** Returns the configuration that `load_dataset` selects for `datasetId`, or undefined if the card declares none. */
export function findDefaultConfig(datasetId: string, card: string, overrides: string = ""): CardConfig | undefined {
  const { configs, dataset_info } = parseMetadata(datasetId, card, overrides);
  if (configs.length === 0) return undefined;
  const datasetInfos = [dataset_info].flat() as ({ config_name?: unknown } | undefined)[];
  const declaredDefaults = configs.filter(
    (config) => configs.length === 1 || config.default || config.config_name === "default",
  );
  const configsWithInfo = configs.filter(
    ({ config_name }) => datasetInfos.length === 1 && datasetInfos[0]?.config_name === config_name,
  );
  const defaultConfigs = declaredDefaults.length > 0 ? declaredDefaults : configsWithInfo;
  const hint = "download the data file, and pass its path as dataset_name";
  if (defaultConfigs.length !== 1) {
    const names = configs.map(({ config_name }) => config_name).slice(0, 10);
    throw new UsageError(`${datasetId} has several configs (${names.join(", ")}) and no single default; ${hint}`);
  }
  const [config] = defaultConfigs;
  for (const option of ["field", "filters"] as const) {
    if (config[option])
      throw new UsageError(`the card of ${datasetId} selects rows with "${option}", which is not supported; ${hint}`);
  }
  return config;
}
