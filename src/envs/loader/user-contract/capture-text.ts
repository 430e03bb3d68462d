// Runs a user's write method on a separate writer, to validate what it writes.
import { quoteValue } from "../../../core/errors.ts";
import { collectText } from "../../../encoding/collect-text.ts";
import { TextWriter } from "../../../encoding/text-writer.ts";
import type { ModuleContract } from "./module-contract.ts";

class ValidatingWriter extends TextWriter {
  /** Distinguishes `text("")` from no call. */
  wasCalled = false;

  override text(text: string): this {
    if (typeof text !== "string") throw new TypeError(`out.text() takes a string, got ${quoteValue(text)}`);
    this.wasCalled = true;
    return super.text(text);
  }

  override json(value: unknown): this {
    if (value === undefined || value instanceof Promise)
      throw new TypeError(`out.json() takes a JSON value, got ${String(value)}`);
    return super.json(value);
  }
}

const writer = new ValidatingWriter();

/** Returns the text that `write` writes. `method` is its name in the contract. */
export function captureText(contract: ModuleContract, method: string, write: (out: TextWriter) => unknown): string {
  writer.wasCalled = false;
  let result: unknown;
  const text = collectText(writer, () => {
    result = contract.requireSync(method, write(writer));
  });
  if (typeof result === "string" && result !== text)
    throw contract.createError(`${method}() returned a string; it must write it with out.text()`);
  if (text === "" && !writer.wasCalled)
    throw contract.createError(`${method}() wrote nothing; it must call out.text() or out.json()`);
  return text;
}
