// Samples a page layout from a seed:
//
//   page    = page header, band..., closing, footer
//   band    = section | section beside section | section with its heading in a margin | table
//   section = heading, instruction?, fields in one to three columns in one placement
import type { Random } from "../../../core/random.ts";
import { getSplit } from "../../../core/seeds.ts";
import { type FormConfig, getLayoutFamilies, LAYOUT_FAMILIES, type LayoutFamily } from "../config.ts";
import { PAGE_WIDTH, toGridX, toGridY } from "../geometry.ts";
import { positionCaption } from "./captions.ts";
import { samplePageHeader } from "./page-header.ts";
import { type Layout, PANEL_GAP, type Panel, type PanelOptions, toPanel } from "./panels.ts";
import { CELL_PADDING, ROW_STYLES } from "./row-styles.ts";
import { type SlotPlan, TABLE_SLOTS } from "./slots.ts";
import { ContactTable } from "./tables.ts";
import { isLabelBeside, type LabelPlacement, Typography } from "./typography.ts";
import { MIN_VALUE_WIDTH } from "./values.ts";

/** The width that a column reserves for a label before its region, in points. */
const LABEL_WIDTHS: Record<LabelPlacement, number> = {
  left: 80,
  inline: 80,
  above: 0,
  under: 0,
  cell: 2 * CELL_PADDING,
};
const INSTRUCTION_HEIGHT = toGridY(11);
export const PROCEDURAL_SIDEBAR_WIDTH = 150;
const LAYOUT_NAMES = Object.fromEntries(LAYOUT_FAMILIES.map((family) => [family, `procedural/${family}`]));

const table = new ContactTable();
const typography = new Typography();

function isPlacement(family: LayoutFamily): family is LabelPlacement {
  return family !== "table_rows" && family !== "table_columns";
}

/** The maximum number of columns that fit in `width` with MIN_VALUE_WIDTH for the value in each. */
function computeMaxColumnCount(placement: LabelPlacement, width: number): number {
  const { gutter } = ROW_STYLES[placement];
  return ((width + gutter) / (LABEL_WIDTHS[placement] + MIN_VALUE_WIDTH + 5 + gutter)) | 0;
}

interface LayoutChoices {
  families: readonly LayoutFamily[];
  placements: readonly LabelPlacement[];
}

export class LayoutGrammar {
  private readonly choicesBySplit: Record<"train" | "eval", LayoutChoices>;
  private choices: LayoutChoices;
  private family: LayoutFamily = "left";
  private inset = 0;

  constructor(config: FormConfig) {
    const { train, eval: evalFamilies } = getLayoutFamilies(config);
    const trainableFamilies = LAYOUT_FAMILIES.filter((family) => !config.held_out_families?.includes(family));
    // A table contains only some of a form's fields. If the split has only table families, the other fields use a
    // placement from training.
    const toLayoutChoices = (families: readonly LayoutFamily[]): LayoutChoices => ({
      families,
      placements:
        [families, train, trainableFamilies]
          .map((candidates) => candidates.filter(isPlacement))
          .find(({ length }) => length > 0) ?? [],
    });
    this.choicesBySplit = { train: toLayoutChoices(train), eval: toLayoutChoices(evalFamilies) };
    this.choices = this.choicesBySplit.train;
  }

  sampleFamily(random: Random, seed: number): void {
    this.choices = this.choicesBySplit[getSplit(seed)];
    this.family = random.pick(this.choices.families);
  }

  sampleTable(random: Random): ContactTable | null {
    return isPlacement(this.family) ? null : table.sampleCells(random, this.family === "table_rows");
  }

