// A local server that follows the hub's documented API.
import { once } from "node:events";
import { createServer } from "node:http";
import { zstdCompressSync } from "node:zlib";
import { onTestFinished, vi } from "vitest";
import { createTempDirectory, toJsonl } from "../support/files.ts";
import { createRow, encodeParquet } from "./support.ts";

export const DATASET_ID = "someone/models";
export const FILES = {
  "README.md": Buffer.from("# Models"),
  "data/train-00001-of-00002.parquet": encodeParquet([createRow("Bag")]),
  "data/train-00000-of-00002.parquet": encodeParquet([createRow("Box")]),
  "data/test-00000-of-00001.jsonl.zst": zstdCompressSync(toJsonl([createRow("Tin")])),
};

export async function startHttpServer(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  const closeServer = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(closeServer);
  return { url: `http://127.0.0.1:${server.address().port}`, close: closeServer, server };
}

/**
 * Starts a mock hub that lists one file per page and redirects downloads to a separate storage server, as the real hub
 * does.
 */
export async function startHub({ token, truncatesFiles, files = FILES, failures = [] } = {}) {
  const hub = { requestCount: 0, downloads: [], truncatesFiles, home: createTempDirectory() };
  const storageServer = await startHttpServer((request, response) => {
    hub.downloads.push(request.headers.authorization ?? "no token");
    response.end(files[request.url.slice(1)].subarray(hub.truncatesFiles ? 1 : 0));
  });
  const { url, close: closeServer } = await startHttpServer((request, response) => {
    hub.requestCount++;
    if (failures.length > 0) return failures.shift()(response);
    const { pathname, searchParams } = new URL(request.url, url);
    const [, file] = pathname.split(`/datasets/${DATASET_ID}/resolve/main/`);
    if (token && request.headers.authorization !== `Bearer ${token}`) return response.writeHead(401).end();
    if (file) return response.writeHead(302, { location: `${storageServer.url}/${file}` }).end();
    if (pathname !== `/api/datasets/${DATASET_ID}/tree/main`) return response.writeHead(404).end();
    const pageIndex = Number(searchParams.get("cursor"));
    const paths = Object.keys(files);
    if (pageIndex + 1 < paths.length)
      response.setHeader("link", `<http://${request.headers.host}${pathname}?cursor=${pageIndex + 1}>; rel="next"`);
    response.end(JSON.stringify([{ type: "file", path: paths[pageIndex], size: files[paths[pageIndex]].length }]));
  });
  for (const name of ["HF_TOKEN", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_HUB_OFFLINE"])
    vi.stubEnv(name, undefined);
  vi.stubEnv("HF_ENDPOINT", `${url}/`);
  vi.stubEnv("HF_HOME", hub.home);
  return Object.assign(hub, { url, close: closeServer });
}
