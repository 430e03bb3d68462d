// For small integers in hot loops. Math.min and Math.max compile to branches, which random data mispredicts.

export function clampToZero(value: number): number {
  return value & ~(value >> 31);
}

export function max(a: number, b: number): number {
  return (a + clampToZero((b - a) | 0)) | 0;
}

export function min(a: number, b: number): number {
  return (b - clampToZero((b - a) | 0)) | 0;
}
