// The Redis conditions that no retry resolves.
import type { Redis } from "ioredis";

const PERMANENT_CODE_PATTERN =
  /^(?:NOPERM|NOAUTH|WRONGPASS|DENIED|MOVED|ASK|CROSSSLOT|CLUSTERDOWN|READONLY|WRONGTYPE|OOM|MISCONF)\b/;
/** These errors have the generic code ERR, as some errors inside a Lua script do. */
const PERMANENT_MESSAGE_PATTERN =
  /unknown (?:redis )?command|user executing the script|ACL failure|DB index|cluster mode|-(?:READONLY|OOM|MISCONF) /i;

export function isPermanentError({ message, command }: Error & { command?: { name: string } }): boolean {
  // `checkServer` reports a server without HELLO.
  if (command?.name === "hello" && /unknown command/i.test(message)) return false;
  return PERMANENT_CODE_PATTERN.test(message) || PERMANENT_MESSAGE_PATTERN.test(message);
}

/** Throws unless the server supports the queue. It uses HELLO, which no ACL denies. */
export async function checkServer(redis: Redis): Promise<void> {
  const reply = (await redis.call("hello", 3).catch((error: Error) => {
    throw /unknown command/i.test(error.message)
      ? new Error("the server has no HELLO command; use Redis 6 or later")
      : error;
  })) as unknown[];
  const [mode, role] = ["mode", "role"].map((name) => reply[reply.indexOf(name) + 1]);
  if (mode === "cluster") throw new Error("Redis Cluster is not supported; use a standalone server");
  if (mode === "sentinel") throw new Error("the server is a Sentinel; use the address of the primary");
  if (role === "replica") throw new Error("the server is a read-only replica; use the address of the primary");
}