  /** When `attempt` is above 0, an earlier layout overflowed the page, so the layout has maximum density. */
  sampleLayout(random: Random, plan: SlotPlan, attempt: number): Layout {
    const { family, choices } = this;
    const isDense = attempt > 0 || plan.slotCount > 20;
    const x0 = random.nextIntInRange(26, attempt > 0 ? 32 : 50);
    const x1 = PAGE_WIDTH - x0;
    const primaryPlacement = isPlacement(family) ? family : random.pick(choices.placements);
    const hasMixedPlacements = random.nextBoolean(0.3);
    this.inset = random.nextIntInRange(4, 8);
    typography.sampleStyle(random);

    const panels: Panel[] = [];
    const isSection = (panelIndex: number): boolean =>
      panelIndex < plan.sectionCount && plan.sections[panelIndex] !== TABLE_SLOTS;
    const hasSidebar = !isDense && primaryPlacement !== "cell" && !hasMixedPlacements && random.nextBoolean(0.2);
    while (panels.length < plan.sectionCount) {
      const panelIndex = panels.length;
      const placement = hasMixedPlacements && panelIndex > 0 ? random.pick(choices.placements) : primaryPlacement;
      const splitX = PAGE_WIDTH / 2 + (isLabelBeside(placement) ? 0 : random.nextIntInRange(-40, 40));
      const isPair =
        !hasSidebar && isSection(panelIndex) && isSection(panelIndex + 1) && random.nextBoolean(isDense ? 0.15 : 0.35);
      const [leftEnd, rightStart] = [splitX - PANEL_GAP / 2, splitX + PANEL_GAP / 2];
      const fitsSideBySide =
        isPair &&
        this.canFitSection(plan, panelIndex, placement, leftEnd - x0) &&
        this.canFitSection(plan, panelIndex + 1, placement, x1 - rightStart);
      if (!isSection(panelIndex)) {
        panels.push(table.toPanel(x0, x1, typography.sampleTableHeading(random, panelIndex), typography.headingSize));
      } else if (fitsSideBySide) {
        panels.push(this.createSectionPanel(random, placement, x0, leftEnd, "left", 0, panelIndex, isDense));
        panels.push(this.createSectionPanel(random, placement, rightStart, x1, "right", 0, panelIndex + 1, isDense));
      } else {
        panels.push(
          this.createSectionPanel(
            random,
            placement,
            x0,
            x1,
            "both",
            hasSidebar ? PROCEDURAL_SIDEBAR_WIDTH : 0,
            panelIndex,
            isDense,
          ),
        );
      }
    }
    const layout = samplePageHeader(random, x0, x1, attempt > 0);
    layout.name = LAYOUT_NAMES[family];
    layout.panels = panels;
    return layout;
  }

  /** Whether a panel of `width` fits one column and the heading of the section at `panelIndex`. */
  private canFitSection(plan: SlotPlan, panelIndex: number, placement: LabelPlacement, width: number): boolean {
    const innerWidth = width - 2 * this.inset;
    const heading = typography.getHeadings(panelIndex, false)[plan.sections[panelIndex].sectionIndex];
    return computeMaxColumnCount(placement, innerWidth) > 0 && heading.width <= toGridX(innerWidth);
  }

  private createSectionPanel(
    random: Random,
    placement: LabelPlacement,
    x0: number,
    x1: number,
    side: PanelOptions["side"],
    sidebarWidth: number,
    panelIndex: number,
    isDense: boolean,
  ): Panel {
    const { inset } = this;
    const maxColumnCount = computeMaxColumnCount(
      placement,
      x1 - x0 - sidebarWidth - (placement === "cell" ? 0 : 2 * inset),
    );
    const panel = toPanel({
      placement,
      columns: isDense ? maxColumnCount : Math.max(1, maxColumnCount - random.nextInt(2)),
      x0,
      x1,
      side,
      inset,
      sidebarWidth,
      headingSize: typography.headingSize,
      headings: typography.getHeadings(panelIndex, sidebarWidth > 0),
      labelCaptions: typography.getLabelCaptions(placement),
    });
    if (sidebarWidth === 0 && placement !== "cell" && random.nextBoolean(isDense ? 0.1 : 0.3)) {
      panel.notes = [
        positionCaption(typography.sampleInstruction(random), panel.headingX, panel.topPadding - toGridY(4)),
      ];
      panel.topPadding += INSTRUCTION_HEIGHT;
    }
    return panel;
  }
}
