import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Drawing, EpisodeDetail, FieldVerdict, FormDrawing } from "../api.ts";
import { SvgDrawing, toSvgRect } from "./drawing.tsx";

type FieldStatus = "good" | "bad" | "pending";

/** Returns the form's state after `step` steps. */
function computeFormState(
  { fields, steps }: EpisodeDetail,
  step: number,
): { verdicts: FieldVerdict[]; ink: Record<string, Drawing> } {
  const appliedSteps = steps.slice(0, step);
  return {
    verdicts: Object.assign(
      fields.map(({ verdict }) => verdict),
      ...appliedSteps.map(({ verdicts }) => verdicts),
    ),
    ink: Object.assign({}, ...appliedSteps.map(({ ink }) => ink)),
  };
}

export function FormPane({
  detail,
  form,
  step,
  originalUrl,
}: {
  detail: EpisodeDetail;
  form: FormDrawing;
  step: number;
  originalUrl: string;
}): VNode {
  const [hoveredFieldIndex, setHoveredFieldIndex] = useState<number | null>(null);
  const { verdicts, ink } = computeFormState(detail, step);
  const { width, height, regions } = form;
  // Before the last step, an empty field is pending and not failed.
  const statuses = verdicts.map(
    ({ cause }): FieldStatus =>
      cause === null ? "good" : cause === "empty" && step < detail.steps.length ? "pending" : "bad",
  );
  const hasContent = (id: string): boolean => id in ink && ink[id].figures.length + ink[id].runs.length > 0;
  const decoyRegionIds = Object.keys(regions).filter((id) => regions[id].field === null && hasContent(id));
  const activeRegion = detail.steps[step - 1]?.region;
  const createHoverHandlers = (fieldIndex: number | null): object => ({
    onPointerEnter: () => setHoveredFieldIndex(fieldIndex),
    onPointerLeave: () => setHoveredFieldIndex(null),
  });
  return (
    <>
      <section class="paper" aria-label="Form">
        <svg
          viewBox={`0 0 ${width} ${height}`}
          style={{ "--shape": width / height }}
          role="img"
          aria-label={`The form after step ${step}`}
        >
          {form.original === "found" && <image href={originalUrl} width={width} height={height} />}
          <SvgDrawing drawing={form.blank} className="blank" />
          {activeRegion && <rect class="active" {...toSvgRect(regions[activeRegion].corners, 4)} rx={4} />}
          {Object.entries(regions).map(([id, { corners, field }]) => {
            const status = field === null ? (hasContent(id) ? "warn" : "") : statuses[field];
            return (
              <rect
                key={id}
                class={`mark ${status} ${field !== null && field === hoveredFieldIndex ? "pointed" : ""}`}
                {...toSvgRect(corners, 1)}
                rx={2}
                {...createHoverHandlers(field)}
              >
                <title>
                  {id}:{" "}
                  {field === null ? "a decoy" : `${detail.fields[field].name}\n${verdicts[field].reason || "Correct"}`}
                </title>
              </rect>
            );
          })}
          {Object.entries(ink).map(([id, drawing]) => (
            <SvgDrawing key={id} drawing={drawing} className="ink" />
          ))}
          {verdicts.map(
            ({ tag, region }, fieldIndex) =>
              statuses[fieldIndex] === "bad" && tag && <SvgDrawing key={region} drawing={tag} className="tag bad" />,
          )}
          {decoyRegionIds.map((id) => (
            <SvgDrawing key={id} drawing={regions[id].tag as Drawing} className="tag warn" />
          ))}
        </svg>
      </section>
      <section class="card pane" aria-label="Fields">
        <h2>
          Fields{" "}
          <small>
            {statuses.filter((status) => status === "good").length} of {statuses.length} right
          </small>
        </h2>
        <ul class="fields">
          {detail.fields.map(({ name, value }, fieldIndex) => (
            <li
              key={fieldIndex}
              class={`${statuses[fieldIndex]} ${fieldIndex === hoveredFieldIndex ? "pointed" : ""}`}
              {...createHoverHandlers(fieldIndex)}
            >
              <span
                class="sign"
                role="img"
                aria-label={{ good: "right", bad: "wrong", pending: "not yet written" }[statuses[fieldIndex]]}
              >
                {{ good: "✓", bad: "✕", pending: "" }[statuses[fieldIndex]]}
              </span>
              <span class="muted">{name}</span>
              <bdi>{value}</bdi>
              {statuses[fieldIndex] === "bad" && <span class="reason">{verdicts[fieldIndex].reason}</span>}
            </li>
          ))}
          {decoyRegionIds.map((id) => (
            <li key={id} class="warn">
              <span class="sign">!</span>
              <span class="reason">{id} is a decoy, and is not empty</span>
            </li>
          ))}
        </ul>
      </section>
    </>
  );
}
