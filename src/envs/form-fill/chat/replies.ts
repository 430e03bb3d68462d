import { createEncodedStrings, EncodedNumbers } from "../../../encoding/encoded-string.ts";
import type { TextWriter } from "../../../encoding/text-writer.ts";
import { formatRegionId } from "../form.ts";
import { type Box, GRID_SIZE } from "../geometry.ts";
import { isTickBox } from "../kinds.ts";
import type { FormView, RegionEntry } from "../view.ts";

const JSON_FRAGMENTS = createEncodedStrings({
  firstLabel: '{"labels":[{"text":"',
  nextLabel: ']},{"text":"',
  firstRegion: ']}],"regions":[{"id":"r',
  nextRegion: ']},{"id":"r',
  kind: '","kind":"',
  cells: '","cells":',
  bboxAfterCells: ',"bbox":[',
  ticked: '","checked":true}',
  unticked: '","checked":false}',
  bbox: '","bbox":[',
  pageEnd: "]}]}",
  regionId: '{"region_id":"r',
  overflowFalse: '","overflow":false}',
  overflowTrue: '","overflow":true}',
  cleared: '","cleared":true}',
  entries: '{"regions":[',
  entriesEnd: "]}",
  comma: ",",
  text: '","text":"',
  fontSize: '","font_size":',
  align: ',"align":"',
  noText: '","text":"","font_size":null,"align":null,"overflow":false}',
  submitted: '{"submitted":true}',
});

const ENCODED_COORDINATES = new EncodedNumbers(GRID_SIZE + 1, (value) => String(value / GRID_SIZE));

function writeBox({ x0, y0, x1, y1 }: Box, out: TextWriter): void {
  out.fourNumbers(ENCODED_COORDINATES, x0, y0, x1, y1);
}

function writePage({ labels, regions }: FormView, out: TextWriter): void {
  for (let index = 0; index < labels.length; index++) {
    out.put(index === 0 ? JSON_FRAGMENTS.firstLabel : JSON_FRAGMENTS.nextLabel).putEscaped(labels[index].text);
    writeBox(labels[index], out.put(JSON_FRAGMENTS.bbox));
  }
  for (let index = 0; index < regions.length; index++) {
    const region = regions[index];
    out.put(index === 0 ? JSON_FRAGMENTS.firstRegion : JSON_FRAGMENTS.nextRegion).integer(region.id);
    if (region.kind !== "text") out.put(JSON_FRAGMENTS.kind).text(region.kind);
    if (region.kind === "comb") out.put(JSON_FRAGMENTS.cells).integer(region.cells).put(JSON_FRAGMENTS.bboxAfterCells);
    else out.put(JSON_FRAGMENTS.bbox);
    writeBox(region, out);
  }
  out.put(JSON_FRAGMENTS.pageEnd);
}

/** The result has only the members that the tool for `kind` sets. */
function toNonTextEntry({ regionId, kind, text, fontSize, overflow }: RegionEntry): object {
  const region_id = formatRegionId(regionId);
  if (isTickBox(kind)) return { region_id, kind, checked: !text.isEmpty };
  return { region_id, kind, text: String(text), font_size: kind === "comb" ? undefined : fontSize || null, overflow };
}

function writeEntry(entry: RegionEntry, out: TextWriter): void {
  if (entry.kind !== "text") {
    out.json(toNonTextEntry(entry));
    return;
  }
  out.put(JSON_FRAGMENTS.regionId).integer(entry.regionId);
  if (entry.text.isEmpty) {
    out.put(JSON_FRAGMENTS.noText);
    return;
  }
  entry.text.writeEscaped(out.put(JSON_FRAGMENTS.text));
  out.put(JSON_FRAGMENTS.fontSize).integer(entry.fontSize).put(JSON_FRAGMENTS.align).text(entry.align);
  out.put(entry.overflow ? JSON_FRAGMENTS.overflowTrue : JSON_FRAGMENTS.overflowFalse);
}

function writeEntries(entries: readonly RegionEntry[], out: TextWriter): void {
  out.put(JSON_FRAGMENTS.entries);
  for (let index = 0; index < entries.length; index++) {
    if (index > 0) out.put(JSON_FRAGMENTS.comma);
    writeEntry(entries[index], out);
  }
  out.put(JSON_FRAGMENTS.entriesEnd);
}

export function writeFeedback(view: FormView, out: TextWriter): void {
  switch (view.reply) {
    case "written":
      out.put(JSON_FRAGMENTS.regionId).integer(view.regionId);
      out.put(view.overflow ? JSON_FRAGMENTS.overflowTrue : JSON_FRAGMENTS.overflowFalse);
      break;
    case "page":
      writePage(view, out);
      break;
    case "ticked":
    case "unticked":
      out.put(JSON_FRAGMENTS.regionId).integer(view.regionId).put(JSON_FRAGMENTS[view.reply]);
      break;
    case "submitted":
      out.put(JSON_FRAGMENTS.submitted);
      break;
    case "entries":
      writeEntries(view.entries, out);
      break;
    case "cleared":
      out.put(JSON_FRAGMENTS.regionId).integer(view.regionId).put(JSON_FRAGMENTS.cleared);
      break;
    case "error":
      out.json({ error: view.error });
  }
}
