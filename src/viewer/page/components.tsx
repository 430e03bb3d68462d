// Components that several views share.
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Counts } from "../api.ts";
import { formatIdentifier, formatInteger, formatPercent, formatScore, sortByCountDescending } from "./format.ts";

/** Longer text is truncated, because a browser lays out megabytes of text slowly. */
const MAX_TEXT_LENGTH = 6000;

export function Card({
  title,
  note,
  wide,
  children,
}: {
  title: string;
  note?: string;
  wide?: boolean;
  children: ComponentChildren;
}): VNode {
  return (
    <section class={wide ? "card wide" : "card"}>
      <h2>
        {title} {note && <small>{note}</small>}
      </h2>
      {children}
    </section>
  );
}

export function Notice({ kind, children }: { kind: "warning" | "error"; children: ComponentChildren }): VNode {
  return (
    <p class={`notice ${kind}`} role={kind === "error" ? "alert" : undefined}>
      {children}
    </p>
  );
}

export function LoadingStatus({ error }: { error?: string }): VNode {
  return error === undefined ? <p class="waiting">Loading…</p> : <Notice kind="error">{error}</Notice>;
}

export function IndexingProgress({ share, children }: { share: number; children: ComponentChildren }): VNode | null {
  if (share === 1) return null;
  return (
    <p class="reading">
      <progress value={share} /> {Math.floor(100 * share)}% read. {children}
    </p>
  );
}

export function Reward({ value }: { value: number | null }): VNode {
  const fraction = Math.min(1, Math.max(0, value ?? 0));
  return (
    <span class="reward">
      <span class="track">
        <span class={fraction === 1 ? "full" : ""} style={{ width: `${100 * fraction}%` }} />
      </span>
      {formatScore(value)}
    </span>
  );
}

export function BarChart({
  counts,
  total,
  buildHref,
}: {
  counts: Counts;
  total: number;
  buildHref(name: string): string;
}): VNode {
  const rows = sortByCountDescending(counts);
  return (
    <div class="bars">
      {rows.map(([name, count]) => (
        <a key={name} href={buildHref(name)}>
          <span>{formatIdentifier(name)}</span>
          <span class="track">
            <span style={{ width: `${(100 * count) / rows[0][1]}%` }} />
          </span>
          <span class="number">{formatInteger(count)}</span>
          <span class="number muted">{formatPercent(count / total)}</span>
        </a>
      ))}
    </div>
  );
}

export function KeyValueList({ rows }: { rows: [string, string][] }): VNode {
  return (
    <dl class="pairs">
      {rows.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd class="number">{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** Compact JSON has no spaces to wrap at. */
function insertWordBreaks(text: string): ComponentChildren {
  return text.length > MAX_TEXT_LENGTH
    ? text
    : text.split(/(?<=,)(?=")/).flatMap((fragment, index) => [fragment, <wbr key={index} />]);
}

/** Displays untrusted text verbatim. */
export function VerbatimText({ text, kind = "" }: { text: string; kind?: string }): VNode {
  const [isExpanded, setExpanded] = useState(false);
  const hiddenLength = isExpanded ? 0 : Math.max(0, text.length - MAX_TEXT_LENGTH);
  return (
    <pre class={`quoted ${kind}`}>
      {insertWordBreaks(text.slice(0, text.length - hiddenLength))}
      {hiddenLength > 0 && (
        <button type="button" onClick={() => setExpanded(true)}>
          Show {formatInteger(hiddenLength)} more characters
        </button>
      )}
    </pre>
  );
}
