/** Settles as `promise` does, or resolves to `fallback` after `timeoutMs`. The operation behind `promise` is not cancelled. */
export async function withTimeout<Result, Fallback = undefined>(
  promise: Promise<Result>,
  timeoutMs: number,
  fallback?: Fallback,
): Promise<Result | Fallback> {
  const timeout = Promise.withResolvers<Fallback>();
  using _timer = setTimeout(() => timeout.resolve(fallback as Fallback), timeoutMs);
  return await Promise.race([promise, timeout.promise]);
}
