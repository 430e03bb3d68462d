import type { Episode } from "../../core/environment.ts";
import { formatUnknownName } from "../../core/names.ts";
import type { TextWriter } from "../../encoding/text-writer.ts";
import type { FormAction, WriteAction } from "./actions.ts";
import { type FormConfig, getFieldKinds, resolveStrayWrites } from "./config.ts";
import { diagnoseForm, type FormDiagnosis } from "./diagnosis.ts";
import { findUnsupportedCodePoint } from "./font.ts";
import { type Form, formatRegionId, formatUnknownRegionError } from "./form.ts";
import { FormState, NO_REGION } from "./form-state.ts";
import { FormGenerator } from "./generator/generator.ts";
import { MAX_FONT_SIZE, MIN_FONT_SIZE } from "./geometry.ts";
import { getToolNames, getWriteTool } from "./kinds.ts";
import { countStrayFailures } from "./stray-writes.ts";
import { readTask } from "./task/read.ts";
import { type TaskSettings, writeTask } from "./task/write.ts";
import { EMPTY_ARRAY, FormView } from "./view.ts";

export const METRICS = [
  "field_success",
  "done_called",
  "fields_succeeded",
  "task_success",
  "decoys_written",
  "num_turns",
  "total_tool_calls",
] as const;

export const MAX_TEXT_LENGTH = 1000;

/** Generates the form for a seed. Each call may overwrite the previous form. */
export interface FormSource {
  readonly form: Form;
  generate(seed: number): Form;
}

type StopCondition = "done" | "no_tools_called" | "max_tool_calls" | "max_turns";

const REJECTION_MESSAGES: Record<StopCondition, string> = {
  done: "not run: the form has been submitted",
  no_tools_called: "not run: the episode is over",
  max_tool_calls: "not run: the tool-call budget is spent",
  max_turns: "not run: the turn limit is reached",
};

function findTextProblem(text: string): string | null {
  if (text.length > MAX_TEXT_LENGTH) return `text has ${text.length} characters; the limit is ${MAX_TEXT_LENGTH}`;
  const codePoint = findUnsupportedCodePoint(text);
  if (codePoint === null) return null;
  const codePointLabel = `U+${codePoint.toString(16).toUpperCase().padStart(4, "0")}`;
  const isControl = codePoint < 0x20 || (codePoint >= 0x7f && codePoint < 0xa0);
  return isControl
    ? `text holds the control character ${codePointLabel}`
    : `the form's font has no character ${codePointLabel}`;
}

/** An episode of pdf-form-fill: executes tool calls, enforces the call and turn budgets, and computes the reward. */
export class FormEpisode implements Episode<FormView, FormAction> {
  readonly view = new FormView();
  readonly formState: FormState;
  stopCondition: StopCondition | null = null;
  private readonly configuredSettings: TaskSettings;
  private settings: TaskSettings;
  private turnCount = 0;

  constructor(
    config: FormConfig,
    private readonly source: FormSource = new FormGenerator(config),
  ) {
    this.formState = new FormState(source.form);
    this.configuredSettings = {
      tier: config.curriculum_tier,
      kinds: getFieldKinds(config),
      strayWrites: resolveStrayWrites(config),
      maxTurns: config.max_turns,
      maxToolCalls: config.max_tool_calls,
    };
    this.settings = this.configuredSettings;
  }

  get steps(): number {
    return this.view.callCount;
  }

  reset(seed: number): void {
    this.formState.reset(this.source.generate(seed));
    this.startEpisode(this.configuredSettings);
  }

  restore(task: unknown): void {
    const { form, settings } = readTask(task);
    this.formState.reset(form);
    this.startEpisode(settings);
  }

  step(action: FormAction): void {
    if (action.kind === "message") {
      this.stopCondition ??= "no_tools_called";
      return;
    }
    if (this.turnCount + 1 >= this.settings.maxTurns) this.stopCondition ??= "max_turns";
    if (this.stopCondition !== null) {
      this.rejectCall(REJECTION_MESSAGES[this.stopCondition]);
      return;
    }
    this.executeCall(action);
    if (++this.view.callCount >= this.settings.maxToolCalls) this.stopCondition ??= "max_tool_calls";
  }

  endTurn(): void {
    this.turnCount++;
  }

  score(out: Float64Array, offset: number): void {
    const fieldCount = this.formState.form.profile.length;
    const { correctCount: filledCount, decoysWritten } = this.formState.countResults();
    const mayHaveStrayWrites = this.settings.strayWrites === "fail" && (decoysWritten > 0 || filledCount < fieldCount);
    const correctCount =
      mayHaveStrayWrites && filledCount > 0 ? filledCount - countStrayFailures(this.formState) : filledCount;
    const isSubmitted = this.stopCondition === "done";
    out[offset] = correctCount / fieldCount;
    out[offset + 1] = correctCount / fieldCount;
    out[offset + 2] = isSubmitted ? 1 : 0;
    out[offset + 3] = correctCount;
    out[offset + 4] = isSubmitted && correctCount === fieldCount ? 1 : 0;
    out[offset + 5] = decoysWritten;
    out[offset + 6] = this.turnCount;
    out[offset + 7] = this.view.callCount;
  }

