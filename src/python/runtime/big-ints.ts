// Integer operations that bigint does not provide.
import { consumeSteps } from "./limits.ts";

/** Arithmetic on values above this threshold is slow, and consumes more steps. */
export const LARGE_INT_THRESHOLD = 1n << 256n;

export function getBigIntMagnitude(value: bigint): bigint {
  return value < 0n ? -value : value;
}

export function getBitLength(value: bigint): number {
  return value === 0n ? 0 : getBigIntMagnitude(value).toString(2).length;
}

export function floorDivide(dividend: bigint, divisor: bigint): bigint {
  return dividend / divisor - (dividend % divisor !== 0n && dividend < 0n !== divisor < 0n ? 1n : 0n);
}

export function divideHalfEven(dividend: bigint, divisor: bigint): bigint {
  if (divisor < 0n) return divideHalfEven(-dividend, -divisor);
  if (dividend < 0n) return -divideHalfEven(-dividend, divisor);
  const quotient = dividend / divisor;
  const twiceRemainder = (dividend % divisor) * 2n;
  const roundsUp = twiceRemainder > divisor || (twiceRemainder === divisor && quotient % 2n === 1n);
  return roundsUp ? quotient + 1n : quotient;
}

export function computeGcd(a: bigint, b: bigint): bigint {
  let [x, y] = [getBigIntMagnitude(a), getBigIntMagnitude(b)];
  // Fast path: the denominators of floats are powers of two, for which Euclid's algorithm takes many iterations.
  if (x !== 0n && y !== 0n && (y & (y - 1n)) === 0n) return (x | y) & -(x | y);
  while (y !== 0n) {
    consumeSteps(y > LARGE_INT_THRESHOLD ? 8 : 1);
    const remainder = x % y;
    x = y;
    y = remainder;
  }
  return x;
}

export function computeIntegerSqrt(value: bigint): bigint {
  if (value === 0n) return 0n;
  const bitLength = getBitLength(value);
  consumeSteps(bitLength);
  let root = 1n << BigInt((bitLength + 1) >> 1);
  for (let nextEstimate = (root + value / root) >> 1n; nextEstimate < root; nextEstimate = (root + value / root) >> 1n)
    root = nextEstimate;
  return root;
}
