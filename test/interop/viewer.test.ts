// Tests the viewer in a real Chromium browser.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { evaluate, run } from "../../src/index.ts";
import { createRedirectFile } from "../../src/viewer/redirect-file.ts";
import { createAllKindsForm, importTestForm } from "../import/support.ts";
import { launchChromium } from "../support/browser.ts";
import { createTempDirectory, readManifest, readRows, spawnCliSync } from "../support/files.ts";
import { createFunctionCall } from "../support/forms.ts";
import { createStoredRun, runCliForJson } from "../support/runs.ts";
import { startViewer } from "../support/server.ts";

const XSS_PAYLOAD = `<img src=x onerror="window.hit=1"></pre></text></svg><script>window.hit=1</script><b id="planted">&amp;`;
const FORM_RUN_OPTIONS = {
  env: "pdf-form-fill",
  policy: "noisy=3,solver=1",
  policyArgs: { noisy: { repair_rate: 0 } },
  examples: 150,
};
let browser = null;

beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser.close());

/** Opens the viewer on `runs`. Fails the test on any page error or cross-origin request. */
async function openViewer(...runs) {
  const viewer = await startViewer(createTempDirectory(), ...runs);
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const pageErrors = [];
  page.on("pageerror", (error) => pageErrors.push(error.message));
  page.on("console", (message) => message.type() === "error" && pageErrors.push(message.text()));
  page.on(
    "request",
    (sentRequest) =>
      sentRequest.url().startsWith(`${new URL(viewer.url).origin}/`) || pageErrors.push(sentRequest.url()),
  );
  onTestFinished(async () => {
    await page.close();
    expect(pageErrors).toEqual([]);
  });
  await viewer.fetchJson("overview");
  await page.goto(viewer.url);
  const expectTexts = (selector) => expect.poll(() => page.locator(selector).allTextContents());
  return { ...viewer, page, expectTexts };
}

test("the overview links to a filtered list with sorting and pagination, and every view has a URL", async () => {
  const runDirectory = await createStoredRun(FORM_RUN_OPTIONS);
  const rows = readRows(runDirectory);
  const { page, expectTexts } = await openViewer(runDirectory);
  await expectTexts(".tile:first-child strong").toEqual([readManifest(runDirectory).summary.reward.toFixed(4)]);
  await page.locator(".histogram a").last().click();
  const getFirstPageSeeds = (sortedRows) => sortedRows.slice(0, 50).map(({ seed }) => String(seed));
  await expectTexts(".cover").toEqual(getFirstPageSeeds(rows.filter(({ reward }) => reward === 1)));

  await page.getByRole("link", { name: "Clear" }).click();
  await page.locator("select[name=policy]").selectOption("noisy");
  await page.getByRole("link", { name: "reward", exact: true }).click();
  const rowsByReward = rows.filter(({ policy }) => policy === "noisy").sort((a, b) => a.reward - b.reward);
  await expectTexts(".cover").toEqual(getFirstPageSeeds(rowsByReward));
  await page.getByRole("link", { name: "Next" }).click();
  await page.reload();
  await expectTexts(".cover").toEqual(getFirstPageSeeds(rowsByReward.slice(50)));
  expect(await page.locator("select[name=policy]").inputValue()).toBe("noisy");

  await page.locator(".cover").first().click();
  await expectTexts("h1").toEqual([`Seed ${rowsByReward[50].seed} rollout 0`]);
  await page.keyboard.press("n");
  await expectTexts("h1").toEqual([`Seed ${rowsByReward[51].seed} rollout 0`]);
  await page.goBack();
  await page.goBack();
  await page.locator("input[name=seed]").fill(String(rowsByReward[0].seed));
  await page.keyboard.press("Enter");
  await expectTexts(".cover").toEqual(getFirstPageSeeds(rowsByReward.slice(0, 1)));
});

