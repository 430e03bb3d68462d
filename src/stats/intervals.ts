// Confidence intervals of a mean, with the rollouts of each example treated as a cluster.

/** Sums over examples, each of which has `count` scores that sum to `total`. */
export interface ClusterSums {
  examples: number;
  total: number;
  count: number;
  total_squared: number;
  count_squared: number;
  total_by_count: number;
}

/** A 95% confidence interval. Null with fewer than two examples. */
export type Interval = [low: number, high: number] | null;

const NORMAL_CRITICAL_VALUE = 1.959963984540054;
const T_CRITICAL_VALUES = [12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469, 2.3646];

/** Returns the 97.5th percentile of Student's t. Beyond the table, Fisher's series is accurate to four decimals. */
export function computeCriticalValue(degreesOfFreedom: number): number {
  const z = NORMAL_CRITICAL_VALUE;
  const terms = [
    (z ** 3 + z) / 4,
    (5 * z ** 5 + 16 * z ** 3 + 3 * z) / 96,
    (3 * z ** 7 + 19 * z ** 5 + 17 * z ** 3 - 15 * z) / 384,
    (79 * z ** 9 + 776 * z ** 7 + 1482 * z ** 5 - 1920 * z ** 3 - 945 * z) / 92160,
  ];
  return (
    T_CRITICAL_VALUES[degreesOfFreedom - 1] ??
    terms.reduce((sum, term, index) => sum + term / degreesOfFreedom ** (index + 1), z)
  );
}

export function createClusterSums(): ClusterSums {
  return { examples: 0, total: 0, count: 0, total_squared: 0, count_squared: 0, total_by_count: 0 };
}

export function addCluster(clusters: ClusterSums, total: number, count: number): void {
  clusters.examples++;
  clusters.total += total;
  clusters.count += count;
  clusters.total_squared += total * total;
  clusters.count_squared += count * count;
  clusters.total_by_count += total * count;
}

/**
 * Returns the interval around the mean of all scores. With equal cluster sizes it is the t interval of the examples'
 * means.
 */
export function computeInterval({
  examples,
  total,
  count,
  total_squared,
  count_squared,
  total_by_count,
}: ClusterSums): Interval {
  if (examples < 2) return null;
  const mean = total / count;
  const sumOfSquares = Math.max(0, total_squared - 2 * mean * total_by_count + mean * mean * count_squared);
  const margin = (computeCriticalValue(examples - 1) * Math.sqrt((sumOfSquares * examples) / (examples - 1))) / count;
  return [mean - margin, mean + margin];
}
