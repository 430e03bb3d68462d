// Tables of the three people's names, emails and phones, in which row and column headers identify a box.
import type { Random } from "../../../core/random.ts";
import { toGridX, toGridY } from "../geometry.ts";
import { type Caption, LabelCaptionCache, positionCaption, toCaption } from "./captions.ts";
import { CATALOG_ITEMS, CATALOG_SECTIONS, TEXT_FIELDS } from "./field-catalog.ts";
import { type Panel, toPanel } from "./panels.ts";
import { CELL_PADDING, HEADING_HEIGHT, ROW_STYLES } from "./row-styles.ts";

export const NO_CELL = -1;
/** The height of the row of column headers, in points. */
export const HEADER_ROW_HEIGHT = 18;

const PERSON_COUNT = 3;
const ATTRIBUTE_LABELS = ["Name", "Email", "Phone"];
const TABLE_STYLE = ROW_STYLES.table;
const createHeaderCaption = (text: string): Caption =>
  toCaption({ role: "header", text, size: TABLE_STYLE.labelSize, x: 0, y: 0 });
const PERSON_HEADERS = CATALOG_SECTIONS.slice(0, PERSON_COUNT).map(({ title }) => createHeaderCaption(title));
const ATTRIBUTE_HEADERS = ATTRIBUTE_LABELS.map(createHeaderCaption);
/** Indexed by person, then by attribute. */
const CELL_FIELD_IDS = PERSON_HEADERS.map((_, sectionIndex) =>
  ATTRIBUTE_LABELS.map((label) =>
    TEXT_FIELDS.findIndex((item) => item.sectionIndex === sectionIndex && item.label === label),
  ),
);
const LABEL_CAPTIONS = new LabelCaptionCache("table", (label) => label);
/** The width of the row headers, in points. */
const ROW_HEADER_WIDTHS = { people: 102, attributes: 48 };

export class ContactTable {
  /** For each item id, its cell index in reading order, or NO_CELL. */
  readonly cellIndexByItem = new Int8Array(CATALOG_ITEMS.length).fill(NO_CELL);
  /** For each section, the bit mask of the text items that are in the table. */
  readonly itemMaskBySection = new Int32Array(CATALOG_SECTIONS.length);
  cellCount = 0;
  private readonly personOrder = new Int32Array(PERSON_COUNT);
  private readonly attributeOrder = new Int32Array(ATTRIBUTE_LABELS.length);
  private attributeCount = 0;
  private hasPeopleInRows = true;

  sampleCells(random: Random, hasPeopleInRows: boolean): this {
    const { personOrder, attributeOrder, cellIndexByItem, itemMaskBySection } = this;
    const attributeCount = random.nextIntInRange(2, ATTRIBUTE_LABELS.length);
    random.fillPermutation(personOrder, PERSON_COUNT);
    random.fillPermutation(attributeOrder, ATTRIBUTE_LABELS.length);
    this.attributeCount = attributeCount;
    this.hasPeopleInRows = hasPeopleInRows;
    this.cellCount = attributeCount * PERSON_COUNT;
    for (let personIndex = 0; personIndex < PERSON_COUNT; personIndex++) {
      itemMaskBySection[personOrder[personIndex]] = 0;
      for (let attributeIndex = 0; attributeIndex < ATTRIBUTE_LABELS.length; attributeIndex++) {
        const fieldId = CELL_FIELD_IDS[personOrder[personIndex]][attributeOrder[attributeIndex]];
        const cellIndex = hasPeopleInRows
          ? personIndex * attributeCount + attributeIndex
          : attributeIndex * PERSON_COUNT + personIndex;
        cellIndexByItem[fieldId] = attributeIndex < attributeCount ? cellIndex : NO_CELL;
        if (attributeIndex < attributeCount) itemMaskBySection[personOrder[personIndex]] |= TEXT_FIELDS[fieldId].bit;
      }
    }
    return this;
  }

  /** Whether the profile has a value for any cell of the table. */
  hasProfileField(itemIds: Int32Array, fieldCount: number): boolean {
    for (let lineIndex = 0; lineIndex < fieldCount; lineIndex++)
      if (this.cellIndexByItem[itemIds[lineIndex]] !== NO_CELL) return true;
    return false;
  }

  toPanel(x0: number, x1: number, heading: Caption, headingSize: number): Panel {
    const { hasPeopleInRows, attributeCount } = this;
    const panel = toPanel({
      placement: "table",
      columns: hasPeopleInRows ? attributeCount : PERSON_COUNT,
      x0,
      x1,
      side: "both",
      inset: 0,
      sidebarWidth: hasPeopleInRows ? ROW_HEADER_WIDTHS.people : ROW_HEADER_WIDTHS.attributes,
      headingSize,
      headings: [heading],
      labelCaptions: LABEL_CAPTIONS,
    });
    panel.topPadding += toGridY(HEADER_ROW_HEIGHT);
    const positionRowHeader = (caption: Caption, rowIndex: number): Caption =>
      positionCaption(
        caption,
        panel.headingX,
        panel.topPadding + rowIndex * panel.rowPitch + toGridY(TABLE_STYLE.labelY),
      );
    const positionColumnHeader = (caption: Caption, columnIndex: number): Caption =>
      positionCaption(
        caption,
        panel.firstColumnX + columnIndex * panel.columnPitch + toGridX(CELL_PADDING),
        toGridY(HEADING_HEIGHT + 4.5),
      );
    const notes: Caption[] = [];
    for (let index = 0; index < PERSON_COUNT; index++)
      notes.push(
        (hasPeopleInRows ? positionRowHeader : positionColumnHeader)(PERSON_HEADERS[this.personOrder[index]], index),
      );
    for (let index = 0; index < attributeCount; index++)
      notes.push(
        (hasPeopleInRows ? positionColumnHeader : positionRowHeader)(
          ATTRIBUTE_HEADERS[this.attributeOrder[index]],
          index,
        ),
      );
    panel.notes = notes;
    return panel;
  }
}