test("arrow keys step through the tool calls and update the form, and the button downloads the PDF", async () => {
  const runDirectory = await createStoredRun(FORM_RUN_OPTIONS);
  const reportDirectory = createTempDirectory();
  const [{ seed, files }] = (
    await runCliForJson("analyze", runDirectory, "--worst", 1, "--output-dir", reportDirectory)
  ).written;
  const { fields } = JSON.parse(readFileSync(join(reportDirectory, files[0]), "utf8"));
  const { messages } = readRows(runDirectory).find((row) => row.seed === seed);
  const { page, expectTexts, url } = await openViewer(runDirectory);
  await page.goto(`${url}#/episode/${seed}/0`);
  await expectTexts(".fields li.bad .muted").toEqual(fields.filter(({ cause }) => cause).map(({ name }) => name));
  await expectTexts(".tag.bad").toHaveLength(fields.filter(({ cause }) => cause).length);
  expect((await page.locator(".fields li.bad .reason").allTextContents()).every((reason) => reason.length > 5)).toBe(
    true,
  );

  await page.keyboard.press("Home");
  await expectTexts(".ink text, .fields li.good, .fields li.bad").toEqual([]);
  const firstWriteIndex = messages.findIndex(({ role, content }) => role === "tool" && content.includes('"overflow"'));
  for (let index = 3; index <= firstWriteIndex; index += 2) await page.keyboard.press("ArrowRight");
  const writtenTexts = [JSON.parse(messages[firstWriteIndex - 1].tool_calls[0].function.arguments).text];
  await expectTexts(".ink text").toEqual(writtenTexts);
  await page.reload();
  await expectTexts(".ink text").toEqual(writtenTexts);
  await page.keyboard.press("ArrowLeft");
  await expectTexts(".ink text").toEqual([]);

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Download PDF" }).click(),
  ]);
  expect(download.suggestedFilename()).toBe(files[1]);
  const pdfText = execFileSync("pdftotext", [await download.path(), "-"], { encoding: "utf8" });
  expect(pdfText).toContain(fields.find(({ cause }) => !cause).expected);
});

test("rapid key presses are all applied, navigation stops at the last episode, and a late response does not undo it", async () => {
  const { page, expectTexts, url } = await openViewer(await createStoredRun({ ...FORM_RUN_OPTIONS, examples: 5 }));
  const responseBarrier = { opened: Promise.resolve() };
  await page.route(/offset=\d+&limit=1$/, (route) => responseBarrier.opened.then(() => route.continue()));
  async function runWithBlockedResponses(performActions) {
    let releaseResponses = null;
    responseBarrier.opened = new Promise((resolve) => (releaseResponses = resolve));
    await performActions();
    releaseResponses();
  }
  await page.goto(`${url}#/episode/0/0?n=0`);
  await expectTexts("h1").toEqual(["Seed 0 rollout 0"]);
  await runWithBlockedResponses(async () => {
    for (const key of "nnn") await page.keyboard.press(key);
  });
  await expectTexts("h1").toEqual(["Seed 3 rollout 0"]);
  await page.getByRole("button", { name: "Next" }).click();
  await expectTexts("h1").toEqual(["Seed 4 rollout 0"]);
  await expectTexts("button:focus[aria-disabled=true]").toEqual(["Next n"]);

  const lateRequest = page.waitForEvent("requestfinished", (sentRequest) =>
    sentRequest.url().endsWith("offset=3&limit=1"),
  );
  await runWithBlockedResponses(async () => {
    await page.keyboard.press("p");
    await page.getByRole("link", { name: "List" }).click();
    await expectTexts(".cover").toHaveLength(5);
  });
  await lateRequest;
  await page.waitForTimeout(200);
  expect(page.url()).toBe(`${url}#/episodes`);
});

test("a repeating key keeps stepping after the browser would throttle URL updates", async () => {
  const { page, expectTexts, url } = await openViewer(await createStoredRun({ ...FORM_RUN_OPTIONS, examples: 1 }));
  await page.goto(`${url}#/episode/0/0?step=1`);
  await expectTexts(".stepper span").toEqual([expect.stringMatching(/^1 of/)]);
  await page.evaluate(() => {
    for (const key of `${"jk".repeat(150)}jj`) dispatchEvent(new KeyboardEvent("keydown", { key }));
  });
  await expectTexts(".stepper span").toEqual([expect.stringMatching(/^3 of/)]);
  await expect.poll(() => page.url()).toBe(`${url}#/episode/0/0?step=3`);
});

