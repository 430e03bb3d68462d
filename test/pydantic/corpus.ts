// The corpus contains Python sources, test inputs and the results recorded from CPython. In a .txt file, "=== Name"
// starts a source whose model is Name, and each following "--- " line is a JSON reply to validate. "=== python" starts
// a plain module, and each following "--- " line is an expression whose repr or exception is compared. `npm run corpus
// -- --record NAME` reruns CPython and rewrites NAME.json. Without --record, it only compares.
import { readdirSync, readFileSync } from "node:fs";
import { compilePydantic, DEFAULT_CLOCK, IncompatibleError, UnsupportedError } from "../../src/pydantic/index.ts";
import { MODULES } from "../../src/pydantic/modules.ts";
import { runProgram } from "../../src/python/program.ts";
import { PyException, Unsupported } from "../../src/python/runtime/exceptions.ts";
import { resetExecutionBudget } from "../../src/python/runtime/limits.ts";
import { repr, str } from "../../src/python/runtime/repr.ts";

export const CORPUS_DIRECTORY = "test/pydantic/corpus";

export function listCorpusNames() {
  return readdirSync(CORPUS_DIRECTORY).flatMap((file) => (file.endsWith(".txt") ? [file.slice(0, -4)] : []));
}

export function readCorpus(name) {
  const [, ...parts] = readFileSync(`${CORPUS_DIRECTORY}/${name}.txt`, "utf8").split(/^=== (\w+)\n/m);
  return Array.from({ length: parts.length / 2 }, (_, index) => {
    const [source, ...inputs] = parts[2 * index + 1].split(/^--- /m);
    return { model: parts[2 * index], source, inputs: inputs.map((input) => input.trim()) };
  });
}

function evaluateExpression(source, expression) {
  try {
    resetExecutionBudget(DEFAULT_CLOCK);
    return repr(runProgram(`${source}\nanswer = ${expression}\n`, MODULES).findValue("answer"));
  } catch (error) {
    if (error instanceof Unsupported) return `unsupported: ${error.construct}, line ${error.line}`;
    if (error instanceof PyException) return `${error.type.name}: ${str(error)}`;
    throw error;
  }
}

/** Returns the interpreter's results for a corpus entry, in the recorder's format. */
export function computeResults({ model, source, inputs }) {
  if (model === "python") return inputs.map((expression) => evaluateExpression(source, expression));
  const formatError = (error) => {
    if (error instanceof UnsupportedError) return `unsupported: ${error.message}`;
    if (error instanceof IncompatibleError && !error.model) return "load error";
    throw error;
  };
  let compiledModel = null;
  try {
    compiledModel = compilePydantic(source, model);
  } catch (error) {
    // A model that accepts no JSON is still checked, to confirm that it rejects every reply.
    if (!error.model) return inputs.map(() => formatError(error));
    compiledModel = error.model;
  }
  return inputs.map((reply) => {
    try {
      return compiledModel.check(reply).error ?? "ok";
    } catch (error) {
      return formatError(error);
    }
  });
}

/** Lists the interpreter's results that differ from `expectedResults`, which has one list per entry. */
export function findDifferences(entries, expectedResults) {
  return entries.flatMap((entry, index) =>
    computeResults(entry).flatMap((actual, inputIndex) => {
      const expected = expectedResults[index]?.[inputIndex];
      return actual === expected
        ? []
        : [{ model: entry.model, entry: index, input: entry.inputs[inputIndex], expected, actual }];
    }),
  );
}
