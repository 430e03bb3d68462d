import type { VNode } from "preact";
import type { Breakdown, Counts, HistogramBin, Overview, RunInfo } from "../api.ts";
import { BarChart, Card, IndexingProgress, KeyValueList, LoadingStatus, Notice } from "./components.tsx";
import {
  countTokens,
  formatIdentifier,
  formatInteger,
  formatPercent,
  formatScore,
  sortByCountDescending,
} from "./format.ts";
import { buildHref, type Params } from "./hash-route.ts";
import { useApiResponse } from "./use-api-response.ts";

type ListHrefBuilder = (filters: Params) => string;

const MAX_CAUSE_COLUMNS = 8;

function formatArgument(value: unknown): string {
  if (Array.isArray(value)) return value.map(formatArgument).join(", ");
  return typeof value === "string" ? value : JSON.stringify(value);
}

function StatTile({ name, value, note }: { name: string; value: string; note: string }): VNode {
  return (
    <div class="tile">
      <span class="muted">{name}</span>
      <strong>{value}</strong>
      <small class="muted">{note}</small>
    </div>
  );
}

function Histogram({
  bins,
  total: totalCount,
  buildListHref,
}: {
  bins: HistogramBin[];
  total: number;
  buildListHref: ListHrefBuilder;
}): VNode {
  const maxCount = Math.max(1, ...bins.map(({ count }) => count));
  return (
    <div class="histogram">
      {bins.map(({ from, to, count, least, most }, index) => {
        const range = to - from < 1e-9 ? formatScore(from, 2) : `${formatScore(from, 2)} to ${formatScore(to, 2)}`;
        const tooltip = `${range}: ${formatInteger(count)} episodes, ${formatPercent(count / (totalCount || 1))}`;
        return (
          <a
            key={from}
            href={count > 0 ? buildListHref({ min: least, max: most }) : undefined}
            title={tooltip}
            aria-label={tooltip}
          >
            <span class="bar" style={{ height: count > 0 ? `max(2px, ${(100 * count) / maxCount}%)` : 0 }}>
              {count / totalCount >= 0.02 && <small>{Math.round((100 * count) / totalCount)}%</small>}
            </span>
            {(bins.length - 1 - index) % 4 === 0 && <small class="tick">{Number(from.toFixed(2))}</small>}
          </a>
        );
      })}
    </div>
  );
}

