// Replays one episode step by step, and records what each step changed.
import { isDeepStrictEqual } from "node:util";
import { Replayer } from "../analysis/replayer.ts";
import { isObject } from "../core/arguments.ts";
import type { Diagnosis, Environment } from "../core/environment.ts";
import { getErrorMessage } from "../core/errors.ts";
import { getReasoningText } from "../core/reasoning.ts";
import { type EpisodeRecord, toNamedMetrics } from "../core/record.ts";
import type { Renderer } from "../core/renderer.ts";
import type { EpisodeDetail, FieldVerdict, Step } from "./api.ts";

function extractSteps({ messages, mistakes }: EpisodeRecord): Step[] {
  const steps: Step[] = [];
  let replyIndex = 0;
  for (const [index, message] of messages.entries()) {
    if (message.role !== "assistant") {
      if (replyIndex < steps.length) steps[replyIndex++].reply = message.content;
      continue;
    }
    replyIndex = steps.length;
    const turn = (steps.at(-1)?.turn ?? 0) + 1;
    const mistake = mistakes.find(({ message }) => message === index)?.kind;
    const calls = message.tool_calls?.map(({ function: call }) => ({ tool: call.name, arguments: call.arguments }));
    for (const call of calls?.length ? calls : [{}]) steps.push({ turn, ...call, verdicts: {}, ink: {} });
    Object.assign(steps[replyIndex], {
      text: message.content,
      reasoning: getReasoningText(message),
      mistake,
    });
  }
  return steps;
}

/** For an environment without a renderer. A field's `error`, if it is a string, becomes the reason. */
function toPlainVerdict(field: Diagnosis["fields"][number] & { error?: unknown }): FieldVerdict {
  return { cause: field.cause, reason: typeof field.error === "string" ? field.error : "" };
}

function getTaskSource(task: unknown): EpisodeDetail["source"] {
  if (isObject(task) && typeof task.source === "string" && typeof task.model_name === "string")
    return { title: task.model_name, text: task.source, isPython: true };
  return { title: "Task", text: JSON.stringify(task, null, 2), isPython: false };
}

async function replaySteps(
  replayer: Replayer,
  record: EpisodeRecord,
  steps: Step[],
  renderer: Renderer | undefined,
): Promise<Partial<EpisodeDetail>> {
  const { episode, scores, environment } = replayer;
  episode.restore(record.task);
  const episodeRenderer = renderer?.createEpisodeRenderer(episode);
  const addTag = (verdict: FieldVerdict): FieldVerdict => episodeRenderer?.addTag(verdict) ?? verdict;
  const getVerdicts = (): FieldVerdict[] =>
    episodeRenderer?.getVerdicts() ?? episode.diagnose?.().fields.map(toPlainVerdict) ?? [];
  const initialVerdicts = getVerdicts();
  let [previousVerdicts, stepCount] = [initialVerdicts, 0];
  function recordChangedVerdicts(step: Step): void {
    const verdicts = getVerdicts();
    for (const [fieldIndex, verdict] of verdicts.entries())
      if (!isDeepStrictEqual(verdict, previousVerdicts[fieldIndex])) step.verdicts[fieldIndex] = addTag(verdict);
    previousVerdicts = verdicts;
  }
  replayer.replayRecord(record, () => {
    const step = steps[stepCount++];
    recordChangedVerdicts(step);
    const change = step.tool === undefined ? null : episodeRenderer?.drawLatestChange();
    if (!change) return;
    step.region = change.region;
    step.ink[change.region] = change.drawing;
  });
  // A turn with tool calls may be scored only when the turn ends.
  if (stepCount > 0) recordChangedVerdicts(steps[stepCount - 1]);

  const { template = "", fields = [] } = episode.diagnose?.() ?? {};
  const scoreFields = {
    reward: scores[0],
    metrics: toNamedMetrics(environment.metrics, scores),
    stop: replayer.getStopCondition(record) ?? "unfinished",
  };
  return {
    template,
    ...(!record.error && {
      ...scoreFields,
      ...(replayer.hasDifferentReward(record) && { stored_reward: record.reward }),
    }),
    fields: fields.map(({ name }, fieldIndex) => ({
      name,
      value: episodeRenderer?.getExpectedValue(fieldIndex),
      verdict: fieldIndex in initialVerdicts ? addTag(initialVerdicts[fieldIndex]) : null,
    })),
    ...(episodeRenderer && { form: await episodeRenderer.drawBlankForm(), source: undefined }),
  };
}

export async function buildEpisodeDetail(
  environment: Environment,
  record: EpisodeRecord,
  renderer: Renderer | undefined,
): Promise<EpisodeDetail> {
  const { seed, rollout, policy, usage, messages, error, task } = record;
  const firstReplyIndex = messages.findIndex(({ role }) => role === "assistant");
  const detail: EpisodeDetail = {
    seed,
    rollout,
    policy,
    usage,
    template: "",
    reward: null,
    metrics: {},
    stop: "error",
    problem: error ?? undefined,
    prompt: messages
      .slice(0, firstReplyIndex === -1 ? undefined : firstReplyIndex)
      .map(({ role, content }) => ({ role, content })),
    fields: [],
    steps: extractSteps(record),
    source: getTaskSource(task),
  };
  try {
    return { ...detail, ...(await replaySteps(new Replayer(environment), record, detail.steps, renderer)) };
  } catch (replayError) {
    return {
      ...detail,
      steps: extractSteps(record),
      problem: `This episode cannot be replayed: ${getErrorMessage(replayError)}`,
    };
  }
}
