import type { VNode } from "preact";
import type { EpisodeDetail } from "../api.ts";

/** Has one capture group, so that `split` puts the tokens at odd indexes. It is used only for syntax highlighting. */
const TOKEN_PATTERN =
  /(#.*|"""[\s\S]*?"""|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|@\w+|\b(?:class|def|from|import|return|raise|if|elif|else|for|while|in|not|and|or|is|try|except|as|with|lambda|assert|None|True|False)\b)/;
const TOKEN_CLASSES: Record<string, string> = { "#": "comment", '"': "string", "'": "string", "@": "decorator" };

export function SourcePane({
  source: { title, text, isPython },
}: {
  source: NonNullable<EpisodeDetail["source"]>;
}): VNode {
  const fragments = isPython ? text.split(TOKEN_PATTERN) : [text];
  return (
    <section class="card pane" aria-label="Source">
      <h2>
        {title} {isPython && <small>the model that an answer must pass</small>}
      </h2>
      <pre class="source">
        {fragments.map((fragment, index) =>
          index % 2 === 0 ? (
            fragment
          ) : (
            <span key={index} class={TOKEN_CLASSES[fragment[0]] ?? "keyword"}>
              {fragment}
            </span>
          ),
        )}
      </pre>
    </section>
  );
}
