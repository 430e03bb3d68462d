// Measures the viewer's load time for a large run in Chromium, its latency per episode and its memory. Requires Linux.
// Usage: npm run bench:viewer -- [EPISODES] [run's flags...]. A million JSONL episodes need 15 GB of temporary space.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium, type Page } from "playwright-core";
import { formatBytes, formatCount, formatTable } from "../src/cli/terminal.ts";
import { Random } from "../src/core/random.ts";
import { seedAt } from "../src/core/seeds.ts";
import { computeMedian, MACHINE_DESCRIPTION, runRollmill } from "./processes.ts";

const EPISODE_COUNT = Number(process.argv[2] ?? 1e6);
const RUN_FLAGS = process.argv.slice(3);
const NAVIGATION_COUNT = 50;
/** Long enough for the workers, which pause during each navigation, to resume reading. */
const NAVIGATION_INTERVAL_MS = 500;
const tempDirectory = mkdtempSync(join(tmpdir(), "rollmill-bench-"));
const runDirectory = join(tempDirectory, "run");
const random = new Random();
const rows: string[][] = [];

/** Returns the milliseconds from the hash change until the browser has painted the element that matches `selector`. */
async function timeNavigation(page: Page, hash: string, selector: string, text: string): Promise<number> {
  return page.evaluate(`(async () => {
    const startedAt = performance.now();
    location.hash = ${JSON.stringify(hash)};
    do await new Promise(requestAnimationFrame);
    while (!document.querySelector(${JSON.stringify(selector)})?.textContent.startsWith(${JSON.stringify(text)}));
    await new Promise((resolve) => setTimeout(resolve));
    return performance.now() - startedAt;
  })()`);
}

async function timeEpisodes(page: Page, phase: string): Promise<void> {
  const durationsMs: number[] = [];
  for (let navigationIndex = 0; navigationIndex < NAVIGATION_COUNT; navigationIndex++) {
    const seed = seedAt("train", random.nextInt(EPISODE_COUNT));
    await sleep(NAVIGATION_INTERVAL_MS);
    durationsMs.push(await timeNavigation(page, `#/episode/${seed}/0`, "h1", `Seed ${seed} `));
  }
  rows.push([
    `an episode, ${phase}: median, slowest`,
    `${computeMedian(durationsMs).toFixed(0)} ms, ${Math.max(...durationsMs).toFixed(0)} ms`,
  ]);
}

async function measureViewerSession(page: Page, name: string, isFirstSession: boolean): Promise<void> {
  const startedAt = performance.now();
  const recordElapsedTime = (eventName: string): void =>
    void rows.push([`${name}: ${eventName}`, `${((performance.now() - startedAt) / 1000).toFixed(2)} s`]);
  const viewer = spawn(process.execPath, ["dist/bundle/cli.js", "view", runDirectory, "--port", "0", "--json"], {
    env: { ...process.env, XDG_CACHE_HOME: tempDirectory },
    stdio: ["ignore", "pipe", "inherit"],
  });
  try {
    const { url } = JSON.parse(String(await once(viewer.stdout, "data")));
    await page.goto(url);
    await page.waitForSelector(".tile");
    recordElapsedTime("the overview shows");
    await timeNavigation(page, "#/episodes", ".cover", "");
    recordElapsedTime("the list shows");
    if (isFirstSession) await timeEpisodes(page, "while the run is being read");
    await page.goto("about:blank");
    while (((await (await fetch(`${url}api/overview`)).json()) as { share: number }).share < 1) await sleep(500);
    recordElapsedTime("all is read");
    if (!isFirstSession) return;
    await page.goto(url);
    await timeEpisodes(page, "afterwards");
    rows.push([
      "the list, sorted by reward",
      `${(await timeNavigation(page, "#/episodes?sort=reward", ".cover", "")).toFixed(0)} ms`,
    ]);
    const [, peakKibibytes] = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${viewer.pid}/status`, "utf8")) ?? [];
    rows.push(["peak memory", formatBytes(Number(peakKibibytes) * 1024)]);
  } finally {
    if (viewer.kill()) await once(viewer, "exit");
  }
}

const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
});
try {
  const { bytes } = runRollmill(
    "run",
    "pdf-form-fill",
    "--policy",
    "noisy",
    "-n",
    EPISODE_COUNT,
    "--out",
    runDirectory,
    ...RUN_FLAGS,
  );
  rows.push([`${formatCount(EPISODE_COUNT)} episodes ${RUN_FLAGS.join(" ")}`, formatBytes(bytes)]);
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await measureViewerSession(page, "first time", true);
  await measureViewerSession(page, "second time", false);
  console.log(`${MACHINE_DESCRIPTION}\n\n${formatTable(rows)}`);
} finally {
  await browser.close();
  rmSync(tempDirectory, { recursive: true });
}
