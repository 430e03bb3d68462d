// Writes assets/font-widths.json. The table is committed so that workers never parse a font,
// and so that an update of the font package cannot silently change a reward.
import { readFileSync, writeFileSync } from "node:fs";
import opentype from "opentype.js";
import { getFontPath } from "../src/core/font-files.ts";
import type { WidthRun, WidthTable } from "../src/envs/form-fill/font.ts";

// Control characters, format characters and line separators are invalid in a single line of visible text.
const NON_PRINTABLE_PATTERN = /[\p{Cc}\p{Cf}\p{Co}\p{Cs}\p{Zl}\p{Zp}\uFFFC]/u;
const MAX_CODE_UNIT = 0xffff;

function readWidthRuns(path: string, maxCodeUnit: number): WidthRun[] {
  const font = opentype.parse(new Uint8Array(readFileSync(path)).buffer);
  const runs: WidthRun[] = [];
  for (let codeUnit = 0; codeUnit <= maxCodeUnit; codeUnit++) {
    const character = String.fromCharCode(codeUnit);
    const glyph = font.charToGlyph(character);
    if (glyph.index === 0 || NON_PRINTABLE_PATTERN.test(character)) continue;
    const run = runs.at(-1);
    const advance = glyph.advanceWidth ?? 0;
    if (run && run.first + run.advances.length === codeUnit) run.advances.push(advance);
    else runs.push({ first: codeUnit, advances: [advance] });
  }
  return runs;
}

const table: WidthTable = {
  regular: readWidthRuns(getFontPath("regular"), MAX_CODE_UNIT),
  // The bold font is used only for the headings of the built-in templates, which are ASCII.
  bold: readWidthRuns(getFontPath("bold"), 0x7e),
};
writeFileSync("assets/font-widths.json", `${JSON.stringify(table)}\n`);
