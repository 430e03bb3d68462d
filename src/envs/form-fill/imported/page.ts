import { UsageError } from "../../../core/errors.ts";
import { computeStreamId, Random } from "../../../core/random.ts";
import { EncodedString } from "../../../encoding/encoded-string.ts";
import { END_OF_PARTS, LABEL_ROLES, type Label, MAX_REGION_COUNT, type Region, type SourcePage } from "../form.ts";
import type { PageSize } from "../geometry.ts";
import { type FieldKind, isTickBox } from "../kinds.ts";
import { buildFields, type Field, isFillable, toRegion } from "./fields.ts";
import { computeCaptionDistance, toPoints } from "./proximity.ts";
import { type Template, type TemplatePage, toGridBox, type Widget } from "./template.ts";

/** One ordering of a page's labels and regions, with one assignment of region ids. */
export interface PagePermutation {
  labels: Label[];
  regions: Region[];
  nextPart: Int16Array;
  options: string[];
  /** For each widget that is shown to the model, its index in `regions`. */
  regionIndexByWidget: Int16Array;
}

/** Episodes share the permutations, so that an episode neither shuffles nor stores hundreds of labels. */
export const PERMUTATION_COUNT = 64;
const PERMUTATION_STREAM_ID = computeStreamId("imported page");

function toShuffled<T>(random: Random, items: readonly T[]): T[] {
  const order = new Int32Array(items.length);
  random.fillPermutation(order, items.length);
  return Array.from(order, (index) => items[index]);
}

/** A validated template page from which forms are sampled. */
export class ImportedPage {
  readonly name: string;
  readonly size: PageSize;
  readonly original: SourcePage;
  /** Identifies the positions of all widgets, which are the same in every saved copy of the PDF. */
  readonly layoutKey: string;
  readonly roles: Uint8Array;
  /** The fields that require no kind outside `kinds`. */
  readonly fields: Field[];
  private readonly labels: Label[];
  /** Each region's id is its widget index. */
  readonly regions: readonly Region[];
  /** The option of each tick box, indexed by widget. */
  readonly options: readonly string[];
  private readonly permutations: (PagePermutation | null)[] = Array(PERMUTATION_COUNT).fill(null);

  constructor(
    path: string,
    template: Template,
    { page, size, widgets, labels }: TemplatePage,
    kinds: readonly FieldKind[],
  ) {
    const location = `${path}, page ${page}`;
    const isEnabled = ({ kind }: Region): boolean => kind === "text" || kinds.includes(kind);
    this.name = `${template.name}#${page}`;
    this.size = { width: size[0], height: size[1] };
    this.original = { digest: template.pdf_digest, page };
    this.layoutKey = widgets
      .map(({ bbox }) => Object.values(toGridBox(bbox)).join())
      .sort()
      .join(" ");
    this.labels = labels.map(({ text, bbox }) => ({ text: new EncodedString(text), ...toGridBox(bbox) }));
    this.roles = new Uint8Array(labels.length).fill(LABEL_ROLES.indexOf("field"));
    this.regions = widgets
      .flatMap((widget, index) => (isFillable(widget) ? [toRegion(widget, index)] : []))
      .filter(isEnabled);
    this.options = widgets.map((widget) => (isTickBox(widget.kind) ? (widget.option ?? this.findCaption(widget)) : ""));
    const combWithoutCells = this.regions.find(({ kind, cells }) => kind === "comb" && cells === 0);
    if (combWithoutCells)
      throw new UsageError(
        `${location}, ${widgets[combWithoutCells.id].id}: a comb needs max_length, its number of cells`,
      );
    this.fields = buildFields(widgets, this.size)
      .map((result) => {
        if ("field" in result) return result.field;
        throw new UsageError(`${location}, ${result.widgets.map(({ id }) => id).join(", ")}: ${result.problem}`);
      })
      .filter((field) => field.regions.every(isEnabled) && (!field.isSplit || kinds.includes("split")));
    if (this.fields.length === 0) return;
    if (labels.length === 0)
      throw new UsageError(`${location} has no labels to locate its fields; add entries to labels`);
    if (this.regions.length > MAX_REGION_COUNT)
      throw new UsageError(`${location} has more than ${MAX_REGION_COUNT} regions`);
  }

  getPermutation(index: number): PagePermutation {
    this.permutations[index] ??= this.createPermutation(index);
    return this.permutations[index];
  }

  /** Returns the nearest label's text, as the option of a tick box that has none in the template. */
  private findCaption({ bbox }: Widget): string {
    const box = toPoints(toGridBox(bbox), this.size);
    const distances = this.labels.map((label) => computeCaptionDistance(toPoints(label, this.size), box, true));
    return this.labels[distances.indexOf(Math.min(...distances))]?.text.text ?? "";
  }

  private createPermutation(index: number): PagePermutation {
    const random = new Random();
    random.seedTask(PERMUTATION_STREAM_ID, index);
    const shuffledRegions = toShuffled(random, this.regions);
    const ids = toShuffled(random, [...shuffledRegions.keys()]);
    const regionIndexByWidget = new Int16Array(this.options.length);
    const regions = shuffledRegions.map(({ id: widgetIndex, kind, cells, x0, y0, x1, y1 }, regionIndex) => {
      regionIndexByWidget[widgetIndex] = regionIndex;
      return { id: ids[regionIndex] + 1, kind, cells, x0, y0, x1, y1 };
    });
    const options = shuffledRegions.map(({ id: widgetIndex }) => this.options[widgetIndex]);
    const nextPart = new Int16Array(regions.length).fill(END_OF_PARTS);
    for (const { regions: parts } of this.fields) {
      for (let partIndex = 1; partIndex < parts.length; partIndex++)
        nextPart[regionIndexByWidget[parts[partIndex - 1].id]] = regionIndexByWidget[parts[partIndex].id];
    }
    return { labels: toShuffled(random, this.labels), regions, nextPart, options, regionIndexByWidget };
  }
}
