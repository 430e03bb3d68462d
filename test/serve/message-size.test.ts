import * as fc from "fast-check";
import { expect, test } from "vitest";
import { addMessageBytes, MAX_ESTIMATED_BYTES } from "../../src/server/sessions/message-size.ts";

test("a message's size is never underestimated, and is exact once the episode is large", async () => {
  const textArbitrary = fc.string({ unit: fc.constantFrom("a", '"', "\u0001", "\ud800", "é", "😀") });
  const property = fc.property(textArbitrary, fc.jsonValue(), (content, details) => {
    const message = { role: "assistant", content, reasoning_details: [details] };
    const expectedBytes = Buffer.byteLength(JSON.stringify(message));
    expect(addMessageBytes(0, [message])).toBeGreaterThanOrEqual(expectedBytes);
    expect(addMessageBytes(MAX_ESTIMATED_BYTES, [message])).toBe(MAX_ESTIMATED_BYTES + expectedBytes);
  });
  await fc.assert(property, { seed: 1 });
});
