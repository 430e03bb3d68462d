import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { writeFillablePdf } from "../../bench/forms/fillable-pdf.ts";
import { seedAt } from "../../src/core/seeds.ts";
import { createEnvironment } from "../../src/envs/form-fill/index.ts";
import { run } from "../../src/index.ts";
import { EnvironmentCache } from "../../src/server/sessions/environment-cache.ts";
import { createTempDirectory } from "../support/files.ts";
import { useInlinePools } from "../support/inline-pools.ts";
import { IS_FULL_SCALE, selectCount } from "../support/scale.ts";
import { createAllKindsForm, FormBuilder, importTestForm } from "./support.ts";

useInlinePools();

const env = "pdf-form-fill";

async function importCityPage(regionCount) {
  const builder = await FormBuilder.create();
  builder.addTextField("City");
  return importTestForm(builder.addDecoys(regionCount - 1));
}

async function importPages(pageCount) {
  const path = join(createTempDirectory(), "pages.pdf");
  // The creation date is part of the PDF's digest, which assigns each page to a split.
  vi.setSystemTime(0);
  await writeFillablePdf(path, pageCount).finally(() => vi.useRealTimers());
  return (await importTestForm(path)).out;
}

/** Returns the pages that `split` uses, each as its PDF digest and page number. */
async function listSplitPages(envArgs, split) {
  const episode = (await createEnvironment(envArgs)).createEpisode();
  const pages = new Set();
  for (let index = 0; index < 200; index++) {
    episode.reset(seedAt(split, index));
    pages.add(Object.values(episode.formState.form.original).join("#"));
  }
  return pages;
}

describe("a page that is too small", () => {
  test("is reported by import and by the dataset, and is never sampled", async () => {
    const [smallImport, largeImport] = [await importCityPage(7), await importCityPage(8)];
    const reason = "it has 7 regions, and a task needs at least 8";
    expect([smallImport, largeImport].map(({ report }) => report.pages[0].too_small)).toEqual([reason, null]);
    const envArgs = { templates: [smallImport.out, largeImport.out] };
    expect((await createEnvironment(envArgs)).dataset).toMatchObject({
      summary: { rows: 2, dropped: { too_small: 1 } },
      faultyRows: [{ name: "form#1", reason, dropped: true }],
    });
    expect(await listSplitPages(envArgs, "train")).toEqual(new Set([`${largeImport.template.pdf_digest}#1`]));
    expect(
      (await run({ env, envArgs, policy: "random", examples: selectCount({ unit: 1000, full: 4000 }) })).reward,
    ).toBeLessThan(0.15);
  });

  test("is an error when no other page is left", async () => {
    await expect(createEnvironment({ templates: [(await importCityPage(1)).out] })).rejects.toThrow(
      "every page in templates is too small to be a task (form#1: it has 1 region,",
    );
  });

  test("includes a page of yes/no questions that random ticks would pass", async () => {
    const builder = await FormBuilder.create();
    for (const noun of ["veteran", "student", "citizen", "parent", "driver"])
      builder.addRadioGroup(`Are you a ${noun}?`, ["Yes", "No"]);
    expect((await importTestForm(builder)).report.pages[0]).toMatchObject({
      fields: 5,
      too_small: expect.stringContaining("random ticks"),
    });
  });
});

describe("holdout", () => {
  test.runIf(IS_FULL_SCALE)(
    "splits by page, regardless of template order, template names and other templates",
    async () => {
      const pageCount = selectCount({ unit: 4, full: 12 });
      const [template, otherTemplate] = [
        await importPages(pageCount),
        (await importTestForm(await createAllKindsForm())).out,
      ];
      const envArgs = { templates: [template], holdout: 0.5 };
      const [trainPages, evalPages] = [await listSplitPages(envArgs, "train"), await listSplitPages(envArgs, "eval")];
      expect([trainPages.isDisjointFrom(evalPages), trainPages.size + evalPages.size]).toEqual([true, pageCount]);

      const renamedPath = join(createTempDirectory(), "renamed.json");
      writeFileSync(renamedPath, readFileSync(template, "utf8").replace('"name": "form"', '"name": "renamed"'));
      const extendedArgs = { templates: [otherTemplate, `${renamedPath}#${pageCount},3,1`, template], holdout: 0.5 };
      expect((await listSplitPages(extendedArgs, "train")).difference(trainPages).isDisjointFrom(evalPages)).toBe(true);
      expect((await listSplitPages(extendedArgs, "train")).isSupersetOf(trainPages)).toBe(true);
      expect((await listSplitPages(extendedArgs, "eval")).isSupersetOf(evalPages)).toBe(true);
    },
  );

  test("marks the splits as shared unless it is set, even to 0", async () => {
    const templates = [(await importCityPage(8)).out];
    const isShared = async (args) => (await createEnvironment({ templates, ...args })).dataset.summary.shared_splits;
    expect(await Promise.all([{}, { holdout: null }, { holdout: 0 }].map(isShared))).toEqual([true, true, undefined]);
    expect(await listSplitPages({ templates, holdout: 0 }, "eval")).toEqual(
      await listSplitPages({ templates }, "train"),
    );
  });

  test("reports a valid range if a split would be empty", async () => {
    const templates = [await importPages(2)];
    await expect(createEnvironment({ templates, holdout: 0.999999 })).rejects.toThrow("leaves the train split empty");
    const { message } = await createEnvironment({ templates, holdout: 1e-6 }).catch((error) => error);
    const [, ...bounds] = /leaves the eval split empty.* from ([\d.]+) to ([\d.]+),/.exec(message);
    for (const holdout of bounds.map(Number))
      expect((await listSplitPages({ templates, holdout }, "eval")).size).toBe(1);
    await expect(createEnvironment({ templates: [`${templates[0]}#1`], holdout: 0.5 })).rejects.toThrow(
      "1 usable page); add templates with other pages",
    );
  });

  test("of 1 uses only the eval split", async () => {
    const envArgs = { templates: [(await importCityPage(8)).out], holdout: 1 };
    expect((await run({ env, envArgs, split: "eval", policy: "oracle" })).reward).toBe(1);
    await expect(run({ env, envArgs })).rejects.toThrow("the train split of form has 0 examples");
    await expect(listSplitPages(envArgs, "train")).rejects.toThrow("leaves the train split empty");
  });

  test("needs templates, and a client of the server cannot set it", async () => {
    expect(() => createEnvironment({ holdout: 0.2 })).toThrow("holdout needs templates");
    const environmentCache = await EnvironmentCache.open({ env, envArgs: {} });
    await expect(environmentCache.resolveReset({ holdout: 0 })).rejects.toThrow("only when the server is started");
  });
});
