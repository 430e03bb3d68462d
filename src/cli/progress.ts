import type { Progress } from "../engine/shard-scheduler.ts";
import { formatCount, formatDuration } from "./terminal.ts";

const BAR_CELL_COUNT = 20;
const CLEAR_LINE_SEQUENCE = "\r\x1b[K";

function formatModelStats({ reward, errors, retries, tokens }: NonNullable<Progress["model"]>): string[] {
  const counts = Object.entries({ errors, retries, tokens }).filter(([, count]) => count > 0);
  return [
    ...(Number.isNaN(reward) ? [] : [`reward ${reward.toFixed(3)}`]),
    ...counts.map(([name, count]) => `${formatCount(count)} ${name}`),
  ];
}

/** Reports progress on stderr: a bar on a terminal, and otherwise one line every 5 s. */
export class ProgressLine {
  private readonly isTerminal = process.stderr.isTTY;
  private readonly intervalMs = this.isTerminal ? 100 : 5000;
  private readonly startedAt = performance.now();
  private lastUpdatedAt = this.startedAt;

  readonly update = ({ share, episodes, steps, model }: Progress): void => {
    const now = performance.now();
    if (now - this.lastUpdatedAt < this.intervalMs) return;
    this.lastUpdatedAt = now;
    const seconds = (now - this.startedAt) / 1000;
    const rate =
      steps > 0 ? `${formatCount(steps / seconds)} steps/s` : `${formatCount(episodes / seconds)} episodes/s`;
    const etaParts = share > 0 ? [`ETA ${formatDuration(seconds / share - seconds)}`] : [];
    const progressParts = [`${Math.floor(share * 100)}%`, `${formatCount(episodes)} episodes`];
    const status = (
      model ? [...progressParts, ...etaParts, ...formatModelStats(model)] : [...progressParts, rate, ...etaParts]
    ).join("  ");
    const cellCount = model ? BAR_CELL_COUNT / 2 : BAR_CELL_COUNT;
    const bar = "█".repeat(Math.floor(share * cellCount)).padEnd(cellCount, "░");
    const width = (process.stderr.columns || 80) - 1;
    process.stderr.write(this.isTerminal ? CLEAR_LINE_SEQUENCE + `${bar} ${status}`.slice(0, width) : `${status}\n`);
  };

  clear(): void {
    if (this.isTerminal && this.lastUpdatedAt > this.startedAt) process.stderr.write(CLEAR_LINE_SEQUENCE);
  }
}
