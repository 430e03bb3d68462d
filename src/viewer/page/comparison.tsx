import type { VNode } from "preact";
import type { ComparisonResponse } from "../api.ts";
import { Card, IndexingProgress, LoadingStatus, Notice } from "./components.tsx";
import { formatInteger, formatScore } from "./format.ts";
import { useApiResponse } from "./use-api-response.ts";

function ComparisonTable({ comparison, verdict }: Required<Pick<ComparisonResponse, "comparison" | "verdict">>): VNode {
  const { reward, metrics, common_seeds, better, worse, same, different_tasks } = comparison;
  const outcomes = [
    ["better", better],
    ["same", same],
    ["worse", worse],
  ] as const;
  return (
    <div class="comparison">
      <div>
        <p class="verdict">{verdict}</p>
        <div class="split">
          {outcomes.map(([name, seedCount]) => (
            <span key={name} class={name} style={{ flexGrow: seedCount }} />
          ))}
        </div>
        <p>
          Of {formatInteger(common_seeds)} common seeds, B is better on <b class="good">{formatInteger(better)}</b>, the
          same on <b>{formatInteger(same)}</b> and worse on <b class="bad">{formatInteger(worse)}</b>.
        </p>
        {different_tasks > 0 && (
          <Notice kind="warning">
            On {formatInteger(different_tasks)} of them the task or its budget differs, so the settings are compared
            too.
          </Notice>
        )}
      </div>
      <table>
        <thead>
          <tr>
            <th />
            {["A", "B", "B − A", "95% interval"].map((name) => (
              <th key={name} class="number">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {Object.entries({ reward, ...metrics }).map(([name, { a, b, difference, interval }]) => (
            <tr key={name}>
              <th>{name}</th>
              <td class="number">{formatScore(a, 4)}</td>
              <td class="number">{formatScore(b, 4)}</td>
              <td class="number">
                <b>
                  {difference > 0 ? "+" : ""}
                  {formatScore(difference, 4)}
                </b>
              </td>
              <td class="number muted">{interval?.map((bound) => formatScore(bound, 4)).join(" to ") ?? "none"}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function ComparisonView(): VNode {
  const { value: response, error } = useApiResponse<ComparisonResponse>("comparison");
  if (!response) return <LoadingStatus error={error} />;
  const { share, comparison, verdict = "", problem } = response;
  return (
    <Card title="B against A" note="paired by seed">
      <IndexingProgress share={share}>The comparison needs all of both runs.</IndexingProgress>
      {problem && <Notice kind="warning">{problem}</Notice>}
      {comparison && <ComparisonTable comparison={comparison} verdict={verdict} />}
    </Card>
  );
}