  writeTask(out: TextWriter): void {
    writeTask(this.formState.form, this.settings, out);
  }

  diagnose(): FormDiagnosis {
    return diagnoseForm(this.formState, this.settings.strayWrites);
  }

  private startEpisode(settings: TaskSettings): void {
    const { view } = this;
    this.settings = settings;
    this.stopCondition = null;
    this.turnCount = 0;
    view.callBudget = settings.maxToolCalls;
    view.turnBudget = Math.min(settings.maxTurns - 1, settings.maxToolCalls);
    view.kinds = settings.kinds;
    view.strayWrites = settings.strayWrites;
    view.size = this.formState.form.size;
    view.callCount = 0;
    view.profile = this.formState.form.profile;
    view.labels = EMPTY_ARRAY;
    view.regions = EMPTY_ARRAY;
    view.reply = "none";
    view.regionId = 0;
    view.overflow = false;
    view.entries = EMPTY_ARRAY;
    view.error = "";
  }

  private executeCall(action: Exclude<FormAction, { kind: "message" }>): void {
    switch (action.kind) {
      case "write_text":
        this.executeWrite(action);
        break;
      case "inspect_page":
        this.view.labels = this.formState.form.labels;
        this.view.regions = this.formState.form.regions;
        this.view.reply = "page";
        break;
      case "done":
        this.stopCondition = "done";
        this.view.reply = "submitted";
        break;
      case "inspect_regions":
        this.inspectRegions(action.regionIds);
        break;
      case "clear_region":
        this.clearRegion(action.regionId);
        break;
      case "malformed":
        this.rejectCall(this.findToolProblem(action.tool) ?? action.problem);
        break;
      default:
        this.executeWrite(action);
    }
  }

  /** The task determines the available tools, so that a stored task is replayed with its original tool list. */
  private findToolProblem(tool: string): string | null {
    const tools = getToolNames(this.settings.kinds);
    return tools.includes(tool) ? null : formatUnknownName("tool", tool, tools);
  }

  private formatRegionProblem({ kind: tool, regionId }: WriteAction, index: number): string {
    if (index === NO_REGION) return formatUnknownRegionError(formatRegionId(regionId));
    const { kind } = this.formState.form.regions[index];
    return `${formatRegionId(regionId)} is a ${kind} region, which takes ${getWriteTool(kind)}, not ${tool}`;
  }

  private executeWrite(action: WriteAction): void {
    const index = this.formState.getRegionIndex(action.regionId);
    if (index === NO_REGION || getWriteTool(this.formState.form.regions[index].kind) !== action.kind) {
      this.rejectCall(this.findToolProblem(action.kind) ?? this.formatRegionProblem(action, index));
      return;
    }
    const { fontSize, text } = action;
    if (fontSize < MIN_FONT_SIZE || fontSize > MAX_FONT_SIZE) {
      this.rejectCall(`font_size must be from ${MIN_FONT_SIZE} to ${MAX_FONT_SIZE}, got ${fontSize}`);
      return;
    }
    const problem = text.literal === null ? null : findTextProblem(text.literal);
    if (problem !== null) {
      this.rejectCall(problem);
      return;
    }
    this.view.overflow = this.formState.write(index, action);
    this.view.regionId = action.regionId;
    this.view.reply = action.kind !== "set_checkbox" ? "written" : text.isEmpty ? "unticked" : "ticked";
  }

  private clearRegion(regionId: number): void {
    const index = this.findRegion(regionId);
    if (index === NO_REGION) return;
    this.formState.clear(index);
    this.view.regionId = regionId;
    this.view.reply = "cleared";
  }

  private inspectRegions(regionIds: readonly number[] | null): void {
    const { formState } = this;
    if (regionIds?.some((id) => this.findRegion(id) === NO_REGION)) return;
    this.view.entries = regionIds
      ? [...new Set(regionIds)].map((id) => formState.getEntry(formState.getRegionIndex(id)))
      : formState.getWrittenEntries();
    this.view.reply = "entries";
  }

  /** Returns the region's index. For an unknown `regionId`, rejects the call and returns NO_REGION. */
  private findRegion(regionId: number): number {
    const index = this.formState.getRegionIndex(regionId);
    if (index === NO_REGION) this.rejectCall(formatUnknownRegionError(formatRegionId(regionId)));
    return index;
  }

  private rejectCall(problem: string): void {
    this.view.error = problem;
    this.view.reply = "error";
  }
}