test("a filter input retains focus when it changes, and is restored by Back", async () => {
  const { page, expectTexts, url } = await openViewer(await createStoredRun({ ...FORM_RUN_OPTIONS, examples: 5 }));
  await page.goto(`${url}#/episodes?seed=1`);
  await page.locator("input[name=seed]").focus();
  for (const seed of ["2", "3"]) {
    await page.keyboard.press("ArrowUp");
    await expectTexts(".cover").toEqual([seed]);
  }
  await page.goBack();
  await expectTexts(".cover").toEqual(["2"]);
  expect(await page.locator("input[name=seed]").inputValue()).toBe("2");
});

test("rendered text widths match measureText", async () => {
  const runDirectory = await createStoredRun({ env: "pdf-form-fill", policy: "oracle", examples: 1 });
  const { page, expectTexts, url } = await openViewer(runDirectory);
  const { measureText } = await import("../../src/envs/form-fill/font.ts");
  await page.goto(`${url}#/episode/0/0`);
  await expectTexts(".ink text").not.toEqual([]);
  await page.evaluate(() => document.fonts.load("10px Arimo"));
  const renderedTexts = await page
    .locator(".ink text")
    .evaluateAll((elements) =>
      elements.map((element) => [
        element.textContent,
        element.getAttribute("font-size"),
        element.getComputedTextLength(),
      ]),
    );
  for (const [value, size, width] of renderedTexts)
    expect(Math.abs(width - (measureText(value) * size) / 2048)).toBeLessThan(0.3);
});

test("a model's HTML and script are escaped everywhere, and its token counts are shown", async () => {
  async function respond({ messages }) {
    if (messages.length === 2)
      return { content: XSS_PAYLOAD, reasoning: XSS_PAYLOAD, tool_calls: [createFunctionCall("inspect_page")] };
    if (messages.length > 4) return { content: XSS_PAYLOAD };
    const writes = JSON.parse(messages[3].content).regions.map(({ id }) =>
      createFunctionCall("write_text", { region_id: id, text: XSS_PAYLOAD, font_size: 6 }),
    );
    return { tool_calls: [...writes, createFunctionCall(XSS_PAYLOAD, XSS_PAYLOAD)] };
  }
  const runDirectory = await createStoredRun(
    { env: "pdf-form-fill", model: XSS_PAYLOAD, respond, examples: 2 },
    evaluate,
  );
  const rows = readRows(runDirectory);
  const path = join(createTempDirectory(), "<i>edited.jsonl");
  for (const { task } of rows)
    [task.template, task.fields.name[0], task.labels.text[0]] = [XSS_PAYLOAD, XSS_PAYLOAD, XSS_PAYLOAD];
  for (const row of rows) row.usage.prompt_tokens = 1234;
  writeFileSync(path, rows.map((row) => JSON.stringify(row)).join("\n"));
  const { page, expectTexts } = await openViewer(path);
  const detectInjection = () =>
    page.evaluate(() => [window.hit, document.querySelector("#planted, img[onerror], body script, i")]);

  await expectTexts(".heat tbody th").toContain(XSS_PAYLOAD);
  await expectTexts(".tile strong").toContain("2,468");
  expect(await detectInjection()).toEqual([undefined, null]);
  await page.locator(".heat").getByRole("link", { name: XSS_PAYLOAD }).first().click();
  await expectTexts("td").toContain(XSS_PAYLOAD);
  expect(await detectInjection()).toEqual([undefined, null]);
  await page.locator(".cover").first().click();
  for (const selector of [".said", "details .quoted", ".ink text", ".blank text", ".fields .muted", ".facts .chip"])
    await expectTexts(selector).toContain(XSS_PAYLOAD);
  await expectTexts(".reason").toContainEqual(expect.stringContaining(XSS_PAYLOAD));
  expect(await detectInjection()).toEqual([undefined, null]);
});

