import { readFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { create, type Font } from "fontkit";
import { getFontPath } from "../../../core/font-files.ts";
import { h32 } from "../../../core/hash.ts";
import { type FontWeight, measureText, UNITS_PER_EM } from "../font.ts";
import { type PDFContext, type PDFRef, PDFString } from "./pdf-lib.ts";

/** fontkit's typings describe an older subset API. */
interface Subset {
  includeGlyph(glyphId: number): number;
  encode(): Uint8Array;
}

const parsedFonts = new Map<FontWeight, Font>();

function loadFont(weight: FontWeight): Font {
  return parsedFonts.getOrInsertComputed(weight, () => create(readFileSync(getFontPath(weight))) as Font);
}

function toHexCode(code: number): string {
  return code.toString(16).padStart(4, "0");
}

function toGlyphSpace(units: number): number {
  return (units * 1000) / UNITS_PER_EM;
}

/** Builds the ToUnicode CMap, which lets PDF readers copy and search the text. */
function buildToUnicodeCMap(characters: readonly string[]): string {
  const pairs = characters.map(
    (character, index) => `<${toHexCode(index + 1)}> <${toHexCode(character.charCodeAt(0))}>`,
  );
  const blocks: string[] = [];
  for (let startIndex = 0; startIndex < pairs.length; startIndex += 100) {
    const block = pairs.slice(startIndex, startIndex + 100);
    blocks.push(`${block.length} beginbfchar`, ...block, "endbfchar");
  }
  return [
    "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
    "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
    "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
    "1 begincodespacerange <0000> <ffff> endcodespacerange",
    ...blocks,
    "endcmap CMapName currentdict /CMap defineresource pop end end",
  ].join("\n");
}

/**
 * A font subset that is built and compressed once, then embedded in any number of PDFs. Each character has a separate
 * code and no shaping is applied, so text widths match the width table exactly.
 */
export class FontSubset {
  private readonly codes: Map<string, string>;
  private readonly name: string;
  private readonly widths: number[];
  private readonly fileLength: number;
  private readonly streams: Record<"file" | "glyphs" | "unicode", Uint8Array>;
  private readonly font: Font;

  constructor(
    private readonly weight: FontWeight,
    text: string,
  ) {
    const characters = [...new Set(text)].sort();
    this.font = loadFont(weight);
    const subset = this.font.createSubset() as unknown as Subset;
    const glyphs = Buffer.alloc((characters.length + 1) * 2);
    for (const [index, character] of characters.entries()) {
      const glyph = this.font.glyphForCodePoint(character.charCodeAt(0));
      glyphs.writeUInt16BE(subset.includeGlyph(glyph.id), (index + 1) * 2);
    }
    const file = subset.encode();
    // A subset's name starts with a tag of six capital letters that distinguishes it from other subsets.
    const tag = [
      ...String(h32(characters.join("")))
        .padStart(6, "0")
        .slice(-6),
    ].map((digit) => "ABCDEFGHIJ"[Number(digit)]);
    this.name = `${tag.join("")}+${this.font.postscriptName}`;
    this.codes = new Map(characters.map((character, index) => [character, toHexCode(index + 1)]));
    this.widths = characters.map((character) => toGlyphSpace(measureText(character, weight)));
    this.fileLength = file.length;
    this.streams = {
      file: deflateSync(file),
      glyphs: deflateSync(glyphs),
      unicode: deflateSync(buildToUnicodeCMap(characters)),
    };
  }

  hasAllCharacters(text: string): boolean {
    for (const character of text) if (!this.codes.has(character)) return false;
    return true;
  }

  /** Returns `text` as a PDF hex string, which cannot inject PDF syntax. */
  encode(text: string): string {
    let codes = "";
    for (const character of text) codes += this.codes.get(character);
    return `<${codes}>`;
  }

  embed(context: PDFContext): PDFRef {
    const { font, name, streams } = this;
    const registerStream = (bytes: Uint8Array, extraEntries = {}): PDFRef =>
      context.register(context.stream(bytes, { Filter: "FlateDecode", ...extraEntries }));
    const descriptor = context.obj({
      Type: "FontDescriptor",
      FontName: name,
      Flags: 4,
      FontBBox: [font.bbox.minX, font.bbox.minY, font.bbox.maxX, font.bbox.maxY].map((units) =>
        Math.round(toGlyphSpace(units)),
      ),
      ItalicAngle: 0,
      Ascent: Math.round(toGlyphSpace(font.ascent)),
      Descent: Math.round(toGlyphSpace(font.descent)),
      CapHeight: Math.round(toGlyphSpace(font.capHeight)),
      StemV: this.weight === "bold" ? 140 : 84,
      FontFile2: registerStream(streams.file, { Length1: this.fileLength }),
    });
    const glyphFont = context.obj({
      Type: "Font",
      Subtype: "CIDFontType2",
      BaseFont: name,
      CIDSystemInfo: { Registry: PDFString.of("Adobe"), Ordering: PDFString.of("Identity"), Supplement: 0 },
      FontDescriptor: context.register(descriptor),
      CIDToGIDMap: registerStream(streams.glyphs),
      W: [1, this.widths],
    });
    return context.register(
      context.obj({
        Type: "Font",
        Subtype: "Type0",
        BaseFont: name,
        Encoding: "Identity-H",
        DescendantFonts: [context.register(glyphFont)],
        ToUnicode: registerStream(streams.unicode),
      }),
    );
  }
}
