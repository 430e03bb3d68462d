import { constants, type FileHandle, open } from "node:fs/promises";
import { create64, formatDigest, updateHash } from "../core/hash.ts";

export interface WrittenFile {
  bytes: number;
  /** XXH64 of the file, in hex. */
  digest: string;
}

const BLOCK_BYTES = 2 * 1024 * 1024;
const BLOCK_COUNT = 3;
const WASM_PAGE_BYTES = 65_536;
const PAGE_COUNT = (BLOCK_COUNT * BLOCK_BYTES) / WASM_PAGE_BYTES;

// Direct I/O needs page-aligned memory, and Node guarantees that alignment only for WebAssembly memory.
declare const WebAssembly: { Memory: new (size: { initial: number; maximum: number }) => { buffer: ArrayBuffer } };
const memoryPool: ArrayBuffer[] = [];

/**
 * A file that a worker is writing. Full blocks are written in the background, bypassing the page cache where the file
 * system allows it: caching data that is not about to be read costs as much CPU time as generating the data.
 */
export class ShardFile {
  private readonly hash = create64();
  private readonly memory =
    memoryPool.pop() ?? new WebAssembly.Memory({ initial: PAGE_COUNT, maximum: PAGE_COUNT }).buffer;
  private readonly pendingWrites: Promise<void>[] = [];
  private directHandle: Promise<FileHandle | null> | undefined;
  private byteCount = 0;

  private constructor(
    private readonly path: string,
    private readonly handle: FileHandle,
  ) {}

  static async create(path: string): Promise<ShardFile> {
    return new ShardFile(path, await open(path, "w"));
  }

  /** The chunk must stay unchanged until the promise settles. */
  async append(chunk: Uint8Array): Promise<void> {
    updateHash(this.hash, chunk);
    for (let copiedBytes = 0; copiedBytes < chunk.length;) {
      const blockOffset = this.byteCount % BLOCK_BYTES;
      if (blockOffset === 0 && this.pendingWrites.length === BLOCK_COUNT) await this.pendingWrites.shift();
      const block = this.getBlock(this.byteCount);
      const slice = chunk.subarray(copiedBytes, copiedBytes + BLOCK_BYTES - blockOffset);
      block.set(slice, blockOffset);
      copiedBytes += slice.length;
      this.byteCount += slice.length;
      if (this.byteCount % BLOCK_BYTES !== 0) continue;
      this.directHandle ??= open(this.path, constants.O_WRONLY | (constants.O_DIRECT ?? 0)).catch(() => null);
      const pendingWrite = this.writeBlock(await this.directHandle, block, this.byteCount - BLOCK_BYTES);
      // The write is awaited later, and its rejection must not be reported as unhandled before then.
      pendingWrite.catch(() => {});
      this.pendingWrites.push(pendingWrite);
    }
  }

  async finish(): Promise<WrittenFile> {
    await Promise.all(this.pendingWrites);
    const blockOffset = this.byteCount % BLOCK_BYTES;
    await this.writeBlock(null, this.getBlock(this.byteCount).subarray(0, blockOffset), this.byteCount - blockOffset);
    return { bytes: this.byteCount, digest: formatDigest(this.hash.digest()) };
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.pendingWrites);
    memoryPool.push(this.memory);
    await (await this.directHandle)?.close();
    await this.handle.close();
  }

  private getBlock(position: number): Uint8Array {
    return new Uint8Array(this.memory, (Math.floor(position / BLOCK_BYTES) % BLOCK_COUNT) * BLOCK_BYTES, BLOCK_BYTES);
  }

  /** Bytes that direct I/O does not accept are written with buffered I/O, which also reports any real error. */
  private async writeBlock(directHandle: FileHandle | null, block: Uint8Array, position: number): Promise<void> {
    let writtenBytes =
      (await directHandle?.write(block, 0, block.length, position).catch(() => null))?.bytesWritten ?? 0;
    while (writtenBytes < block.length) {
      writtenBytes += (
        await this.handle.write(block, writtenBytes, block.length - writtenBytes, position + writtenBytes)
      ).bytesWritten;
    }
  }
}
