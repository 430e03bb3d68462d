import { checkSeed } from "../../../core/seeds.ts";
import { parseConfig } from "../config.ts";
import { FormEpisode } from "../episode.ts";
import { loadForms } from "../index.ts";
import { buildFormManifest } from "../manifest.ts";
import { OraclePolicy } from "../policies/oracle.ts";
import { drawPage } from "./draw-page.ts";
import { BackgroundPageCache } from "./original/background-page-cache.ts";
import { renderPreviewPng } from "./preview.ts";

/** Returns a seed's blank page, gold (correctly filled) page and hidden manifest, by file name. */
export async function renderSeed(
  seed: number,
  args: unknown,
  warn: (warning: string) => void = () => {},
): Promise<Record<string, Uint8Array | string>> {
  const config = parseConfig(args);
  const { dataset, createSource } = await loadForms(config, "draw");
  // The budgets are overridden, so that the gold page always contains the complete answer.
  const episode = new FormEpisode({ ...config, max_turns: 100, max_tool_calls: 100 }, createSource());
  episode.reset(checkSeed(seed));
  const oracle = new OraclePolicy(episode.formState);
  while (episode.stopCondition === null) episode.step(oracle.act(episode.view));

  const { form } = episode.formState;
  const background = await new BackgroundPageCache(dataset?.originals ?? {}, warn).getBackground(form);
  const blankPdf = await drawPage(form, [], background).toPdf(`Form ${seed}`);
  const goldPdf = await drawPage(form, episode.formState.getWrittenEntries(), background).toPdf(
    `Form ${seed}, filled in`,
  );
  return {
    "blank.pdf": blankPdf,
    "gold.pdf": goldPdf,
    "blank.png": await renderPreviewPng(blankPdf),
    "gold.png": await renderPreviewPng(goldPdf),
    "manifest.json": `${JSON.stringify(buildFormManifest(form, seed, config), null, 2)}\n`,
  };
}
