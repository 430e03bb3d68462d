import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { degrees, PDFDocument, PDFHexString, PDFName, StandardFonts } from "pdf-lib";
import { PNG } from "pngjs";
import { allocateMemory, loadPdfium, openDocument } from "../../src/envs/form-fill/render/pdfium.ts";
import { importForm } from "../../src/index.ts";
import { createTempDirectory } from "../support/files.ts";

/** Builds a one-page form. Each widget is added on the next row unless `y` is set, with its caption to the left. */
export class FormBuilder {
  private rowY = 740;
  private fieldCount = 0;

  private constructor(
    readonly document,
    readonly page,
    readonly font,
  ) {}

  static async create() {
    const document = await PDFDocument.create();
    return new FormBuilder(document, document.addPage([612, 792]), await document.embedFont(StandardFonts.Helvetica));
  }

  get form() {
    return this.document.getForm();
  }

  drawText(text, x, y, rotate = 0) {
    this.page.drawText(text, { x, y, size: 9, font: this.font, rotate: degrees(rotate) });
  }

  advanceRow() {
    this.rowY -= 30;
    return this.rowY;
  }

  setTooltip(field, tooltip) {
    if (tooltip) field.acroField.dict.set(PDFName.of("TU"), PDFHexString.fromText(tooltip));
    return field;
  }

  addTextField(caption, { tooltip = caption, name = `f${++this.fieldCount}`, cells, ...boxOverrides } = {}) {
    const box = {
      x: 200,
      y: boxOverrides.y ?? this.advanceRow(),
      width: 200,
      height: 16,
      borderWidth: 0,
      ...boxOverrides,
    };
    const field = this.setTooltip(this.form.createTextField(name), tooltip);
    if (caption) this.drawText(caption, 72, box.y + 4);
    if (cells) field.setMaxLength(cells);
    if (cells) field.enableCombing();
    if (box.height > 30) field.enableMultiline();
    field.addToPage(this.page, box);
    return field;
  }

  /** Adds `decoyCount` text fields without captions, so that the page has enough regions for a task. */
  addDecoys(decoyCount) {
    for (let index = 0; index < decoyCount; index++) this.addTextField("", { name: `Text${++this.fieldCount}` });
    return this;
  }

  /** Draws `question` and its `options`, and returns the bounding box for each option's widget. */
  private drawQuestion(question, options) {
    const y = this.advanceRow();
    if (question) this.drawText(question, 72, y + 2);
    return options.map((option, index) => {
      this.drawText(option, 214 + 90 * index, y + 2);
      return { x: 200 + 90 * index, y, width: 10, height: 10 };
    });
  }

  addRadioGroup(question, options) {
    const group = this.setTooltip(this.form.createRadioGroup(`f${++this.fieldCount}`), question);
    for (const [index, box] of this.drawQuestion(question, options).entries())
      group.addOptionToPage(options[index], this.page, box);
    return group;
  }

  addCheckboxes(question, options) {
    return this.drawQuestion(question, options).map((box, index) => {
      const field = this.setTooltip(
        this.form.createCheckBox(`f${++this.fieldCount}`),
        question ? `${question}: ${options[index]}` : options[index],
      );
      field.addToPage(this.page, box);
      return field;
    });
  }

  async save(directory = createTempDirectory()) {
    const path = join(directory, "input.pdf");
    writeFileSync(path, await this.document.save());
    return path;
  }
}

export async function createAllKindsForm() {
  const builder = await FormBuilder.create();
  builder.addTextField("Given name");
  builder.addTextField("Family name");
  builder.addTextField("Date of birth (DD.MM.YYYY)");
  builder.addTextField("ZIP code", { cells: 5, width: 70 });
  const y = builder.advanceRow();
  builder.addTextField("Social Security number", {
    tooltip: "Social Security number. First three digits",
    cells: 3,
    width: 42,
    y,
  });
  builder.addTextField("", { tooltip: "Next two digits", cells: 2, x: 252, width: 28, y });
  builder.addTextField("", { tooltip: "Last four digits", cells: 4, x: 290, width: 56, y });
  builder.addRadioGroup("Are you a veteran?", ["Yes", "No"]);
  builder.addCheckboxes("Shifts (select all that apply)", ["Morning", "Evening", "Night", "None"]);
  builder.advanceRow();
  builder.addTextField("Comments", { height: 44 });
  builder.addTextField("", { name: "Text1" });
  return builder;
}

export async function importTestForm(pdf) {
  const templatePath = join(createTempDirectory(), "form.json");
  const report = await importForm({ pdf: typeof pdf === "string" ? pdf : await pdf.save(), out: templatePath });
  const template = JSON.parse(readFileSync(templatePath, "utf8"));
  return { out: templatePath, report, template, ...template.pages[0] };
}

export async function encryptPdf(path, password) {
  const library = await loadPdfium();
  using document = openDocument(library, readFileSync(path));
  const writer = library.PDFiumExt_OpenFileWriter();
  library.EPDF_SetEncryption(document.pointer, password, "owner", 0);
  library.PDFiumExt_SaveAsCopy(document.pointer, writer);
  const size = library.PDFiumExt_GetFileWriterSize(writer);
  using buffer = allocateMemory(library, size);
  library.PDFiumExt_GetFileWriterData(writer, buffer.pointer, size);
  writeFileSync(path, library.pdfium.HEAPU8.subarray(buffer.pointer, buffer.pointer + size));
  return path;
}

/** Counts the pixels in a box (in fractions of the page size) whose color satisfies `matchesColor`. */
export function countImagePixels({ width, height, data }, [x0, y0, x1, y1], matchesColor) {
  let pixelCount = 0;
  for (let y = Math.floor(y0 * height); y < y1 * height; y++) {
    for (let x = Math.floor(x0 * width); x < x1 * width; x++) {
      const pixelOffset = (y * width + x) * 4;
      pixelCount += Number(matchesColor(data[pixelOffset], data[pixelOffset + 1], data[pixelOffset + 2]));
    }
  }
  return pixelCount;
}

export const countPixels = (path, box, matchesColor) =>
  countImagePixels(PNG.sync.read(readFileSync(path)), box, matchesColor);

export const isFilledTextColor = (red, green, blue) => blue > red + 80 && green < 120;
export const isLabelColor = (red, green, blue) => red < 110 && green < 110 && blue < 110;
