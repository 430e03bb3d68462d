import { writeFile } from "node:fs/promises";
import { PDFDocument, PDFHexString, PDFName, StandardFonts } from "pdf-lib";

const PERSON_ROLES = ["Applicant", "Spouse", "Employer"];
const FIELD_LABELS = [
  "First name",
  "Last name",
  "Date of birth",
  "Street address",
  "City",
  "ZIP code",
  "Phone",
  "Email",
];

/** Writes a PDF with 24 labelled text fields on each page. Their width varies by page. */
export async function writeFillablePdf(path: string, pageCount: number): Promise<void> {
  const document = await PDFDocument.create();
  const font = await document.embedFont(StandardFonts.Helvetica);
  const captions = PERSON_ROLES.flatMap((role) => FIELD_LABELS.map((label) => `${role} ${label.toLowerCase()}`));
  for (let pageIndex = 0; pageIndex < pageCount; pageIndex++) {
    const page = document.addPage([612, 792]);
    for (const [rowIndex, caption] of captions.entries()) {
      const y = 720 - 28 * rowIndex;
      const field = document.getForm().createTextField(`p${pageIndex}.f${rowIndex}`);
      field.acroField.dict.set(PDFName.of("TU"), PDFHexString.fromText(caption));
      field.addToPage(page, { x: 220, y, width: 260 + 2 * (pageIndex % 50), height: 16 });
      page.drawText(caption, { x: 72, y: y + 4, size: 9, font });
    }
  }
  await writeFile(path, await document.save());
}
