import type { EncodedString } from "../../../encoding/encoded-string.ts";
import { type Label, MAX_LABEL_COUNT, type Region } from "../form.ts";
import { isTickBox, OPTION_SEPARATOR } from "../kinds.ts";
import { type MeasuredText, type TextSegment, TICK, toSegments } from "../measured-text.ts";
import { ValueParts } from "../value-parts.ts";
import type { FormView } from "../view.ts";
import { EMPTY_TEXT_ID, LabelNormalizer, type NameParse } from "./label-normalizer.ts";
import { findNearestRegion, findRegionAtIntersection, findRowOfBoxes, NO_INDEX } from "./spatial.ts";
import type { FormReader, WritePlan } from "./write-plan.ts";

/** The maximum distance by which a label may start to the left of its section's heading, in grid steps. */
const MAX_HEADING_INDENT = 10;
/** The weight of vertical distance relative to horizontal distance between a question and its option. */
const VERTICAL_WEIGHT = 8;

function getHeight({ y0, y1 }: Label): number {
  return y1 - y0;
}

function splitOptions(value: MeasuredText): TextSegment[] {
  if (value.literal !== null) return toSegments(value.literal.split(OPTION_SEPARATOR));
  // In a generated value, option segments alternate with separator segments.
  const options: TextSegment[] = [];
  for (let index = 0; index < value.segmentCount; index += 2) options.push(value.getSegment(index));
  return options;
}

/** Finds each value's label under its section heading, then the region nearest to that label. */
export class PageReader implements FormReader {
  private readonly normalizer = new LabelNormalizer();
  private labels: readonly Label[] = [];
  /** Linked lists of the labels with equal normalized text: the head by text id, the successor by label index. */
  private readonly firstLabelByTextId: number[] = [];
  private readonly nextLabelByIndex = new Int32Array(MAX_LABEL_COUNT);
  private readonly textIds = new Int32Array(MAX_LABEL_COUNT);
  private readonly nameParses: NameParse[] = [];
  /** Indexed by profile line: the heading of its section, and its region if the field is in a table. */
  private readonly headingByLine: number[] = [];
  private readonly tableRegionByLine: number[] = [];
  private readonly partsByLine: ValueParts[] = [];
  private readonly headingIndexes: number[] = [];
  private headingCount = 0;

  planWrites(view: FormView, plan: WritePlan): void {
    const { labels, profile, regions, kinds } = view;
    this.indexLabels(labels);
    this.headingCount = 0;
    for (let lineIndex = 0; lineIndex < profile.length; lineIndex++) {
      const nameParse = this.selectNameParse(profile[lineIndex].name);
      this.nameParses[lineIndex] = nameParse;
      this.tableRegionByLine[lineIndex] = this.headingByLine[lineIndex] = NO_INDEX;
      if (nameParse.sectionTextId !== EMPTY_TEXT_ID) this.findSection(lineIndex, nameParse, regions);
    }
    const maySplit = kinds.includes("split");
    for (let lineIndex = 0; lineIndex < profile.length; lineIndex++) {
      const { value } = profile[lineIndex];
      if (this.tableRegionByLine[lineIndex] !== NO_INDEX) {
        plan.addWrite(lineIndex, this.tableRegionByLine[lineIndex], value);
        continue;
      }
      const label = labels[this.findLabelIndex(lineIndex)];
      const regionIndex = findNearestRegion(label, regions);
      const { kind } = regions[regionIndex];
      if (isTickBox(kind)) this.planTicks(view, plan, lineIndex, label, regions[regionIndex]);
      else if (kind === "comb") plan.addWrite(lineIndex, regionIndex, this.splitValue(lineIndex, value, true).texts[0]);
      else if (!(maySplit && this.planParts(view, plan, lineIndex, regionIndex)))
        plan.addWrite(lineIndex, regionIndex, value);
    }
  }

  /** The regions of all labels with the same normalized text as the label of `lineIndex`, in any section. */
  findSimilarRegions(view: FormView, lineIndex: number): number[] {
    const regions: number[] = [];
    for (
      let labelIndex = this.getFirstLabelIndex(this.nameParses[lineIndex].labelTextId);
      labelIndex !== NO_INDEX;
      labelIndex = this.nextLabelByIndex[labelIndex]
    ) {
      regions.push(findNearestRegion(view.labels[labelIndex], view.regions));
    }
    return regions;
  }

  /** Returns false if the region has no adjacent boxes. */
  private planParts({ regions, profile }: FormView, plan: WritePlan, lineIndex: number, regionIndex: number): boolean {
    const boxes = findRowOfBoxes(regionIndex, regions);
    if (boxes === null) return false;
    const { partCount, texts } = this.splitValue(lineIndex, profile[lineIndex].value, false);
    for (let partIndex = 0; partIndex < Math.min(partCount, boxes.length); partIndex++)
      plan.addWrite(lineIndex, boxes[partIndex], texts[partIndex]);
    return true;
  }

