/** A result that is synchronous if its session is in this process. Awaiting at each layer measurably raises CPU time per step. */
export type MaybePromise<T> = T | Promise<T>;

/** Like `then`, but calls `onValue` synchronously if `value` is not a promise. */
export function chainResult<T, U>(value: MaybePromise<T>, onValue: (value: T) => MaybePromise<U>): MaybePromise<U> {
  return value instanceof Promise ? value.then(onValue) : onValue(value);
}

/** Calls `onError` if `operation` throws or returns a promise that rejects. */
export function catchError<T>(operation: () => MaybePromise<T>, onError: (error: unknown) => T): MaybePromise<T> {
  try {
    const value = operation();
    return value instanceof Promise ? value.catch(onError) : value;
  } catch (error) {
    return onError(error);
  }
}
