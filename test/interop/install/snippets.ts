// Extracts the runnable snippets from the Markdown of the README and the docs.
import { readdirSync, readFileSync } from "node:fs";

const CODE_FENCE_PATTERN = /^ *```(\w*)\n(.*?)^ *```$/gms;

/** Snippets that are not executed. Every unlisted snippet must run, and every entry must match a snippet. */
export const SKIPPED_SNIPPETS = [
  { name: "the Kubernetes job", match: /^apiVersion:/, reason: "it needs a cluster" },
  { name: "NeMo Gym's configuration", match: /resources_servers:/, reason: "it needs NeMo Gym's launcher and a model" },
  { name: "GRPO training", match: /^python examples\/trl_grpo\.py /, reason: "it needs a GPU and a real model" },
  { name: "installing verifiers", match: /^pip install 'verifiers/, reason: "setup-interop.sh installs that release" },
  { name: "vf-run", match: /^bash examples\/verifiers-eval\.sh /, reason: "it is slow, and serving.test.ts runs it" },
  { name: "the unit tests", match: /^(npm ci && )?npm test$/, reason: ".ci/run runs them" },
];

/**
 * Splits `script` into one command per line, without comments. Variable assignments are prepended to each later
 * command.
 */
function parseCommands(script) {
  const lines = script
    .replaceAll(/\\\n\s*/g, "")
    .split("\n")
    .map((line) => line.replace(/(^|\s)#.*/, "").trim())
    .filter(Boolean);
  const isAssignment = (line) => /^(export )?\w+=('[^']*'|"[^"]*"|\S*)$/.test(line);
  return lines.flatMap((text, index) =>
    isAssignment(text) ? [] : [{ text, variables: lines.slice(0, index).filter(isAssignment) }],
  );
}

function readPage(path) {
  const markdown = readFileSync(path, "utf8");
  const blocks = [...markdown.matchAll(CODE_FENCE_PATTERN)]
    // A block without a language is a listing or a diagram, unless it contains a command.
    .filter(([, language, text]) => !["", "text"].includes(language) || /^(\$ )?(rollmill|np[mx]) /m.test(text))
    .map(([, language, text]) => ({ language, snippets: language === "sh" ? parseCommands(text) : [{ text }] }));
  const spans = [...markdown.replace(CODE_FENCE_PATTERN, "").matchAll(/`([^`]+)`/g)].map(([, text]) =>
    text.replaceAll(/\s+/g, " "),
  );
  const links = markdown.match(/(?<=\]\()[\w./-]+(?=[#)])/g) ?? [];
  return { path, blocks, spans, links };
}

export const PAGES = ["README.md", ...readdirSync("docs").map((name) => `docs/${name}`)]
  .filter((path) => path.endsWith(".md"))
  .map(readPage);

export const SNIPPETS = PAGES.flatMap(({ path, blocks }) =>
  blocks.flatMap(({ language, snippets }) => snippets.map(({ text }) => ({ path, language, text }))),
);

export const isRunnable = ({ text }) => !SKIPPED_SNIPPETS.some(({ match }) => match.test(text));
/** Matches the snippets that run once, in the clone that is then packed. */
export const isCloneCommand = ({ text }) => text.startsWith("npm ");