function BreakdownTable({
  groupKey,
  rows,
  causes,
  buildListHref,
}: {
  groupKey: "field" | "template";
  rows: [string, Breakdown][];
  causes: Counts;
  buildListHref: ListHrefBuilder;
}): VNode {
  const columns = sortByCountDescending(causes)
    .slice(0, MAX_CAUSE_COLUMNS)
    .map(([cause]) => cause);
  const maxFailureRate = Math.max(
    ...rows.flatMap(([, { fields, causes }]) => Object.values(causes).map((count) => count / fields)),
  );
  return (
    <div class="scroll capped">
      <table class="heat">
        <thead>
          <tr>
            <th>{groupKey}</th>
            <th class="number">asked</th>
            <th class="number">failed</th>
            {columns.map((cause) => (
              <th key={cause} class="number">
                {formatIdentifier(cause)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([name, { fields, failed, causes }]) => (
            <tr key={name}>
              <th>
                <a href={buildListHref({ [groupKey]: name })}>{name}</a>
              </th>
              <td class="number muted">{formatInteger(fields)}</td>
              <td class="number">{formatPercent(failed / fields)}</td>
              {columns.map((cause) => (
                <td
                  key={cause}
                  class="number cell"
                  style={{ "--heat": (causes[cause] ?? 0) / fields / maxFailureRate }}
                >
                  {causes[cause] > 0 && (
                    <a
                      href={buildListHref({ [groupKey]: name, cause })}
                      title={`${formatInteger(causes[cause])} times`}
                    >
                      {formatPercent(causes[cause] / fields)}
                    </a>
                  )}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function SummaryTiles({ overview: { summary, replayed, failed, share } }: { overview: Overview }): VNode {
  const { episodes, rows, errors, reward, reward_interval: interval, steps, usage } = summary;
  const storedRowsNote = rows > 0 && rows !== episodes ? `${formatInteger(rows)} were kept` : "";
  const tokenCount = countTokens(usage);
  return (
    <div class="tiles">
      <StatTile
        name="Mean reward"
        value={formatScore(reward, 4)}
        note={interval ? `95% interval ${formatScore(interval[0])} to ${formatScore(interval[1])}` : ""}
      />
      <StatTile
        name="Clean successes"
        value={replayed > 0 ? formatPercent(1 - failed / replayed) : share < 1 ? "…" : "none"}
        note={`${formatInteger(replayed - failed)} of ${formatInteger(replayed)}${share === 1 && replayed < episodes - errors ? " stored" : ""}`}
      />
      <StatTile
        name="Episodes"
        value={formatInteger(episodes)}
        note={[errors > 0 ? `${formatInteger(errors)} with an error and no score` : "", storedRowsNote]
          .filter(Boolean)
          .join("; ")}
      />
      {steps > 0 && (
        <StatTile
          name="Steps"
          value={formatInteger(steps)}
          note={`${formatScore(steps / (episodes - errors), 1)} an episode`}
        />
      )}
      {tokenCount > 0 && (
        <StatTile
          name="Tokens"
          value={formatInteger(tokenCount)}
          note={`${formatInteger(tokenCount / episodes)} an episode`}
        />
      )}
    </div>
  );
}

export function OverviewView({ run, info }: { run?: string; info: RunInfo }): VNode {
  const { value: overview, error } = useApiResponse<Overview>("overview", { run });
  if (!overview) return <LoadingStatus error={error} />;
  const { summary, share, replayed, rescored, causes, warnings } = overview;
  const buildListHref: ListHrefBuilder = (filters) => buildHref("episodes", { run, ...filters });
  const failureCount = Object.values(causes).reduce((sum, count) => sum + count, 0);
  const formatScores = (prefix: string, means: Counts = {}): [string, string][] =>
    Object.entries(means).map(([name, mean]) => [prefix + name, formatScore(mean, 4)]);
  const formatCounts = (
    countsByName: Counts = {},
    formatLabel: (name: string) => string = String,
  ): [string, string][] =>
    Object.entries(countsByName).map(([name, count]) => [formatLabel(name), formatInteger(count)]);
  return (
    <>
      {warnings.map((warning) => (
        <Notice key={warning} kind="warning">
          {warning}
        </Notice>
      ))}
      {rescored > 0 && (
        <Notice kind="warning">{formatInteger(rescored)} stored rewards differ from those that a replay gives.</Notice>
      )}
      <IndexingProgress share={share}>
        The histogram and the failures cover {formatInteger(replayed)} episodes sampled across the run.
      </IndexingProgress>
      <SummaryTiles overview={overview} />
      <div class="cards">
        <Card title="Reward" note="share of episodes" wide>
          <Histogram bins={overview.histogram} total={replayed} buildListHref={buildListHref} />
        </Card>
        <Card title="Metrics" note="means">
          <KeyValueList rows={[...formatScores("", summary.metrics), ...formatScores("pass@", summary.pass_at_k)]} />
        </Card>
        <Card title="Stop conditions">
          <BarChart
            counts={{ ...summary.stop_conditions, ...(summary.errors > 0 && { error: summary.errors }) }}
            total={summary.episodes}
            buildHref={(stop) => buildListHref({ stop })}
          />
        </Card>
        <Card title="Failure causes">
          {failureCount > 0 ? (
            <BarChart counts={causes} total={failureCount} buildHref={(cause) => buildListHref({ cause })} />
          ) : (
            <p class="muted">None.</p>
          )}
        </Card>
        {countTokens(summary.usage) > 0 && (
          <Card title="Tokens">
            <KeyValueList rows={formatCounts(summary.usage, formatIdentifier)} />
          </Card>
        )}
        {Object.keys(summary.error_causes ?? {}).length > 0 && (
          <Card title="Errors">
            <KeyValueList rows={formatCounts(summary.error_causes)} />
          </Card>
        )}
        {Object.keys(info.args).length > 0 && (
          <Card title="Arguments">
            <KeyValueList rows={Object.entries(info.args).map(([name, value]) => [name, formatArgument(value)])} />
          </Card>
        )}
      </div>
      {failureCount > 0 &&
        (["field", "template"] as const).map((groupKey) => (
          <Card key={groupKey} title={`Failures by ${groupKey}`} note="share of the times asked">
            <BreakdownTable
              groupKey={groupKey}
              rows={overview[`by_${groupKey}`]}
              causes={causes}
              buildListHref={buildListHref}
            />
          </Card>
        ))}
    </>
  );
}
