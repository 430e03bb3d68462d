import { once } from "node:events";
import { createRedirectFile } from "../../viewer/redirect-file.ts";
import { openViewer, type ViewOptions } from "../../viewer/view.ts";
import { STOP_SIGNALS } from "../hooks.ts";
import { type JsonFlag, printResult } from "../output.ts";

export async function runViewCommand(
  path: string,
  otherPath: string | undefined,
  { json, open, ...options }: ViewOptions & JsonFlag & { open: boolean },
): Promise<void> {
  const { url, close } = await openViewer(otherPath === undefined ? [path] : [path, otherPath], options);
  printResult(json, { url }, () => `viewing at ${url} until Ctrl-C`);
  const stopSignalReceived = Promise.race(STOP_SIGNALS.map((signal) => once(process, signal)));
  // The URL is already printed, so a failure to open a browser is ignored.
  const redirectFile = open && !json && process.stdout.isTTY ? await createRedirectFile(url).catch(() => null) : null;
  if (redirectFile)
    await import("open").then(({ default: openBrowser }) => openBrowser(redirectFile.path)).catch(() => {});
  await stopSignalReceived;
  await Promise.all([close(), redirectFile?.remove()]);
}
