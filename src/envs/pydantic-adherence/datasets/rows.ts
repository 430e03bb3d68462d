import { isObject } from "../../../core/arguments.ts";
import { getErrorMessage, quoteValue, UsageError } from "../../../core/errors.ts";

/** Stores `source` and `prompt` as off-heap buffers, since V8 lets the heap grow to several times its live size. */
export class DatasetRow {
  private readonly sourceBytes: Buffer;
  private readonly promptBytes: Buffer;

  /** `row` is the 1-based row number. */
  constructor(
    readonly row: number,
    readonly model_name: string,
    source: string,
    prompt: string,
  ) {
    this.sourceBytes = Buffer.from(source);
    this.promptBytes = Buffer.from(prompt);
  }

  get source(): string {
    return this.sourceBytes.toString();
  }

  get prompt(): string {
    return this.promptBytes.toString();
  }
}

/** An unvalidated row, and its location in the file for error messages. */
export interface RawRow {
  value: unknown;
  location: string;
}

export function parseJson(text: string, location: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UsageError(`${location} is not valid JSON: ${getErrorMessage(error)}`);
  }
}

/** Saved results store the prompt as an array of one user message. */
function unwrapPrompt(prompt: unknown): unknown {
  const [message] = Array.isArray(prompt) && prompt.length === 1 ? prompt : [];
  return isObject(message) && message.role === "user" ? message.content : prompt;
}

export function toRow({ value, location }: RawRow, index: number): DatasetRow {
  const throwInvalidField = (name: string, requirement: string, actualValue: unknown): never => {
    throw new UsageError(
      `${location}: ${name} ${actualValue === undefined ? "is missing" : `must be ${requirement}, got ${quoteValue(actualValue)}`}`,
    );
  };
  const requireText = (name: string, actualValue: unknown, requirement: string = "text"): string =>
    typeof actualValue === "string" && actualValue.trim() !== ""
      ? actualValue.toWellFormed()
      : throwInvalidField(name, requirement, actualValue);

  if (!isObject(value)) return throwInvalidField("a row", "an object with prompt and verification_info", value);
  const rawInfo = value.verification_info ?? (isObject(value.info) ? value.info.verification_info : undefined);
  const verificationInfo = typeof rawInfo === "string" ? parseJson(rawInfo, `${location}: verification_info`) : rawInfo;
  if (!isObject(verificationInfo))
    return throwInvalidField("verification_info", "an object, or the JSON text of one", verificationInfo);
  return new DatasetRow(
    index + 1,
    requireText("verification_info.model_name", verificationInfo.model_name).trim(),
    requireText("verification_info.pydantic_config", verificationInfo.pydantic_config),
    requireText("prompt", unwrapPrompt(value.prompt), "text or one user message"),
  );
}
