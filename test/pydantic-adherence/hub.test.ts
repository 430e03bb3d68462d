// These tests use a local mock of the hub's documented API. None of them contacts the real hub.

import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, zstdCompressSync } from "node:zlib";
import { parquetWriteBuffer } from "hyparquet-writer";
import { afterEach, expect, test, vi } from "vitest";
import { findDefaultConfig } from "../../src/envs/pydantic-adherence/datasets/dataset-card.ts";
import { parseRetryDelay } from "../../src/envs/pydantic-adherence/datasets/hub-request.ts";
import { selectSplitFiles } from "../../src/envs/pydantic-adherence/datasets/split-files.ts";
import { loadEnvironment, RunError } from "../../src/index.ts";
import { readParquetRows } from "../../src/store/readers/parquet-rows.ts";
import { writeTempFile } from "../support/files.ts";
import { HUB_LAYOUTS, listLayoutFiles } from "./hub-layouts.ts";
import { DATASET_ID, FILES, startHttpServer, startHub } from "./hub-server.ts";
import { createRow, ENV } from "./support.ts";

const loadHubEnvironment = (overrides = {}) => loadEnvironment(ENV, { dataset_name: DATASET_ID, ...overrides });

afterEach(() => vi.unstubAllEnvs());

test("a split's files are read in order, and then from the cache with no server", async () => {
  const hub = await startHub();
  const env = await loadHubEnvironment();
  expect([0, 1].map((seed) => env.start(seed).messages[0].content)).toEqual([
    createRow("Box").prompt,
    createRow("Bag").prompt,
  ]);
  expect((await loadHubEnvironment({ dataset_split: "test" })).start(0).messages[0].content).toBe(
    createRow("Tin").prompt,
  );
  await hub.close();
  expect((await loadHubEnvironment()).dataset).toEqual(env.dataset);
  expect(readdirSync(hub.home)).toEqual(["hub"]);
});

test("HF_TOKEN is sent to the hub, and not to its storage server", async () => {
  const hub = await startHub({ token: "hf_test" });
  await expect(loadHubEnvironment()).rejects.toThrow("set HF_TOKEN");
  vi.stubEnv("HF_TOKEN", "hf_test");
  expect((await loadHubEnvironment()).examples.train).toBe(2);
  expect(hub.downloads).toEqual(["no token", "no token", "no token"]);
});

test("a truncated download is not cached, and two concurrent downloads give the same result", async () => {
  const hub = await startHub({ truncatesFiles: true });
  await expect(loadHubEnvironment()).rejects.toThrow("bytes");
  hub.truncatesFiles = false;
  const [firstEnv, secondEnv] = await Promise.all([loadHubEnvironment(), loadHubEnvironment()]);
  expect([firstEnv.examples.train, secondEnv.examples.train]).toEqual([2, 2]);
});

test("the error for an unknown dataset or split names it", async () => {
  await startHub();
  await expect(loadHubEnvironment({ dataset_name: "someone/else" })).rejects.toThrow("has no dataset someone/else");
  await expect(loadHubEnvironment({ dataset_split: "extra" })).rejects.toThrow(/split "extra".*test, train/);
});

test("the offline error suggests the generated dataset", async () => {
  const hub = await startHub();
  vi.stubEnv("HF_HUB_OFFLINE", "1");
  await expect(loadHubEnvironment()).rejects.toThrow(/HF_HUB_OFFLINE.*"generated"/);
  expect(hub.requestCount).toBe(0);
  vi.stubEnv("HF_HUB_OFFLINE", "0");
  await hub.close();
  const error = await loadHubEnvironment().catch((thrownError) => thrownError);
  expect([error instanceof RunError, error.message]).toEqual([
    true,
    expect.stringMatching(/ECONNREFUSED.*"generated"/),
  ]);
});

test("the cached files are readable only by their owner", async () => {
  const hub = await startHub();
  await loadHubEnvironment();
  const names = readdirSync(hub.home, { recursive: true }).filter((name) => name.endsWith(".parquet"));
  expect(names.map((name) => statSync(join(hub.home, name)).mode & 0o077)).toEqual([0, 0]);
});

const createStatusResponder = (status) => (response) => response.writeHead(status, { "retry-after": "0" }).end();

test("transient statuses and a reset connection are retried, at most five times", async () => {
  await startHub({ failures: [(response) => response.destroy(), ...[429, 500, 502, 503].map(createStatusResponder)] });
  expect((await loadHubEnvironment()).examples.train).toBe(2);
  const hub = await startHub({ failures: Array(9).fill(504).map(createStatusResponder) });
  await expect(loadHubEnvironment()).rejects.toThrow("HTTP 504");
  expect(hub.requestCount).toBe(6);
});

