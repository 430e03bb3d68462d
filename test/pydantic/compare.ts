// Usage: npm run corpus -- [--record] NAME...
import { readFileSync, writeFileSync } from "node:fs";
import { CORPUS_DIRECTORY, findDifferences, listCorpusNames, readCorpus } from "./corpus.ts";
import { computeReferenceResults } from "./real-python.ts";

const requestedNames = process.argv.slice(2).filter((argument) => argument !== "--record");
for (const name of requestedNames.length > 0 ? requestedNames : listCorpusNames()) {
  const [entries, path] = [readCorpus(name), `${CORPUS_DIRECTORY}/${name}.json`];
  if (process.argv.includes("--record")) {
    writeFileSync(
      path,
      `[\n${computeReferenceResults(entries)
        .map((results) => JSON.stringify(results))
        .join(",\n")}\n]\n`,
    );
  }
  const mismatches = findDifferences(entries, JSON.parse(readFileSync(path, "utf8")));
  const stripHelpLinks = (result) => String(result).replace(/\n +For further.*/g, "");
  for (const { model, entry, input, expected, actual } of mismatches) {
    console.log(
      `${name}, entry ${entry} (${model}): ${input}\n  expected: ${stripHelpLinks(expected)}\n  actual: ${stripHelpLinks(actual)}`,
    );
  }
  console.log(`${name}: ${mismatches.length} of ${entries.flatMap(({ inputs }) => inputs).length} results differ`);
  if (mismatches.length > 0) process.exitCode = 1;
}
