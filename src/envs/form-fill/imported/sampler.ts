import { computeStreamId, Random } from "../../../core/random.ts";
import { getSplit } from "../../../core/seeds.ts";
import { EncodedString } from "../../../encoding/encoded-string.ts";
import { ENVIRONMENT_ID, type FormConfig } from "../config.ts";
import type { FormSource } from "../episode.ts";
import { computeMaxFontSize } from "../fit.ts";
import { type Form, MAX_REGION_COUNT } from "../form.ts";
import { PrefixArrayCache } from "../generator/prefix-array-cache.ts";
import { READABLE_FONT_SIZE, US_LETTER } from "../geometry.ts";
import { MeasuredText, NO_TEXT } from "../measured-text.ts";
import { EMPTY_ARRAY } from "../view.ts";
import { createEmptySplitError, type PagesBySplit } from "./holdout.ts";
import { type ImportedPage, PERMUTATION_COUNT } from "./page.ts";

/**
 * The default call budget minus `inspect_page` and `done`. It is constant, so that a seed's form is the same at any
 * budget.
 */
const WRITE_CALL_BUDGET = 48;
const TASK_STREAM_ID = computeStreamId(ENVIRONMENT_ID, "imported");
const EMPTY_NAME = new EncodedString("");
const EMPTY_PART_INDEXES = new Int16Array();
const EMPTY_ROLES = new Uint8Array();

// Sampling is synchronous and its only output is the form, so all samplers share their working state.
const random = new Random();
const fieldOrder = new Int32Array(MAX_REGION_COUNT);
const partTexts: MeasuredText[] = [];

/** Samples a page, a subset of its fields and their values. Each call overwrites the previous form. */
export class ImportedFormSampler implements FormSource {
  readonly form: Form & { expected: MeasuredText[] };
  private readonly linesByCount: PrefixArrayCache<{ name: EncodedString; value: MeasuredText }>;

  constructor(
    private readonly pages: PagesBySplit,
    private readonly config: FormConfig,
  ) {
    this.linesByCount = new PrefixArrayCache(() => ({ name: EMPTY_NAME, value: new MeasuredText() }));
    this.form = {
      template: "",
      size: US_LETTER,
      original: null,
      profile: EMPTY_ARRAY,
      answers: new Int32Array(config.max_fields),
      nextPartIndexes: EMPTY_PART_INDEXES,
      expected: [],
      options: EMPTY_ARRAY,
      regions: EMPTY_ARRAY,
      labels: EMPTY_ARRAY,
      roles: EMPTY_ROLES,
      sections: EMPTY_ARRAY,
    };
  }

  generate(seed: number): Form {
    const { form } = this;
    random.seedTask(TASK_STREAM_ID, seed);
    const pages = this.pages[getSplit(seed)];
    if (pages.length === 0) throw createEmptySplitError("train", 1, this.pages.eval);
    const page = random.pick(pages);
    const { labels, regions, nextPart, options, regionIndexByWidget } = page.getPermutation(
      random.nextInt(PERMUTATION_COUNT),
    );
    form.template = page.name;
    form.size = page.size;
    form.original = page.original;
    form.roles = page.roles;
    form.labels = labels;
    form.regions = regions;
    form.nextPartIndexes = nextPart;
    form.options = options;
    while (form.expected.length < regions.length) form.expected.push(NO_TEXT);
    form.profile = this.linesByCount.getPrefix(this.sampleFields(page, regionIndexByWidget));
    return form;
  }

  /**
   * Returns the field count. The oracle's writes never exceed WRITE_CALL_BUDGET. A field beyond `minFieldCount` is
   * added only if the writes plus the overflow retries also fit that budget.
   */
  private sampleFields({ fields, size }: ImportedPage, regionIndexByWidget: Int16Array): number {
    const { answers, expected } = this.form;
    const minFieldCount = Math.min(this.config.min_fields, fields.length);
    const lines = this.linesByCount.getPrefix(
      random.nextIntInRange(minFieldCount, Math.min(this.config.max_fields, fields.length)),
    );
    random.fillPermutation(fieldOrder, fields.length);
    let fieldCount = 0;
    let writeCount = 0;
    let retryCount = 0;
    for (let index = 0; index < fields.length && fieldCount < lines.length; index++) {
      const field = fields[fieldOrder[index]];
      const { regions } = field;
      field.sampleValue(random, lines[fieldCount].value, partTexts);
      let fieldWriteCount = 0;
      let fieldRetryCount = 0;
      for (let partIndex = 0; partIndex < regions.length; partIndex++) {
        expected[regionIndexByWidget[regions[partIndex].id]] = partTexts[partIndex];
        if (partTexts[partIndex] === NO_TEXT) continue;
        fieldWriteCount++;
        fieldRetryCount += Math.max(
          READABLE_FONT_SIZE - computeMaxFontSize(partTexts[partIndex], regions[partIndex], size),
          0,
        );
      }
      if (
        writeCount + fieldWriteCount + (fieldCount < minFieldCount ? 0 : retryCount + fieldRetryCount) >
        WRITE_CALL_BUDGET
      )
        continue;
      writeCount += fieldWriteCount;
      retryCount += fieldRetryCount;
      lines[fieldCount].name = field.name;
      answers[fieldCount++] = regionIndexByWidget[regions[0].id];
    }
    return fieldCount;
  }
}
