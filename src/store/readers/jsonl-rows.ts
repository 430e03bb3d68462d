import { createReadStream } from "node:fs";
import { getErrorMessage, RunError } from "../../core/errors.ts";
import { readBytes } from "./bytes.ts";
import { type DecodedRow, type FileSegment, RowFilter, type WarningHandler } from "./file-segment.ts";
import { countNewlines, splitLines } from "./lines.ts";

const decoder = new TextDecoder("utf-8", { fatal: true });

/** Whether `line` contains only whitespace or a byte order mark. */
function isBlankLine(line: Buffer): boolean {
  return line[0] !== 0x7b && line.toString().trim() === "";
}

export function parseLine(line: Buffer): unknown {
  return JSON.parse(decoder.decode(line));
}

/** Yields the JSON value of each line. An invalid last line is a warning, and any other invalid line is an error. */
export async function* readJsonlRows(
  segment: FileSegment,
  warn: WarningHandler,
  parse: typeof parseLine = parseLine,
): AsyncGenerator<DecodedRow[]> {
  const { path, byteRange } = segment;
  // Starting one byte early shows whether a line begins exactly at the start of the range.
  const startOffset = Math.max(0, (byteRange?.start ?? 0) - 1);
  const rowFilter = new RowFilter(segment.rowIndexes);
  const createLocator = (lineNumber: number) => async (): Promise<string> => {
    // The preceding lines are counted only for an error, so that a range can be read without them.
    let precedingLineCount = 0;
    if (startOffset > 0 && segment.gzip) return `${path}, byte ${startOffset + 1}`;
    if (startOffset > 0)
      for await (const chunk of createReadStream(path, { end: startOffset - 1 }))
        precedingLineCount += countNewlines(chunk);
    return `${path}, line ${precedingLineCount + lineNumber}`;
  };
  let offset = startOffset;
  let lineNumber = 0;
  let validRowCount = 0;
  let invalidLine: { getLocation: DecodedRow["getLocation"]; problem: string } | undefined;

  for await (const lines of splitLines(readBytes(segment, warn, startOffset), path)) {
    const rows: DecodedRow[] = [];
    for (const line of lines) {
      const lineOffset = offset;
      offset += line.length + 1;
      lineNumber++;
      if (lineOffset < (byteRange?.start ?? 0) || isBlankLine(line)) continue;
      if (invalidLine)
        throw new RunError(`${await invalidLine.getLocation()} is not a line of JSON: ${invalidLine.problem}`);
      if (rowFilter.isDone || lineOffset >= (byteRange?.end ?? Number.POSITIVE_INFINITY)) {
        yield rows;
        return;
      }
      if (!rowFilter.acceptNext()) continue;
      try {
        rows.push({ value: parse(line), offset: lineOffset, getLocation: createLocator(lineNumber) });
        validRowCount++;
      } catch (error) {
        invalidLine = { getLocation: createLocator(lineNumber), problem: getErrorMessage(error) };
      }
    }
    yield rows;
  }
  if (!invalidLine) return;
  if (validRowCount === 0 && startOffset === 0 && !segment.rowIndexes)
    throw new RunError(`${await invalidLine.getLocation()} is not a line of JSON: ${invalidLine.problem}`);
  warn(`${await invalidLine.getLocation()} is truncated (${invalidLine.problem}); the lines before it were used`);
}
