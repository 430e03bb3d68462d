import * as fc from "fast-check";
import { expect, test } from "vitest";
import { EncodedString } from "../../src/encoding/encoded-string.ts";
import { TextWriter } from "../../src/encoding/text-writer.ts";

const escapeNested = (text, depth) => (depth === 0 ? text : escapeNested(JSON.stringify(text).slice(1, -1), depth - 1));
const textArbitrary = fc.oneof(fc.string(), fc.string({ unit: "binary", maxLength: 60 }), fc.constant('"\\\n\x7f'));

test("text and encoded strings are escaped as nested JSON strings would escape them", async () => {
  const segmentArbitrary = fc.record({ text: textArbitrary, depth: fc.nat(3), isPreEncoded: fc.boolean() });
  await fc.assert(
    fc.property(fc.array(segmentArbitrary), (segments) => {
      const writer = new TextWriter();
      for (const { text, depth, isPreEncoded } of segments) {
        for (let level = 0; level < depth; level++) writer.enterString();
        const encodedString = new EncodedString(text);
        if (isPreEncoded) writer.put(encodedString).put(encodedString);
        else writer.text(text).text(text);
        for (let level = 0; level < depth; level++) writer.leaveString();
      }
      expect(writer.takeText()).toBe(segments.map(({ text, depth }) => escapeNested(text, depth).repeat(2)).join(""));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("number formatting matches JSON.stringify", async () => {
  const writer = new TextWriter();
  await fc.assert(
    fc.property(fc.oneof(fc.double(), fc.integer({ min: -5, max: 1100 }), fc.maxSafeNat()), (value) => {
      expect(writer.number(value).takeText()).toBe(JSON.stringify(value));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("an encoded string is still correct after the store has been filled and reused", () => {
  const writer = new TextWriter();
  const firstString = new EncodedString("early é");
  writer.put(firstString).takeText();
  for (let index = 0; index < 300; index++) {
    const text = `${index}😀`.repeat(8000);
    expect(writer.put(new EncodedString(text)).put(firstString).takeText() === `${text}early é`).toBe(true);
  }
  const largeText = "x".repeat(5_000_000);
  expect(writer.put(new EncodedString(largeText)).takeText() === largeText).toBe(true);
});
