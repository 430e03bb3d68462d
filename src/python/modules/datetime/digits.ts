// Helpers shared by the date and time parsers. The reference parsers index bytes, so `text` has one character per byte.

const UNPAIRED_SURROGATE_PATTERN = /\p{Cs}/u;

export function hasUnpairedSurrogate(text: string): boolean {
  return UNPAIRED_SURROGATE_PATTERN.test(text);
}

/** Parses exactly `digitCount` digits at index `start`. Returns -1 on failure. */
export function parseFixedDigits(text: string, start: number, digitCount: number): number {
  if (start + digitCount > text.length) return -1;
  let parsedValue = 0;
  for (let index = start; index < start + digitCount; index++) {
    const digit = text.charCodeAt(index) - 48;
    if (digit < 0 || digit > 9) return -1;
    parsedValue = parsedValue * 10 + digit;
  }
  return parsedValue;
}
