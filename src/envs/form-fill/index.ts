import type { Dataset } from "../../core/dataset.ts";
import type { Environment } from "../../core/environment.ts";
import type { FormAction } from "./actions.ts";
import { createFormChatCodec } from "./chat/codec.ts";
import { ENVIRONMENT_ID, ENVIRONMENT_VERSION, type FormConfig, getFieldKinds, parseConfig } from "./config.ts";
import { FormEpisode, type FormSource, METRICS } from "./episode.ts";
import { FormGenerator } from "./generator/generator.ts";
import { createFormPolicies } from "./policies/index.ts";
import { PageReader } from "./policies/page-reader.ts";
import type { FormReader } from "./policies/write-plan.ts";
import type { FormView } from "./view.ts";

/** The source of an environment's forms, and the reader that its policies use. */
export interface FormProvider {
  dataset?: Dataset;
  createSource(): FormSource;
  createReader(): FormReader;
}

/**
 * With "draw", a template whose pages are all too small to be tasks is still loaded, so that an import can be rendered
 * and verified.
 */
export type LoadPurpose = "play" | "draw";

type FormEnvironment = Environment<FormView, FormAction>;

function createGeneratedForms(config: FormConfig): FormProvider {
  return { createSource: () => new FormGenerator(config), createReader: () => new PageReader() };
}

export async function loadForms(config: FormConfig, purpose: LoadPurpose = "play"): Promise<FormProvider> {
  const generatedForms = createGeneratedForms(config);
  if (!config.templates) return generatedForms;
  const importedForms = (await import("./imported/index.ts")).loadImportedForms(config, config.templates, purpose);
  // A tier's forms are generated, but the tier keeps the imported dataset because it shares a run with the templates.
  return config.curriculum_tier === null ? importedForms : { ...generatedForms, dataset: importedForms.dataset };
}

function buildEnvironment(config: FormConfig, { dataset, createSource, createReader }: FormProvider): FormEnvironment {
  return {
    id: ENVIRONMENT_ID,
    version: ENVIRONMENT_VERSION,
    args: config,
    examples: { train: config.train_examples, eval: config.eval_examples },
    ...(dataset && { dataset }),
    sourceArgs: ["templates", "holdout"],
    tierArg: "curriculum_tier",
    exampleCountArgs: ["train_examples", "eval_examples"],
    metrics: METRICS,
    cleanSuccess: ["task_success==1", "decoys_written==0"],
    chat: createFormChatCodec(getFieldKinds(config)),
    policies: createFormPolicies(createReader),
    defaultPolicy: "solver",
    createEpisode: () => new FormEpisode(config, createSource()),
    loadRenderer: async (options) => (await import("./render/form-renderer.ts")).createFormRenderer(options),
  };
}

/** Returns a promise only when `templates` is set. */
export function createEnvironment(args: unknown): FormEnvironment | Promise<FormEnvironment> {
  const config = parseConfig(args);
  if (config.templates) return loadForms(config).then((forms) => buildEnvironment(config, forms));
  return buildEnvironment(config, createGeneratedForms(config));
}
