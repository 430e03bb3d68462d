// The API routes. No route accepts a file name.
import * as v from "valibot";
import { type ArgumentSchema, parseArguments } from "../core/arguments.ts";
import type { EpisodeRecord } from "../core/record.ts";
import { RequestError } from "../server/request-error.ts";
import { type ComparisonResponse, SORT_KEYS } from "./api.ts";
import { buildEpisodeDetail } from "./episode-detail.ts";
import { listEpisodes } from "./index/query.ts";
import { buildOverview } from "./overview.ts";
import type { ViewedRun } from "./viewed-run.ts";

export interface ResponseBody {
  contentType: string;
  content: string | Uint8Array;
  /** The file name for the Content-Disposition header. */
  downloadName?: string;
}

export type Route = (query: Record<string, string>) => ResponseBody | Promise<ResponseBody>;

const NUMBER_SCHEMA = v.pipe(v.string(), v.transform(Number), v.finite("a number"));
const COUNT_DESCRIPTION = "a non-negative integer";
const COUNT_SCHEMA = v.pipe(
  v.string(),
  v.digits(COUNT_DESCRIPTION),
  v.transform(Number),
  v.safeInteger(COUNT_DESCRIPTION),
);
const OPTIONAL_STRING_SCHEMA = v.optional(v.string());
const RUN_PARAMETER_ENTRIES = { run: v.optional(v.picklist(["a", "b"], '"a" or "b"'), "a") };
const OVERVIEW_QUERY_SCHEMA = v.strictObject(RUN_PARAMETER_ENTRIES);
const EPISODE_QUERY_SCHEMA = v.strictObject({
  ...RUN_PARAMETER_ENTRIES,
  seed: COUNT_SCHEMA,
  rollout: COUNT_SCHEMA,
  at: v.optional(COUNT_SCHEMA),
});
const LIST_QUERY_SCHEMA = v.strictObject({
  ...RUN_PARAMETER_ENTRIES,
  ...{
    policy: OPTIONAL_STRING_SCHEMA,
    stop: OPTIONAL_STRING_SCHEMA,
    template: OPTIONAL_STRING_SCHEMA,
    cause: OPTIONAL_STRING_SCHEMA,
    field: OPTIONAL_STRING_SCHEMA,
  },
  ...{ seed: v.optional(COUNT_SCHEMA), min: v.optional(NUMBER_SCHEMA), max: v.optional(NUMBER_SCHEMA) },
  sort: v.optional(v.picklist(SORT_KEYS, `one of ${SORT_KEYS.join(", ")}`), "seed"),
  order: v.optional(v.picklist(["up", "down"], '"up" or "down"'), "up"),
  offset: v.optional(COUNT_SCHEMA, "0"),
  limit: v.optional(v.pipe(COUNT_SCHEMA, v.minValue(1, "at least 1"), v.maxValue(1000, "at most 1000")), "50"),
});

function toJsonBody(value: unknown): ResponseBody {
  return { contentType: "application/json", content: JSON.stringify(value) };
}

export function createApiRoutes(runs: readonly ViewedRun[], comparison: ComparisonResponse): Record<string, Route> {
  function parseQuery<Schema extends ArgumentSchema>(
    schema: Schema,
    query: unknown,
  ): [ViewedRun, v.InferOutput<Schema>] {
    const parameters = parseArguments("address", schema, query);
    const run = runs[parameters.run === "a" ? 0 : 1];
    if (run === undefined) throw new RequestError("unknown", "only one run is open");
    return [run, parameters];
  }

  async function findEpisode(query: unknown): Promise<[ViewedRun, EpisodeRecord]> {
    const [run, key] = parseQuery(EPISODE_QUERY_SCHEMA, query);
    const record = await run.findEpisode(key);
    if (record === null)
      throw new RequestError("unknown", `${run.info.name} has no rollout ${key.rollout} of seed ${key.seed}`);
    return [run, record];
  }

  return {
    "/api/runs": () => toJsonBody(runs.map(({ info }) => info)),
    "/api/comparison": () => toJsonBody(comparison),
    "/api/overview": (query) => toJsonBody(buildOverview(parseQuery(OVERVIEW_QUERY_SCHEMA, query)[0])),
    "/api/episodes"(query) {
      const [{ index, results }, listQuery] = parseQuery(LIST_QUERY_SCHEMA, query);
      return toJsonBody(
        listEpisodes(index, { ...listQuery, isDescending: listQuery.order === "down" }, results.manifest === null),
      );
    },
    async "/api/episode"(query) {
      const [{ environment, renderer }, record] = await findEpisode(query);
      return toJsonBody(await buildEpisodeDetail(environment, record, renderer));
    },
    async "/api/episode.pdf"(query) {
      const [run, record] = await findEpisode(query);
      return {
        contentType: "application/pdf",
        content: await run.replayForRendering(record).renderPdf(`Form ${record.seed}, rollout ${record.rollout}`),
        downloadName: `seed-${record.seed}-rollout-${record.rollout}.pdf`,
      };
    },
    async "/api/original.png"(query) {
      const [run, record] = await findEpisode(query);
      return { contentType: "image/png", content: await run.replayForRendering(record).renderOriginalPng() };
    },
  };
}