test("pydantic-adherence shows the model's source, and each attempt with its error", async () => {
  const runDirectory = await createStoredRun({ env: "pydantic-adherence", policy: "noisy", examples: 12 });
  const { seed, task, messages } = readRows(runDirectory).find((row) => row.metrics.num_turns > 1);
  const { page, expectTexts, url } = await openViewer(runDirectory);
  await page.goto(`${url}#/episode/${seed}/0`);
  await expectTexts(".source").toEqual([task.source]);
  const attempts = messages.filter(({ role }) => role === "assistant").map(({ content }) => content);
  await expectTexts(".quoted.code").toEqual(attempts);
  const [error] = await page.locator(".quoted.error").allTextContents();
  expect([error.length > 10, messages.findLast(({ role }) => role === "user").content.includes(error)]).toEqual([
    true,
    true,
  ]);
  await expectTexts(".transcript .chip.good").toEqual(["valid"]);
});

test("errors are shown verbatim, link to their episodes, and are excluded from means", async () => {
  let requestCount = 0;
  async function respond() {
    if (requestCount++ === 0) throw new Error("no_such_model");
    return { tool_calls: [createFunctionCall("done")] };
  }
  const { page, expectTexts } = await openViewer(
    await createStoredRun({ env: "pdf-form-fill", model: "m", respond, examples: 2 }, evaluate),
  );
  await expectTexts(".tile small").toContain("1.0 an episode");
  await expectTexts("dt").toContainEqual(expect.stringContaining("no_such_model"));
  await expectTexts("h2").not.toContainEqual(expect.stringContaining("Tokens"));
  await page.locator(".bars").getByRole("link", { name: "error" }).click();
  await expectTexts("td .reward").toEqual(["none"]);
});

test("a filtered run shows its stored episode count, and the header of two runs fits a narrow viewport", async () => {
  const runDirectory = await createStoredRun({ ...FORM_RUN_OPTIONS, examples: 20, filter: ["reward<1"] });
  const { page, expectTexts } = await openViewer(runDirectory, runDirectory);
  await expectTexts(".tile small").toContain(`0 of ${readRows(runDirectory).length} stored`);
  await page.setViewportSize({ width: 420, height: 800 });
  expect(await page.locator(".top").evaluate((top) => top.scrollWidth)).toBe(420);
});

test("a reply with several tool calls is one attempt", async () => {
  const respond = async () => ({ tool_calls: [createFunctionCall("answer"), createFunctionCall("answer")] });
  const runDirectory = await createStoredRun(
    { env: "pydantic-adherence", envArgs: { dataset_name: "generated" }, model: "caller", respond, examples: 1 },
    evaluate,
  );
  const [{ seed, metrics }] = readRows(runDirectory);
  const { page, expectTexts, url } = await openViewer(runDirectory);
  await page.goto(`${url}#/episode/${seed}/0`);
  await expectTexts(".step").toHaveLength(2 * metrics.num_turns);
  await expectTexts(".transcript .chip.bad").toHaveLength(metrics.num_turns);
});

test("an imported form is rendered on its original page, or reports that it cannot be", async () => {
  const templates = [(await importTestForm(await createAllKindsForm())).out];
  const runDirectory = await createStoredRun({ env: "pdf-form-fill", envArgs: { templates }, examples: 1 });
  const { page, expectTexts, url } = await openViewer(runDirectory);
  const imageResponse = page.waitForResponse(/original\.png/);
  await page.goto(`${url}#/episode/0/0`);
  expect((await (await imageResponse).body()).subarray(1, 4).toString()).toBe("PNG");
  await expectTexts(".ink text").not.toEqual([]);
  await expectTexts(".blank text").toEqual([]);

  for (const name of readdirSync(join(runDirectory, "originals")))
    writeFileSync(join(runDirectory, "originals", name), "changed");
  await page.reload();
  await expectTexts(".notice").toEqual([expect.stringContaining("without its original page")]);
  await expectTexts(".blank text").not.toEqual([]);
});

