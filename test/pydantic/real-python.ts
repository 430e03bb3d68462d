import { execFileSync } from "node:child_process";

/** Returns the results of CPython and real Pydantic for the corpus `entries`. */
export function computeReferenceResults(entries) {
  const options = {
    input: JSON.stringify(entries),
    encoding: "utf8",
    maxBuffer: 1 << 30,
    env: { ...process.env, TZ: "UTC" },
  };
  return JSON.parse(execFileSync(".venv/pydantic/bin/python", ["test/interop/python/evaluate_corpus.py"], options));
}
