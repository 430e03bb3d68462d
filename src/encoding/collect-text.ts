import type { TextWriter } from "./text-writer.ts";

/** Returns the text that `write` appends to the shared writer `out`. Clears any output left by a call that threw. */
export function collectText(out: TextWriter, write: () => void): string {
  out.length = 0;
  out.setDepth(0);
  write();
  return out.takeText();
}
