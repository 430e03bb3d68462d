import { SPLIT_SIZES } from "../../../core/seeds.ts";
import { type FormConfig, getFieldKinds } from "../config.ts";
import type { FormProvider, LoadPurpose } from "../index.ts";
import { splitPages } from "./holdout.ts";
import { loadPages } from "./pages.ts";
import { ImportedPageReader } from "./reader.ts";
import { ImportedFormSampler } from "./sampler.ts";

export function loadImportedForms(
  config: FormConfig,
  templates: readonly string[],
  purpose: LoadPurpose,
): Required<FormProvider> {
  const { pages, dataset } = loadPages(templates, getFieldKinds({ ...config, curriculum_tier: null }), purpose);
  const splits = splitPages(pages, config.holdout ?? 0);
  return {
    dataset: {
      ...dataset,
      summary: { ...dataset.summary, ...(config.holdout === undefined && { shared_splits: true }) },
      ...(splits.train.length === 0 && { sizes: { ...SPLIT_SIZES, train: 0 } }),
    },
    createSource: () => new ImportedFormSampler(splits, config),
    createReader: () => new ImportedPageReader(),
  };
}
