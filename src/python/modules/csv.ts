// The readers of the csv module, over in-memory text.
import { PyDict } from "../runtime/collections.ts";
import { isTrue } from "../runtime/comparison.ts";
import { createPyError, EXCEPTION, Unsupported } from "../runtime/exceptions.ts";
import { createNextFunction, type NextFunction, PyIterator, toList } from "../runtime/iteration.ts";
import { consumeSteps } from "../runtime/limits.ts";
import { defineMembers, PyModule } from "../runtime/natives.ts";
import { createBuiltInType, getTypeName, unwrapPrimitive } from "../runtime/types.ts";
import type { Value } from "../runtime/values.ts";

const READER_TYPE = createBuiltInType("reader", "_csv");
const DICT_READER_TYPE = createBuiltInType("DictReader");
const CSV_ERROR = createBuiltInType("Error", "_csv", EXCEPTION);
const MAX_FIELD_LENGTH = 131_072;

type ParserState = "row" | "field" | "bare" | "quoted" | "after quote" | "after row";

class RowParser {
  lineCount = 0;
  private readonly readLine: NextFunction;
  private readonly delimiter: Value;
  private readonly quoteCharacter: Value;
  private readonly skipsSpaces: boolean;
  private state: ParserState = "row";
  private row: string[] = [];
  private field = "";

  constructor(lines: Value, options: ReadonlyMap<string, Value>) {
    this.readLine = createNextFunction(lines);
    this.delimiter = unwrapPrimitive(options.get("delimiter") ?? ",");
    this.quoteCharacter = unwrapPrimitive(options.get("quotechar") ?? '"');
    this.skipsSpaces = isTrue(options.get("skipinitialspace") ?? false);
    for (const [name, value] of options) {
      const optionValue = unwrapPrimitive(value);
      const isCharacterOption =
        (name === "delimiter" || name === "quotechar") && typeof optionValue === "string" && /^.$/.test(optionValue);
      if (!(isCharacterOption || name === "skipinitialspace") || this.delimiter === this.quoteCharacter)
        throw new Unsupported(`this value of the CSV option ${name}`);
    }
  }

  readRow(): string[] | undefined {
    [this.state, this.row, this.field] = ["row" as ParserState, [], ""];
    do {
      const rawLine = this.readLine();
      if (rawLine === undefined) return this.state === "quoted" ? [...this.row, this.field] : undefined;
      const line = unwrapPrimitive(rawLine);
      if (typeof line !== "string") throw new Unsupported(`a CSV line of type ${getTypeName(rawLine)}`);
      this.lineCount++;
      consumeSteps(1 + line.length);
      for (const character of line) this.state = this.consumeCharacter(character);
    } while (this.state === "quoted");
    return this.state === "row" || this.state === "after row" ? this.row : [...this.row, this.field];
  }

  private consumeCharacter(character: string): ParserState {
    const { state } = this;
    const isFieldStart = state === "row" || state === "field";
    if (state === "quoted")
      return character === this.quoteCharacter ? "after quote" : this.appendCharacter(character, state);
    if (character === "\n" || character === "\r")
      return state === "row" || state === "after row" ? "after row" : this.endField("after row");
    if (state === "after row") {
      throw createPyError(
        CSV_ERROR,
        "new-line character seen in unquoted field - do you need to open the file in universal-newline mode?",
      );
    }
    if (character === this.quoteCharacter && state !== "bare")
      return isFieldStart ? "quoted" : this.appendCharacter(character, "quoted");
    if (character === " " && isFieldStart && this.skipsSpaces) return "field";
    return character === this.delimiter ? this.endField("field") : this.appendCharacter(character, "bare");
  }

  private appendCharacter(character: string, nextState: ParserState): ParserState {
    if (this.field.length >= MAX_FIELD_LENGTH)
      throw new Unsupported(`a CSV field longer than ${MAX_FIELD_LENGTH} characters`);
    this.field += character;
    return nextState;
  }

  private endField(nextState: ParserState): ParserState {
    this.row.push(this.field);
    this.field = "";
    return nextState;
  }
}

class Reader extends PyIterator {
  constructor(readonly parser: RowParser) {
    super(() => parser.readRow(), READER_TYPE);
  }
}

class DictReader extends PyIterator {
  constructor(
    readonly parser: RowParser,
    private fieldNames: Value,
  ) {
    super(() => this.readRecord(), DICT_READER_TYPE);
  }

  getFieldNames(): Value {
    this.fieldNames ??= this.parser.readRow() ?? null;
    return this.fieldNames;
  }

  private readRecord(): Value | undefined {
    const header = this.getFieldNames();
    let row = this.parser.readRow();
    while (row?.length === 0) row = this.parser.readRow();
    if (row === undefined) return undefined;
    const fieldNames = toList(header);
    consumeSteps(fieldNames.length);
    const record = PyDict.fromEntries(fieldNames.map((name, index) => [name, row[index] ?? null]));
    if (row.length > fieldNames.length) record.set(null, row.slice(fieldNames.length));
    return record;
  }
}

defineMembers(READER_TYPE, {
  properties: { line_num: ({ parser }: Reader) => parser.lineCount },
  unsupported: "dialect",
});
defineMembers(DICT_READER_TYPE, {
  construct: {
    "DictReader(f, fieldnames?, **options)": (
      lines: Value,
      fieldNames: Value | undefined,
      options: ReadonlyMap<string, Value>,
    ) =>
      new DictReader(
        new RowParser(lines, options),
        fieldNames instanceof PyIterator ? toList(fieldNames) : (fieldNames ?? null),
      ),
  },
  properties: { fieldnames: (self: DictReader) => self.getFieldNames() },
  unsupported: "dialect line_num reader restkey restval",
});

export const CSV_MODULE = new PyModule(
  "csv",
  { DictReader: DICT_READER_TYPE, Error: CSV_ERROR },
  {
    "reader(lines, *dialect, **options)": (lines: Value, dialect: Value[], options: ReadonlyMap<string, Value>) => {
      if (dialect.length > 0) throw new Unsupported("the dialect argument of csv.reader()");
      return new Reader(new RowParser(lines, options));
    },
  },
);