test("two runs show their comparison, and the episode view switches between the runs", async () => {
  const runs = [
    await createStoredRun(FORM_RUN_OPTIONS),
    await createStoredRun({ env: "pdf-form-fill", policy: "random", examples: 100 }),
  ];
  const { page, expectTexts, url } = await openViewer(...runs);
  await expectTexts(".verdict").toEqual(["A has the higher reward."]);
  await expectTexts(".comparison tbody tr:first-child b").toEqual([
    (await runCliForJson("compare", ...runs)).reward.difference.toFixed(4),
  ]);
  await page.goto(`${url}#/episode/3/0`);
  await page.locator(".runs a").last().click();
  await expectTexts(".facts .chip").toContain("random");
});

test("paths outside the run directory and cross-origin reads are rejected", async () => {
  const directory = createTempDirectory();
  const runDirectory = join(directory, "run");
  await run({ ...FORM_RUN_OPTIONS, examples: 1, out: runDirectory });
  writeFileSync(join(directory, "secret.txt"), "SECRET");
  const { url } = await startViewer(createTempDirectory(), runDirectory);
  const { port, pathname } = new URL(url);
  // Sends `path` verbatim; a browser would normalize the dot segments.
  async function getStatus(path, headers = {}) {
    const [response] = await once(
      request({ host: "127.0.0.1", port, path: pathname + path.slice(1), headers }).end(),
      "response",
    );
    expect(await text(response)).not.toContain("SECRET");
    return response.statusCode;
  }
  const parentSegments = "../".repeat(12);
  const paths = [
    "/../secret.txt",
    "/..%2fsecret.txt",
    "/%2e%2e/secret.txt",
    "/..\\secret.txt",
    `/preact/${parentSegments}${directory}/secret.txt`,
    `/${directory}/secret.txt`,
    "/manifest.json",
    "/page.js%00",
    "/constructor",
  ];
  for (const path of paths) expect([path, await getStatus(path)]).toEqual([path, 404]);
  for (const query of [
    "run=../secret.txt&seed=0&rollout=0",
    "seed=../secret.txt&rollout=0",
    "seed=0&rollout=0&at=../secret.txt",
    "seed=0&rollout=0&file=../secret.txt",
  ])
    expect([query, await getStatus(`/api/episode?${query}`)]).toEqual([query, 422]);
  expect([await getStatus("/api/runs"), await getStatus("/api/runs", { host: `example.com:${port}` })]).toEqual([
    200, 403,
  ]);

  const otherOriginServer = createServer((_, response) => response.end("<title>Another page</title>")).listen(
    0,
    "127.0.0.1",
  );
  await once(otherOriginServer, "listening");
  const page = await browser.newPage();
  onTestFinished(() => page.close().then(() => void otherOriginServer.close()));
  await page.goto(`http://127.0.0.1:${otherOriginServer.address().port}/`);
  const fetchFromOtherOrigin = (mode) =>
    page.evaluate(
      ([address, mode]) =>
        fetch(address, { mode }).then(
          () => "read",
          () => "refused",
        ),
      [`${url}api/runs`, mode],
    );
  expect([await fetchFromOtherOrigin("cors"), await fetchFromOtherOrigin("no-cors")]).toEqual(["refused", "refused"]);

  const manifest = readManifest(runDirectory);
  manifest.shards[0].file = "../secret.txt";
  writeFileSync(join(runDirectory, "manifest.json"), JSON.stringify(manifest));
  expect(spawnCliSync("view", runDirectory)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("is corrupted"),
  });
});

test("the owner-only redirect file opens the viewer, and a deep link persists across a reload", async () => {
  const { url } = await startViewer(createTempDirectory(), await createStoredRun({ ...FORM_RUN_OPTIONS, examples: 1 }));
  const redirect = await createRedirectFile(url);
  const page = await browser.newPage();
  onTestFinished(() => page.close().then(redirect.remove));
  expect(statSync(redirect.path).mode & 0o077).toBe(0);
  await page.goto(`file://${redirect.path}`);
  await page.getByRole("link", { name: "Episodes", exact: true }).click();
  await page.reload();
  await page.locator("a.cover").first().waitFor();
  expect([page.url(), await page.context().cookies()]).toEqual([`${url}#/episodes`, []]);
});
