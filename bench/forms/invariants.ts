// Invariants of every form, checked independently of the generator's and the solver's geometry code.
import {
  END_OF_PARTS,
  type Form,
  getFieldRegionIndexes,
  getMaxFittingFontSize,
  LABEL_ROLES,
} from "../../src/envs/form-fill/form.ts";
import { type Box, GRID_SIZE, PAGE_HEIGHT, PAGE_WIDTH } from "../../src/envs/form-fill/geometry.ts";
import { isTickBox } from "../../src/envs/form-fill/kinds.ts";
import { NO_TEXT } from "../../src/envs/form-fill/measured-text.ts";

function hasOverlap(a: Box, b: Box): boolean {
  return a.x0 < b.x1 && b.x0 < a.x1 && a.y0 < b.y1 && b.y0 < a.y1;
}

/** The distance between two boxes' nearest points, in points. */
export function computeBoxDistance(a: Box, b: Box): number {
  const dx = (Math.max(0, a.x0 - b.x1, b.x0 - a.x1) * PAGE_WIDTH) / GRID_SIZE;
  const dy = (Math.max(0, a.y0 - b.y1, b.y0 - a.y1) * PAGE_HEIGHT) / GRID_SIZE;
  return Math.sqrt(dx * dx + dy * dy);
}

function findGeometryViolation({ labels, regions }: Form): string | null {
  const boxes = [...regions, ...labels];
  for (const [index, box] of boxes.entries()) {
    if (box.x0 < 0 || box.y0 < 0 || box.x1 > GRID_SIZE || box.y1 > GRID_SIZE) return "a box is outside the page bounds";
    if (box.x0 >= box.x1 || box.y0 >= box.y1) return "a box is empty";
    for (let otherIndex = 0; otherIndex < index; otherIndex++)
      if (hasOverlap(box, boxes[otherIndex])) return "two boxes overlap";
  }
  return new Set(regions.map(({ id }) => id)).size === regions.length ? null : "two regions share an id";
}

const SECTION_ROLES = ["heading", "field", "option", "header"];

function findSectionViolation({ labels, roles, regions, sections }: Form): string | null {
  const isInside = ({ x0, y0, x1, y1 }: Box): boolean =>
    sections.some((section) => x0 >= section.x0 && y0 >= section.y0 && x1 <= section.x1 && y1 <= section.y1);
  const outsideLabel = labels.find(
    (label, index) => SECTION_ROLES.includes(LABEL_ROLES[roles[index]]) && !isInside(label),
  );
  if (outsideLabel) return `"${outsideLabel.text}" is outside its section`;
  return regions.every(isInside) ? null : "a region is outside its section";
}

/** Returns a group id for each region, shared by the boxes of one question or one split value. */
function computeGroupIds({ regions, nextPartIndexes, expected }: Form): number[] {
  const isLinked = (index: number): boolean =>
    nextPartIndexes[index] !== END_OF_PARTS &&
    (isTickBox(regions[index].kind) || expected[nextPartIndexes[index]] !== NO_TEXT);
  const findLastPartIndex = (index: number): number =>
    isLinked(index) ? findLastPartIndex(nextPartIndexes[index]) : index;
  return regions.map((_, index) => findLastPartIndex(index));
}

/** Checks that each label's distance to its target regions is at most half its distance to any other region. */
function findProximityViolation(form: Form): string | null {
  const { labels, regions, roles } = form;
  const groupIds = computeGroupIds(form);
  for (const [index, label] of labels.entries()) {
    const role = LABEL_ROLES[roles[index]];
    if (role !== "field" && role !== "option") continue;
    const distances = regions.map((region) => computeBoxDistance(label, region));
    const nearestIndex = distances.indexOf(Math.min(...distances));
    const isLabelTarget = (otherIndex: number): boolean =>
      role === "option" ? otherIndex === nearestIndex : groupIds[otherIndex] === groupIds[nearestIndex];
    if (distances.some((distance, otherIndex) => !isLabelTarget(otherIndex) && distance < 2 * distances[nearestIndex]))
      return `"${label.text}" has no clearly nearest region`;
  }
  return null;
}

/** Returns the largest fitting font size of each single-line text field. */
export function computeFittingSizes(form: Form): number[] {
  return form.profile.flatMap(({ value }, fieldIndex) => {
    const index = form.answers[fieldIndex];
    return form.regions[index].kind === "text" && form.expected[index] === value
      ? getMaxFittingFontSize(form, index)
      : [];
  });
}

function findFontSizeViolation(form: Form, tier: number | null): string | null {
  const sizes = computeFittingSizes(form);
  // Table cells are narrow, so more values need a small font size than the limits below allow.
  if (form.sections.some(({ placement }) => placement === "table")) return null;
  if (tier !== null) {
    const expectedSizes = [0, 1, 2, 3].map((fieldIndex) => (tier < 3 && fieldIndex < tier ? 9 : 12));
    if (tier < 3 && form.regions.length !== 6) return "a tier does not have two decoys";
    return String(sizes.sort((a, b) => a - b)) === String(expectedSizes) ? null : `a tier's sizes are ${sizes}`;
  }
  const smallSizeRatio = sizes.filter((size) => size < 10).length / sizes.length;
  return sizes.length <= 4 || (smallSizeRatio >= 0.1 && smallSizeRatio <= 0.2)
    ? null
    : `${smallSizeRatio} of the fields need a font size below 10, expected 0.1 to 0.2`;
}

function findAnswerViolation(form: Form): string | null {
  const regionIndexesByField = form.profile.map((_, fieldIndex) => getFieldRegionIndexes(form, fieldIndex));
  const isWritten = (index: number): boolean => form.expected[index] !== NO_TEXT;
  if (new Set(regionIndexesByField.flat()).size !== regionIndexesByField.flat().length)
    return "two fields share a region";
  for (const regionIndexes of regionIndexesByField) {
    if (!regionIndexes.some(isWritten)) return "a field expects all of its regions to be empty";
    if (isTickBox(form.regions[regionIndexes[0]].kind) && regionIndexes.every(isWritten))
      return "a field expects all of its boxes to be ticked";
    if (regionIndexes.some((index) => isWritten(index) && getMaxFittingFontSize(form, index) < 6))
      return "a field's value does not fit at the minimum font size of 6";
  }
  return null;
}

export function findFormViolation(form: Form, tier: number | null): string | null {
  return (
    findAnswerViolation(form) ??
    findGeometryViolation(form) ??
    findSectionViolation(form) ??
    findProximityViolation(form) ??
    findFontSizeViolation(form, tier)
  );
}

/** Returns a key that is equal for forms with the same field values, regardless of layout or order. */
export function computeContentKey({ profile }: Form): string {
  return profile
    .map(({ name, value }) => `${name}=${value}`)
    .sort()
    .join("\n");
}
