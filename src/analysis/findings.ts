import type { Diagnosis } from "../core/environment.ts";
import { addCounts, type Counts, incrementCount } from "../stats/counts.ts";
import { addTotals, createTotals, type Totals } from "../stats/totals.ts";

/** The number of fields evaluated, the number that failed, and the failure counts by cause. */
export interface Breakdown {
  fields: number;
  failed: number;
  causes: Counts;
}

/** The aggregated results of replaying episodes. Plain data, so that results from several workers can be merged. */
export interface Findings {
  /** Totals of the replayed scores. */
  totals: Totals;
  /** The number of episodes that are not clean successes. */
  failed: number;
  /** The number of episodes whose stored reward differs from the replayed reward. */
  rescored: number;
  /** Entry arrays instead of objects, because the keys come from untrusted data. */
  byField: [string, Breakdown][];
  byTemplate: [string, Breakdown][];
}

function getOrCreateBreakdown(breakdowns: Map<string, Breakdown>, name: string): Breakdown {
  return breakdowns.getOrInsertComputed(name, () => ({ fields: 0, failed: 0, causes: {} }));
}

function addField(breakdown: Breakdown, cause: string | null): void {
  breakdown.fields++;
  if (cause === null) return;
  breakdown.failed++;
  incrementCount(breakdown.causes, cause);
}

function addBreakdowns(breakdowns: Map<string, Breakdown>, entries: [string, Breakdown][]): void {
  for (const [name, { fields, failed, causes }] of entries) {
    const breakdown = getOrCreateBreakdown(breakdowns, name);
    breakdown.fields += fields;
    breakdown.failed += failed;
    addCounts(breakdown.causes, causes);
  }
}

export class FindingsAccumulator {
  readonly totals: Totals;
  failedCount = 0;
  rescoredCount = 0;
  private readonly byField = new Map<string, Breakdown>();
  private readonly byTemplate = new Map<string, Breakdown>();

  constructor(metrics: readonly string[]) {
    this.totals = createTotals(metrics);
  }

  addDiagnosis({ template, fields }: Diagnosis): void {
    const templateBreakdown = getOrCreateBreakdown(this.byTemplate, template);
    for (const { name, cause } of fields) {
      addField(getOrCreateBreakdown(this.byField, name), cause);
      addField(templateBreakdown, cause);
    }
  }

  addFindings(findings: Findings): void {
    addTotals(this.totals, findings.totals);
    this.failedCount += findings.failed;
    this.rescoredCount += findings.rescored;
    addBreakdowns(this.byField, findings.byField);
    addBreakdowns(this.byTemplate, findings.byTemplate);
  }

  getFindings(): Findings {
    const { totals, failedCount, rescoredCount } = this;
    const sortByName = (breakdowns: Map<string, Breakdown>): [string, Breakdown][] =>
      [...breakdowns].sort(([a], [b]) => (a < b ? -1 : 1));
    return {
      totals,
      failed: failedCount,
      rescored: rescoredCount,
      byField: sortByName(this.byField),
      byTemplate: sortByName(this.byTemplate),
    };
  }
}
