import xxhash from "xxhash-wasm";

export const { create64, h32, h32Raw, h64ToString } = await xxhash();

export function formatDigest(digest: bigint): string {
  return digest.toString(16).padStart(16, "0");
}

const HASH_CHUNK_BYTES = 2 ** 20;

/** Hashes in chunks, because the input is copied into WebAssembly memory, which is bounded and never shrinks. */
export function updateHash(hash: ReturnType<typeof create64>, bytes: Uint8Array): void {
  for (let offset = 0; offset < bytes.length; offset += HASH_CHUNK_BYTES)
    hash.update(bytes.subarray(offset, offset + HASH_CHUNK_BYTES));
}

export function computeDigest(bytes: Uint8Array): string {
  const hash = create64();
  updateHash(hash, bytes);
  return formatDigest(hash.digest());
}