  private splitValue(lineIndex: number, value: MeasuredText, isJoined: boolean): ValueParts {
    while (this.partsByLine.length <= lineIndex) this.partsByLine.push(new ValueParts());
    return this.partsByLine[lineIndex].splitValue(value, isJoined);
  }

  /** Other questions may have the same options, so this selects the first match after `question` in reading order. */
  private planTicks(
    { labels, regions, profile }: FormView,
    plan: WritePlan,
    lineIndex: number,
    question: Label,
    box: Region,
  ): void {
    for (const option of splitOptions(profile[lineIndex].value)) {
      let bestLabelIndex = NO_INDEX;
      let minDistance = Number.POSITIVE_INFINITY;
      for (
        let labelIndex = this.getFirstLabelIndex(this.normalizer.textIds.get(option));
        labelIndex !== NO_INDEX;
        labelIndex = this.nextLabelByIndex[labelIndex]
      ) {
        const deltaX = labels[labelIndex].x0 - question.x0;
        const deltaY = labels[labelIndex].y0 - box.y0;
        if (deltaX < 0 || deltaY < 0 || deltaX + VERTICAL_WEIGHT * deltaY >= minDistance) continue;
        minDistance = deltaX + VERTICAL_WEIGHT * deltaY;
        bestLabelIndex = labelIndex;
      }
      if (bestLabelIndex !== NO_INDEX)
        plan.addWrite(lineIndex, findNearestRegion(labels[bestLabelIndex], regions), TICK);
    }
  }

  private indexLabels(labels: readonly Label[]): void {
    const { firstLabelByTextId, nextLabelByIndex, textIds } = this;
    for (let index = 0; index < this.labels.length; index++) firstLabelByTextId[textIds[index]] = NO_INDEX;
    this.labels = labels;
    for (let index = 0; index < labels.length; index++) {
      const id = this.normalizer.textIds.get(labels[index].text);
      while (firstLabelByTextId.length <= id) firstLabelByTextId.push(NO_INDEX);
      textIds[index] = id;
      nextLabelByIndex[index] = firstLabelByTextId[id];
      firstLabelByTextId[id] = index;
    }
  }

  private getFirstLabelIndex(textId: number): number {
    return textId < this.firstLabelByTextId.length ? this.firstLabelByTextId[textId] : NO_INDEX;
  }

  private selectNameParse(name: EncodedString): NameParse {
    const nameParses = this.normalizer.nameParses.get(name);
    for (const nameParse of nameParses)
      if (this.getFirstLabelIndex(nameParse.labelTextId) !== NO_INDEX) return nameParse;
    return nameParses[0];
  }

  /** A heading is taller than its labels. If both have the same height, they are a table's row and column headers. */
  private findSection(lineIndex: number, nameParse: NameParse, regions: readonly Region[]): void {
    const { labels } = this;
    const label = labels[this.getFirstLabelIndex(nameParse.labelTextId)];
    let headingIndex = NO_INDEX;
    for (
      let candidateIndex = this.getFirstLabelIndex(nameParse.sectionTextId);
      candidateIndex !== NO_INDEX;
      candidateIndex = this.nextLabelByIndex[candidateIndex]
    ) {
      if (getHeight(labels[candidateIndex]) === getHeight(label))
        this.tableRegionByLine[lineIndex] = findRegionAtIntersection(labels[candidateIndex], label, regions);
      if (this.tableRegionByLine[lineIndex] !== NO_INDEX) return;
      if (headingIndex === NO_INDEX || getHeight(labels[candidateIndex]) > getHeight(labels[headingIndex]))
        headingIndex = candidateIndex;
    }
    this.headingByLine[lineIndex] = headingIndex;
    if (headingIndex === NO_INDEX) return;
    for (let index = 0; index < this.headingCount; index++) if (this.headingIndexes[index] === headingIndex) return;
    this.headingIndexes[this.headingCount++] = headingIndex;
  }

  private findLabelIndex(lineIndex: number): number {
    let labelIndex = this.getFirstLabelIndex(this.nameParses[lineIndex].labelTextId);
    if (labelIndex === NO_INDEX) return 0;
    // The last candidate needs no check, since all others have been ruled out.
    while (
      this.nextLabelByIndex[labelIndex] !== NO_INDEX &&
      this.findHeadingAbove(this.labels[labelIndex]) !== this.headingByLine[lineIndex]
    )
      labelIndex = this.nextLabelByIndex[labelIndex];
    return labelIndex;
  }

  /** The last heading in reading order that is neither below the label nor to its right. */
  private findHeadingAbove(label: Label): number {
    let headingIndex = NO_INDEX;
    let maxSortKey = -1;
    for (let index = 0; index < this.headingCount; index++) {
      const { x0, y0 } = this.labels[this.headingIndexes[index]];
      const sortKey = y0 * 1024 + x0;
      if (y0 < label.y1 && x0 <= label.x0 + MAX_HEADING_INDENT && sortKey > maxSortKey) {
        maxSortKey = sortKey;
        headingIndex = this.headingIndexes[index];
      }
    }
    return headingIndex;
  }
}
