// Warm single-core timings of each stage of an episode and of PDF rendering, each with its Python baseline. Usage: npm
// run bench
import { Bench } from "tinybench";
import { formatBytes, formatCount, formatTable } from "../src/cli/terminal.ts";
import { getFontPath } from "../src/core/font-files.ts";
import { createRecordEncoder, runToRecord } from "../src/engine/contract-check.ts";
import type { FormEpisode } from "../src/envs/form-fill/episode.ts";
import { drawForm } from "../src/envs/form-fill/render/draw-form.ts";
import { createEnvironment } from "../src/envs/loader/registry.ts";
import { PolicyRunner } from "../src/rollout/policy-runner.ts";
import { Session } from "../src/rollout/session.ts";
import { MACHINE_DESCRIPTION, runBaseline } from "./processes.ts";

/** Operations per sample, so that the timer overhead is negligible. */
const BATCH_SIZE = 200;

const environment = await createEnvironment("pdf-form-fill", {});
const bench = new Bench({ time: 1500, warmupTime: 500, throws: true });
const baselines = new Map<string, () => number>();
let seed = 0;

function addBenchmark(
  name: string,
  measureBaseline: () => number,
  operation: (seed: number) => Promise<void> | void,
): void {
  baselines.set(name, measureBaseline);
  bench.add(name, async () => {
    for (let index = 0; index < BATCH_SIZE; index++) {
      const pendingResult = operation(seed++);
      if (pendingResult) await pendingResult;
    }
  });
}

const measurePythonScores = (): number => runBaseline("form_fill.py", "scores", 8000, 1).episodes_per_second;
const measurePythonTranscripts = (): number => runBaseline("form_fill.py", "transcripts", 4000, 1).episodes_per_second;
const measureReportLab = (): number => runBaseline("render_pdf.py", getFontPath("regular"), 600).pdfs_per_second;

for (const policy of Object.keys(environment.policies)) {
  const runner = new PolicyRunner(environment, policy);
  addBenchmark(`${policy} episode`, measurePythonScores, (seed) => runner.select(seed).run());
}

const solver = new PolicyRunner(environment, "solver");
const encoder = createRecordEncoder(environment);
addBenchmark("solver record", measurePythonTranscripts, (seed) => {
  encoder.addRow(solver.select(seed));
  encoder.flush(true);
});

const replies = Array.from({ length: BATCH_SIZE }, (_, seed) =>
  runToRecord(solver, seed).messages.filter((message) => message.role === "assistant"),
);
addBenchmark("session, by messages", measurePythonTranscripts, (seed) => {
  const episode = environment.createEpisode();
  episode.reset(seed % BATCH_SIZE);
  const session = new Session(environment, episode);
  for (const reply of replies[seed % BATCH_SIZE]) session.send(reply);
});

let maxPdfBytes = 0;
addBenchmark("filled PDF", measureReportLab, async (seed) => {
  solver.select(seed).run();
  const { formState } = solver.episode as FormEpisode;
  maxPdfBytes = Math.max(
    maxPdfBytes,
    (await drawForm(formState.form, formState.getWrittenEntries()).toPdf("Form")).length,
  );
});

const rows = [["operation", "µs each", "a second", "Python", "ratio"]];
for (const task of bench.tasks) {
  await task.warmup();
  const { result } = await task.run();
  if (result.state !== "completed") throw new Error(`${task.name} did not complete`);
  const rate = (BATCH_SIZE * 1000) / result.latency.mean;
  const baselineRate = (baselines.get(task.name) as () => number)();
  rows.push([
    task.name,
    (1e6 / rate).toFixed(1),
    formatCount(rate),
    formatCount(baselineRate),
    `${(rate / baselineRate).toFixed(1)}x`,
  ]);
}
console.log(`${MACHINE_DESCRIPTION}\n\n${formatTable(rows)}\n\nlargest PDF: ${formatBytes(maxPdfBytes)}`);