test("the retry delay comes from an exhausted RateLimit, or from Retry-After", () => {
  const headers = [{ ratelimit: '"api";r=0;t=55' }, { ratelimit: '"api";r=9;t=55', "retry-after": "2" }, {}];
  expect(headers.map(parseRetryDelay)).toEqual([55_000, 2000, undefined]);
});

test.each(["HTTP_PROXY", "http_proxy"])("%s applies to the hub, and not to loopback", async (variable) => {
  // The mock also answers requests in a proxy's absolute form. Its storage is on loopback.
  const hub = await startHub();
  for (const name of ["http_proxy", "HTTP_PROXY", "no_proxy", "NO_PROXY"]) vi.stubEnv(name, undefined);
  vi.stubEnv(variable, hub.url);
  vi.stubEnv("HF_ENDPOINT", "http://hub.invalid");
  expect((await loadHubEnvironment()).examples.train).toBe(2);
  expect(hub.downloads).toHaveLength(3);
});

test("HTTPS_PROXY gets a CONNECT, and an error has no credentials", async () => {
  await startHub();
  const targets = [];
  const proxy = await startHttpServer();
  proxy.server.on("connect", (request, socket) => {
    targets.push([request.url, request.headers["proxy-authorization"]]);
    socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
  });
  for (const name of ["https_proxy", "no_proxy", "NO_PROXY"]) vi.stubEnv(name, undefined);
  vi.stubEnv("HTTPS_PROXY", proxy.url.replace("//", "//me:s3cret@"));
  vi.stubEnv("HF_ENDPOINT", "https://you:s3cret@hub.invalid");
  const { message } = await loadHubEnvironment().catch((error) => error);
  expect(targets).toEqual([["hub.invalid:443", `Basic ${btoa("me:s3cret")}`]]);
  expect(message).toContain("407");
  expect(message).not.toContain("s3cret");
});

test("the card's configs determine which files are downloaded", async () => {
  const card = "---\nconfigs:\n- config_name: default\n  data_files: data/test-*\n---\n";
  await startHub({ files: { ...FILES, "README.md": Buffer.from(card) } });
  expect((await loadHubEnvironment()).start(0).messages[0].content).toBe(createRow("Tin").prompt);
});

test.each(Object.entries(HUB_LAYOUTS))("%s", (_, layout) => {
  const config = findDefaultConfig(DATASET_ID, layout.card ?? "");
  const paths = ["README.md", ...listLayoutFiles(layout).reverse()];
  for (const split of new Set(["train", "validation", "test", "eval", ...Object.keys(layout.splits)])) {
    const selectFiles = () => selectSplitFiles(DATASET_ID, split, paths, config);
    if (split in layout.splits) expect(selectFiles()).toEqual(layout.splits[split]);
    else expect(selectFiles).toThrow(`no split "${split}"`);
  }
});

test("an ambiguous card, or a split that cannot be read completely, is an error", () => {
  const findConfig = (configs) => findDefaultConfig(DATASET_ID, `---\nconfigs: ${configs}\n---`);
  expect(() => findConfig("[{config_name: en}, {config_name: fr}]")).toThrow("several configs (en, fr)");
  expect(() => findConfig("[{data_files: a.jsonl}]")).toThrow("configs.0.config_name");
  expect(() => findConfig("[{config_name: a, filters: [[x, ==, 1]]}]")).toThrow('"filters"');
  const config = findConfig("[{config_name: a, data_files: [a.jsonl, b.jsonl]}]");
  expect(() => selectSplitFiles(DATASET_ID, "train", ["a.jsonl"], config)).toThrow("lists b.jsonl");
  expect(() => selectSplitFiles(DATASET_ID, "train", ["a.jsonl", "b.jsonl.xz"])).toThrow("includes b.jsonl.xz");
  expect(() => selectSplitFiles(DATASET_ID, "train", ["a.csv", "b.csv", "stats.json"])).toThrow("includes a.csv");
});

test.each(["ZSTD", "BROTLI"])("Parquet with %s is read as a dataset and as results", async (codec) => {
  const compressors = { ZSTD: zstdCompressSync, BROTLI: brotliCompressSync };
  const columnData = Object.entries(createRow("Box")).map(([name, value]) => ({ name, data: [value] }));
  const path = writeTempFile(Buffer.from(parquetWriteBuffer({ columnData, codec, compressors })), "rows.parquet");
  expect((await loadHubEnvironment({ dataset_name: path })).start(0).messages[0].content).toBe(createRow("Box").prompt);
  expect((await Array.fromAsync(readParquetRows({ path })))[0][0].value).toEqual(createRow("Box"));
});
