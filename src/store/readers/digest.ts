import { open } from "node:fs/promises";
import { create64, formatDigest } from "../../core/hash.ts";

const CHUNK_BYTES = 1 << 19;

/** `onChunk` receives each chunk in a reused buffer. */
export async function computeFileDigest(path: string, onChunk?: (chunk: Buffer) => void): Promise<string> {
  const hash = create64();
  const buffer = Buffer.allocUnsafeSlow(CHUNK_BYTES);
  const file = await open(path);
  try {
    for (;;) {
      const chunk = buffer.subarray(0, (await file.read(buffer)).bytesRead);
      if (chunk.length === 0) return formatDigest(hash.digest());
      hash.update(chunk);
      onChunk?.(chunk);
    }
  } finally {
    await file.close();
  }
}
