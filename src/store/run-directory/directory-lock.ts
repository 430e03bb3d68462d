import { randomUUID } from "node:crypto";
import { mkdir, readdir, rename, rm, stat, utimes } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { RunError } from "../../core/errors.ts";

export const LOCK_PREFIX = ".writing.";
const HEARTBEAT_INTERVAL_MS = 5000;
const LEASE_TIMEOUT_MS = 60_000;
const MAX_ACQUIRE_ATTEMPTS = 4;
const ENCODED_HOSTNAME = encodeURIComponent(hostname());

/** The scope of a lock on one slice of a run. Locks with the same `run` and different `part` values can coexist. */
export interface LockScope {
  run: string;
  part: number;
}

/** Another process is writing to the directory. */
export class DirectoryLockedError extends RunError {
  constructor(
    directory: string,
    readonly conflictingLock: string,
  ) {
    const { pid, host } = parseLockOwner(conflictingLock);
    super(`process ${pid} on ${host} is writing to ${directory}; its lock expires 60 s after its last heartbeat`);
  }
}

const heldLocks = new Set<string>();

function parseLockOwner(lockName: string): { pid: number; host: string } {
  const [, pid, ...host] = lockName.slice(LOCK_PREFIX.length).split(".");
  return { pid: Number(pid), host: host.join(".") };
}

export function parseLockScope(lockName: string): LockScope | null {
  const [, run, part] = lockName.slice(LOCK_PREFIX.length).split(".")[0].split("_");
  return run === undefined ? null : { run, part: Number(part) };
}

function canCoexist(...lockNames: [string, string]): boolean {
  const [a, b] = lockNames.map(parseLockScope);
  return a !== null && b !== null && a.run === b.run && a.part !== b.part;
}

function isProcessRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

async function isLockActive(directory: string, lockName: string): Promise<boolean> {
  const { pid, host } = parseLockOwner(lockName);
  if (host === ENCODED_HOSTNAME && pid === process.pid) return heldLocks.has(lockName);
  if (host === ENCODED_HOSTNAME && !isProcessRunning(pid)) return false;
  // A process on another machine cannot be probed, and after a reboot a process id may have been reused.
  const heartbeatTime = (await stat(join(directory, lockName)).catch(() => null))?.mtimeMs ?? 0;
  return Date.now() - heartbeatTime < LEASE_TIMEOUT_MS;
}

/** Removes expired locks, and returns the name of an active lock that conflicts with `currentLockName`. */
async function findConflictingLock(directory: string, currentLockName: string): Promise<string | undefined> {
  for (const name of await readdir(directory)) {
    if (!name.startsWith(LOCK_PREFIX) || name === currentLockName || canCoexist(name, currentLockName)) continue;
    if (await isLockActive(directory, name)) return name;
    // The workers of a crashed coordinator may still be writing in the lock's directory. Renaming it invalidates their
    // paths atomically.
    const discardedPath = join(directory, currentLockName, name);
    await rename(join(directory, name), discardedPath).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== "ENOENT") throw error;
    });
    await rm(discardedPath, { recursive: true, force: true, maxRetries: 3 });
  }
  return undefined;
}

/**
 * An exclusive lock on a directory, or on one slice of its shards. A process creates a subdirectory and then lists the
 * others, so of two processes at least one sees the other. Every temporary file is in that subdirectory, so a process
 * whose lock has expired has nothing left to rename.
 */
export class DirectoryLock {
  private readonly heartbeatTimer: NodeJS.Timeout;

  private constructor(
    private readonly name: string,
    readonly path: string,
  ) {
    this.heartbeatTimer = setInterval(
      () => utimes(path, new Date(), new Date()).catch(() => {}),
      HEARTBEAT_INTERVAL_MS,
    ).unref();
  }

  static async acquire(directory: string, scope?: LockScope): Promise<DirectoryLock> {
    for (let attempt = 1; ; attempt++) {
      const id = randomUUID().slice(0, 8) + (scope ? `_${scope.run}_${scope.part}` : "");
      const name = `${LOCK_PREFIX}${id}.${process.pid}.${ENCODED_HOSTNAME}`;
      heldLocks.add(name);
      await mkdir(join(directory, name));
      const lock = new DirectoryLock(name, join(directory, name));
      const conflictingLock = await findConflictingLock(directory, name);
      if (conflictingLock === undefined) return lock;
      await lock.release();
      if (attempt === MAX_ACQUIRE_ATTEMPTS) throw new DirectoryLockedError(directory, conflictingLock);
      // Two processes that started together have both backed off. The random delay breaks the tie.
      await sleep(20 + Math.random() * 100);
    }
  }

  /** Returns a new unique path inside the lock's directory. */
  createTempPath(): string {
    return join(this.path, randomUUID());
  }

  async release(): Promise<void> {
    clearInterval(this.heartbeatTimer);
    await rm(this.path, { recursive: true, force: true, maxRetries: 3 });
    heldLocks.delete(this.name);
  }
}
