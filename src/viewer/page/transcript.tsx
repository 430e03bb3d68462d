import { Fragment, type VNode } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import type { EpisodeDetail, FieldVerdict, Step } from "../api.ts";
import { VerbatimText } from "./components.tsx";
import { formatIdentifier, formatInteger } from "./format.ts";

const MAX_INLINE_REPLY_LENGTH = 300;

function CollapsibleText({ title, text, isOpen }: { title: string; text: string; isOpen?: boolean }): VNode {
  return (
    <details open={isOpen}>
      <summary>
        {title} <span class="muted">{formatInteger(text.length)} characters</span>
      </summary>
      <VerbatimText text={text} />
    </details>
  );
}

function ToolCall({ step: { tool, arguments: args = "", reply = "" } }: { step: Step }): VNode {
  const replyClass = reply.startsWith('{"error"') ? "bad" : reply.endsWith('"overflow":true}') ? "warn" : "muted";
  return (
    <>
      {args.trim() !== "{}" && <VerbatimText text={args} />}
      {reply.length > MAX_INLINE_REPLY_LENGTH ? (
        <CollapsibleText title={`Reply of ${tool}`} text={reply} />
      ) : (
        <VerbatimText text={reply} kind={`reply ${replyClass}`} />
      )}
    </>
  );
}

/** `attempt` is the verdict on the step's turn, in an environment that scores each turn. */
function StepBody({ step, attempt }: { step: Step; attempt?: FieldVerdict }): VNode {
  const { text, reasoning, tool, reply } = step;
  return (
    <>
      {reasoning && <CollapsibleText title="Reasoning" text={reasoning} />}
      {text && <VerbatimText text={text} kind={attempt ? "code" : "said"} />}
      {tool !== undefined && <ToolCall step={step} />}
      {attempt?.reason && <VerbatimText text={attempt.reason} kind="error" />}
      {tool === undefined && reply !== undefined && (
        <CollapsibleText title="Feedback" text={reply} isOpen={!attempt?.reason} />
      )}
    </>
  );
}

function renderSteps({ steps, source }: EpisodeDetail, goToStep: (step: number) => void): VNode[] {
  const attempts: Record<number, FieldVerdict> = source?.isPython
    ? Object.assign({}, ...steps.map(({ verdicts }) => verdicts))
    : {};
  return steps.map((step, index) => {
    // A message with several calls is one attempt.
    const attempt = steps[index + 1]?.turn === step.turn ? undefined : attempts[step.turn - 1];
    return (
      <Fragment key={index}>
        <button type="button" class="step" onClick={() => goToStep(index + 1)}>
          <span class="number muted">{index + 1}</span>
          <bdi>{step.tool?.slice(0, 80) ?? (attempt ? `attempt ${step.turn}` : "message")}</bdi>
          {steps[index - 1]?.turn === step.turn && <small class="muted">same message</small>}
          {step.mistake && <span class="chip warn">deliberate: {formatIdentifier(step.mistake)}</span>}
          {attempt && (
            <span class={attempt.cause === null ? "chip good" : "chip bad"}>
              {formatIdentifier(attempt.cause ?? "valid")}
            </span>
          )}
        </button>
        <StepBody step={step} attempt={attempt} />
      </Fragment>
    );
  });
}

export function Transcript({
  detail,
  step: currentStep,
  goToStep,
}: {
  detail: EpisodeDetail;
  step: number;
  goToStep(step: number): void;
}): VNode {
  const { prompt, steps, form, source } = detail;
  const listRef = useRef<HTMLOListElement>(null);
  const previousStep = useRef(steps.length);
  useEffect(() => {
    // An episode opens at its last step, but the initial render must stay scrolled to the top.
    if (previousStep.current !== currentStep)
      listRef.current?.children[currentStep].scrollIntoView({ block: "nearest" });
    previousStep.current = currentStep;
  }, [currentStep]);
  // The steps are memoized, or each key event would render thousands of them again.
  const goToStepRef = useRef(goToStep);
  goToStepRef.current = goToStep;
  const stepNodes = useMemo(() => renderSteps(detail, (step) => goToStepRef.current(step)), [detail]);
  return (
    <ol class="transcript" ref={listRef}>
      <li aria-current={currentStep === 0 ? "step" : undefined}>
        {prompt.map(({ role, content }, index) => (
          <CollapsibleText
            key={index}
            title={role === "system" ? "System prompt" : "Prompt"}
            text={content}
            isOpen={!form && !source?.isPython}
          />
        ))}
      </li>
      {stepNodes.map((stepNode, index) => (
        <li
          key={index}
          class={index >= currentStep ? "later" : ""}
          aria-current={index + 1 === currentStep ? "step" : undefined}
        >
          {stepNode}
        </li>
      ))}
    </ol>
  );
}
