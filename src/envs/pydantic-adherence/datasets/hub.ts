// Downloads a split from the Hugging Face hub, once. Later calls, in any process, read the cache without a request.
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { getHFHubCachePath, getRepoFolderName, HUB_URL, listFiles } from "@huggingface/hub";
import { getErrorMessage, RunError, UsageError } from "../../../core/errors.ts";
import { GENERATED_DATASET_NAME } from "../config.ts";
import { CARD_FILE, findDefaultConfig, METADATA_FILE } from "./dataset-card.ts";
import { DATA_FILE_PATTERN } from "./files.ts";
import { getWithRetries, type HubResponse } from "./hub-request.ts";
import { selectSplitFiles } from "./split-files.ts";

/** Changed whenever the rules that select a split's files change, to invalidate existing cache entries. */
const CACHE_VERSION = "v2";
const OFFLINE_HINT = `without a network, set dataset_name to "${GENERATED_DATASET_NAME}" or to a local file`;

/** Returns `endpoint` without its credentials, for error messages. */
function formatEndpoint(endpoint: string): string {
  return endpoint.replace(/\/\/.*@/s, "//");
}

/** The client sends the token only to the hub itself, and throws on any status but 200. */
function createHubClient(datasetId: string, endpoint: string): (url: string) => Promise<HubResponse> {
  const token = process.env.HF_TOKEN?.trim();
  if (token && /[^!-~]/.test(token))
    throw new UsageError("HF_TOKEN contains a character outside printable ASCII, or a space");
  const hubOrigin = new URL(endpoint).origin;
  return async (url) => {
    const response = await getWithRetries(new URL(url), ({ origin }) => ({
      "user-agent": "rollmill",
      "accept-encoding": "identity",
      ...(token && origin === hubOrigin && { authorization: `Bearer ${token}` }),
    }));
    if (response.status === 200) return response;
    if (![401, 403, 404].includes(response.status)) throw new Error(`HTTP ${response.status}`);
    throw new UsageError(
      `${formatEndpoint(endpoint)} has no dataset ${datasetId}, or it is private or gated (HTTP ${response.status}); check the id and ` +
        `${token ? "that HF_TOKEN may read it" : "set HF_TOKEN"}, or set dataset_name to "${GENERATED_DATASET_NAME}"`,
    );
  };
}

async function downloadSplit(datasetId: string, split: string, endpoint: string, directory: string): Promise<void> {
  const fetchUrl = createHubClient(datasetId, endpoint);
  const fetchPage: typeof fetch = async (url) => {
    const { body, headers } = await fetchUrl(String(url));
    return new Response(body, { headers: headers.link ? { link: String(headers.link) } : {} });
  };
  const fileSizes = new Map<string, number>();
  const repo = { type: "dataset", name: datasetId } as const;
  for await (const { type, path, size } of listFiles({ repo, recursive: true, hubUrl: endpoint, fetch: fetchPage }))
    if (type === "file") fileSizes.set(path, size);

  // Not downloadFileToCacheDir, which prints to stdout and needs the network even for a cached file.
  async function downloadFile(path: string): Promise<Buffer> {
    return (
      await fetchUrl(
        `${endpoint}/datasets/${datasetId}/resolve/main/${path.split("/").map(encodeURIComponent).join("/")}`,
      )
    ).body;
  }
  const downloadText = async (path: string): Promise<string> =>
    fileSizes.has(path) ? String(await downloadFile(path)) : "";

  const config = findDefaultConfig(datasetId, await downloadText(CARD_FILE), await downloadText(METADATA_FILE));
  for (const [index, path] of selectSplitFiles(datasetId, split, [...fileSizes.keys()], config).entries()) {
    const bytes = await downloadFile(path);
    if (bytes.length !== fileSizes.get(path))
      throw new Error(`${path} is incomplete: received ${bytes.length} of its ${fileSizes.get(path)} bytes`);
    // Files are named by index, so that no server-supplied name becomes a local path.
    const name = `${String(index).padStart(5, "0")}${DATA_FILE_PATTERN.exec(path)?.[0]}`;
    // The dataset may be private.
    await writeFile(join(directory, name), bytes, { mode: 0o600 });
  }
}

/** Downloads to a temporary directory, and renames it to `cacheDirectory` only when the download is complete. */
async function populateCache(datasetId: string, split: string, cacheDirectory: string): Promise<void> {
  if (/^(1|on|yes|true)$/i.test(process.env.HF_HUB_OFFLINE ?? ""))
    throw new RunError(`${datasetId} is not in the cache, and HF_HUB_OFFLINE is set; ${OFFLINE_HINT}`);
  const endpoint = (process.env.HF_ENDPOINT || HUB_URL).replace(/\/+$/, "");
  await mkdir(dirname(cacheDirectory), { recursive: true });
  const tempDirectory = await mkdtemp(`${cacheDirectory}.`);
  try {
    await downloadSplit(datasetId, split, endpoint, tempDirectory);
    await rename(tempDirectory, cacheDirectory);
  } catch (error) {
    // Another process may have populated the cache concurrently.
    if (existsSync(cacheDirectory)) return;
    if (error instanceof UsageError) throw error;
    const reason = getErrorMessage(error) || (error as NodeJS.ErrnoException).code;
    throw new RunError(`cannot download ${datasetId} from ${formatEndpoint(endpoint)} (${reason}); ${OFFLINE_HINT}`, {
      cause: error,
    });
  } finally {
    await rm(tempDirectory, { recursive: true, force: true });
  }
}

/** Returns the sorted paths of a split's cached files, downloading them first if necessary. */
export async function getHubFilePaths(datasetId: string, split: string): Promise<string[]> {
  const repoDirectory = getRepoFolderName({ type: "dataset", name: datasetId });
  const cacheDirectory = join(getHFHubCachePath(), "rollmill", CACHE_VERSION, repoDirectory, split);
  if (!existsSync(cacheDirectory)) await populateCache(datasetId, split, cacheDirectory);
  const names = (await readdir(cacheDirectory)).filter((name) => DATA_FILE_PATTERN.test(name));
  return names.sort().map((name) => join(cacheDirectory, name));
}
