import { unescape as unescapeUrl } from "node:querystring";
import { Redis } from "ioredis";
import { getErrorMessage, RunError, UsageError } from "../core/errors.ts";
import { withTimeout } from "../core/timeout.ts";
import { redactSecrets } from "../models/endpoint.ts";
import { checkServer, isPermanentError } from "./redis-errors.ts";

export interface RedisConnection {
  redis: Redis;
  /** Aborts with a RunError at the first permanent error, on this connection or on any duplicate of it. */
  failureSignal: AbortSignal;
  /** The listener for a duplicate's "error" event, which is the only report of a failed authentication. */
  onError(error: Error): void;
}

const CONNECT_TIMEOUT_MS = 5000;
const RECONNECT_DELAY_MS = 250;
const SHUTDOWN_TIMEOUT_MS = 2000;
/** The value of `reconnectOnError` that reconnects and sends the command again. */
const RECONNECT_AND_RESEND = 2;

/** Separates the credentials from the URL. Each part that the URL lacks comes from the environment. */
function parseAddress(address: string): { url: URL; username?: string; password?: string } {
  const url = URL.parse(address);
  // An unescaped "/", "?" or "#" in a password moves the rest of it out of the user information.
  if (!url || !/^rediss?:$/.test(url.protocol) || !/^\/?\d*$/.test(url.pathname) || /@/.test(url.search + url.hash)) {
    throw new UsageError(
      "--queue must be a redis or rediss URL, as in redis://localhost:6379, with any password percent-encoded",
    );
  }
  const [username, password] = (["username", "password"] as const).map((part) => {
    const value = unescapeUrl(url[part]) || url.searchParams.get(part);
    url[part] = "";
    url.searchParams.delete(part);
    return value || process.env[`ROLLMILL_QUEUE_${part.toUpperCase()}`] || undefined;
  });
  return { url, username, password };
}

/** Throws if Redis cannot be used initially. Afterwards, commands block while it is unreachable. */
export async function connectToRedis(address: string, logWarning: (message: string) => void): Promise<RedisConnection> {
  const { url, username, password } = parseAddress(address);
  const controller = new AbortController();
  const failureSignal = controller.signal;
  // The error is not kept as `cause`: a server without HELLO quotes the password in its reply.
  const abortWithError = (error: unknown): void => {
    const reason = redactSecrets(
      getErrorMessage(error) || `${(error as NodeJS.ErrnoException).code}`,
      password ? [password] : [],
    );
    controller.abort(new RunError(`cannot use Redis at ${url.host}: ${reason}`));
  };
  const onError = (error: Error): void => {
    if (isPermanentError(error)) abortWithError(error);
  };
  const redis = new Redis(url.href, {
    username,
    password,
    lazyConnect: true,
    connectTimeout: CONNECT_TIMEOUT_MS,
    maxRetriesPerRequest: null,
    // The check uses INFO, which an ACL with -@dangerous denies.
    enableReadyCheck: false,
    retryStrategy: () => RECONNECT_DELAY_MS,
    // This callback receives every command's error reply, including those that BullMQ catches and retries.
    reconnectOnError(error) {
      onError(error);
      return error.message.startsWith("LOADING") && RECONNECT_AND_RESEND;
    },
  });
  let cause: unknown = `no response in ${CONNECT_TIMEOUT_MS / 1000} s`;
  redis.on("error", (error) => {
    cause = error;
    onError(error);
  });
  const connectPromise = redis.connect().then(() => checkServer(redis).catch(abortWithError));
  const isReady = await withTimeout(
    connectPromise.then(() => true),
    CONNECT_TIMEOUT_MS,
    false,
  ).catch(() => false);
  if (!isReady) abortWithError(cause);
  if (failureSignal.aborted) {
    redis.disconnect();
    throw failureSignal.reason;
  }
  let isDisconnected = false;
  redis.on("reconnecting", () => {
    if (!isDisconnected) logWarning(`Redis at ${url.host} is unreachable; waiting to reconnect`);
    isDisconnected = true;
  });
  redis.on("ready", () => {
    isDisconnected = false;
  });
  return { redis, failureSignal, onError };
}

/** Waits for a cleanup step and ignores its errors. The timeout lets the process exit while Redis is unreachable. */
export async function waitForCleanup(cleanup: Promise<unknown>): Promise<void> {
  await withTimeout(cleanup, SHUTDOWN_TIMEOUT_MS).catch(() => {});
}
