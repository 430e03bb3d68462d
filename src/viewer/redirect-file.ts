import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface RedirectFile {
  path: string;
  remove(): Promise<void>;
}

/**
 * Creates an HTML file with mode 0600 that redirects to `url`. The browser is passed its path instead of `url`, because
 * any local user can read a process's command line.
 */
export async function createRedirectFile(url: string): Promise<RedirectFile> {
  const directory = await mkdtemp(join(tmpdir(), "rollmill-view-"));
  const path = join(directory, "index.html");
  await writeFile(path, `<!doctype html><meta http-equiv="refresh" content="0; url=${url}">\n`, { mode: 0o600 });
  return { path, remove: () => rm(directory, { recursive: true, force: true }) };
}
