import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CORPUS_DIRECTORY, findDifferences, listCorpusNames, readCorpus } from "./corpus.ts";

test.each(listCorpusNames())("%s matches the recorded CPython results", (name) => {
  expect(
    findDifferences(readCorpus(name), JSON.parse(readFileSync(`${CORPUS_DIRECTORY}/${name}.json`, "utf8"))),
  ).toEqual([]);
});
