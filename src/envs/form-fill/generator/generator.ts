import { computeStreamId, Random } from "../../../core/random.ts";
import { ENVIRONMENT_ID, FIRST_KIND_TIER, type FormConfig } from "../config.ts";
import type { Form } from "../form.ts";
import { layOutPage } from "./layout.ts";
import { LayoutGrammar } from "./layout-grammar.ts";
import { PageBuilder } from "./page-builder.ts";
import { ProfileSampler } from "./profile-sampler.ts";
import { planSlots } from "./slots.ts";
import { getTemplateLayout, TEMPLATE_COUNT } from "./template-layouts.ts";
import { planWidths } from "./widths.ts";

const TASK_STREAM_ID = computeStreamId(ENVIRONMENT_ID);
/** The maximum number of layouts tried for one profile. */
const MAX_LAYOUT_ATTEMPTS = 4;
// Generation is synchronous and its only output is the form, so all generators share their working state.
const random = new Random();

/** Generates the form for a seed. Each call overwrites the previous form. */
export class FormGenerator {
  readonly form = new PageBuilder();
  private readonly profileSampler: ProfileSampler;
  private readonly grammar: LayoutGrammar | null;
  /** For a curriculum tier, the number of text fields that do not fit at READABLE_FONT_SIZE. */
  private readonly tightFieldCount: number | null;

  constructor(config: FormConfig) {
    const tier = config.curriculum_tier;
    this.profileSampler = new ProfileSampler(config);
    this.grammar = config.layouts === "procedural" ? new LayoutGrammar(config) : null;
    this.tightFieldCount = tier === null || tier < FIRST_KIND_TIER ? tier : 0;
  }

  generate(seed: number): Form {
    const { profileSampler, form, grammar } = this;
    const answers = profileSampler.kindSampler?.answers ?? null;
    random.seedTask(TASK_STREAM_ID, seed);
    let templateIndex = random.nextInt(TEMPLATE_COUNT);
    grammar?.sampleFamily(random, seed);
    for (;;) {
      form.profile = profileSampler.sampleProfile(random);
      const fieldCount = form.profile.length;
      const table = grammar?.sampleTable(random) ?? null;
      if (table?.hasProfileField(profileSampler.itemIds, fieldCount) === false) continue;
      if (!planWidths(random, form.profile, profileSampler.itemIds, this.tightFieldCount)) continue;
      const plan = planSlots(random, profileSampler, fieldCount, table);
      for (let attempt = 0; attempt < MAX_LAYOUT_ATTEMPTS; attempt++) {
        const layout =
          grammar?.sampleLayout(random, plan, attempt) ?? getTemplateLayout(templateIndex, plan.sectionCount);
        if (layOutPage(random, form, layout, plan, answers)) return form;
        templateIndex = random.nextInt(TEMPLATE_COUNT);
      }
    }
  }
}
