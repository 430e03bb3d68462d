import { afterEach, expect, test, vi } from "vitest";
import { parseCall } from "../../src/envs/form-fill/chat/tools.ts";
import { parseConfig } from "../../src/envs/form-fill/config.ts";
import { FormEpisode } from "../../src/envs/form-fill/episode.ts";
import { LABEL_ROLES } from "../../src/envs/form-fill/form.ts";
import { Canvas } from "../../src/envs/form-fill/render/canvas.ts";
import { toRect } from "../../src/envs/form-fill/render/draw-entries.ts";
import { drawForm } from "../../src/envs/form-fill/render/draw-form.ts";
import { renderEpisode } from "../../src/envs/form-fill/render/render-episode.ts";
import { generateForms } from "../support/forms.ts";

afterEach(() => vi.restoreAllMocks());

function startEpisode(args) {
  const episode = new FormEpisode(parseConfig(args));
  episode.reset(1);
  return episode;
}

/** Renders `episode`, and returns the drawn strings and the bounding boxes of its tags. */
async function captureAnnotations(episode) {
  const [textSpy, rectSpy] = ["drawText", "drawRect"].map((name) => vi.spyOn(Canvas.prototype, name));
  await renderEpisode(episode, "", { getBackground: async () => null });
  const tags = rectSpy.mock.calls.filter(([, { radius }]) => radius === 1.5).map(([box]) => box);
  return { texts: textSpy.mock.calls.map(([drawnText]) => drawnText), tags };
}

test("no line of a procedural page extends into its margin", () => {
  const lineSpy = vi.spyOn(Canvas.prototype, "drawLine");
  for (const form of generateForms(30, { layouts: "procedural" })) {
    lineSpy.mockClear();
    drawForm(form);
    const margin = Math.max(...form.sections.map((section) => toRect(section)[2]));
    expect(Math.max(...lineSpy.mock.calls.map(([endpoints]) => endpoints[2]))).toBeLessThan(margin + 1);
  }
});

test("every incorrect region of a field is marked, not only the first", async () => {
  const episode = startEpisode({ field_kinds: ["empty"] });
  const { region_id } = episode.diagnose().fields.find(({ parts }) => parts).parts[1];
  episode.step(parseCall("write_text", JSON.stringify({ region_id, text: "n/a", font_size: 10 })));
  const { texts, tags } = await captureAnnotations(episode);
  expect(texts).toContain("not empty");
  expect(tags).toHaveLength(episode.formState.form.profile.length + 1);
});

test.each(["left", "under"])("on %s pages a checkbox's tag covers no question or option", async (family) => {
  const episode = startEpisode({ field_kinds: ["radio"], layouts: "procedural", layout_families: [family] });
  const { labels, roles } = episode.formState.form;
  const { tags } = await captureAnnotations(episode);
  // Label boxes include 1 pt of padding for descenders.
  const isCovered = ([left, top, right, bottom]) =>
    tags.some((tag) => tag[0] < right && left < tag[2] && tag[1] < bottom - 1 && top + 1 < tag[3]);
  const questionLabels = labels.filter((_, index) => ["field", "option"].includes(LABEL_ROLES[roles[index]]));
  expect(tags).toHaveLength(episode.formState.form.profile.length);
  expect(questionLabels.filter((label) => isCovered(toRect(label))).map(({ text }) => text.text)).toEqual([]);
});

test("the tags of two short options do not overlap", async () => {
  const episode = startEpisode({ field_kinds: ["checkbox"], min_fields: 18 });
  const boxes = episode.diagnose().fields.flatMap(({ parts }) => parts ?? []);
  for (const { region_id, expected } of boxes)
    episode.step(parseCall("set_checkbox", JSON.stringify({ region_id, checked: expected === "" })));
  const { tags } = await captureAnnotations(episode);
  const overlapsNextTag = (tag) => tags.some(([left, top]) => top === tag[1] && left > tag[0] && left < tag[2]);
  expect(tags.length).toBeGreaterThan(boxes.length);
  expect(tags.filter(overlapsNextTag)).toEqual([]);
});
