import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { EpisodeList, Facet, ListedEpisode, SortKey } from "../api.ts";
import { IndexingProgress, LoadingStatus, Notice, Reward } from "./components.tsx";
import { formatIdentifier, formatInteger, sortByCountDescending } from "./format.ts";
import { buildHref, type Params } from "./hash-route.ts";
import { useApiResponse } from "./use-api-response.ts";

type ChangeHandler = (event: { currentTarget: { value: string } }) => void;

const PAGE_SIZE = 50;
const FACET_LABELS: Record<Facet, string> = {
  cause: "Failure cause",
  field: "Failed field",
  policy: "Policy",
  template: "Template",
  stop: "Stop condition",
};
const NUMBER_FILTER_LABELS: Record<string, string> = { seed: "Seed", min: "Reward from", max: "Reward to" };
const FILTER_NAMES = [...Object.keys(FACET_LABELS), ...Object.keys(NUMBER_FILTER_LABELS)];

/** Returns the route parameters that filter and sort the episode list. */
export function pickListParams(params: Params): Params {
  return Object.fromEntries(["run", ...FILTER_NAMES, "sort", "order"].map((name) => [name, params[name]]));
}

/** The link includes the list's parameters and the episode's index in it, for the Previous and Next buttons. */
export function buildEpisodeHref({ seed, rollout, at }: ListedEpisode, listParams: Params, listIndex: number): string {
  return buildHref(`episode/${seed}/${rollout}`, { ...listParams, at, n: listIndex });
}

export function buildPageHref(listParams: Params, listIndex: number): string {
  return buildHref("episodes", {
    ...listParams,
    page: listIndex < PAGE_SIZE ? undefined : Math.floor(listIndex / PAGE_SIZE) + 1,
  });
}

/** The input follows the route, but a render with an unchanged `value` must not discard typed text. */
function NumberFilter({
  name,
  value = "",
  onChange,
}: {
  name: string;
  value: Params[string];
  onChange: ChangeHandler;
}): VNode {
  const inputRef = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    if (inputRef.current) inputRef.current.value = String(value);
  }, [value]);
  const step = name === "seed" ? 1 : "any";
  return (
    <label>
      {NUMBER_FILTER_LABELS[name]}
      <input ref={inputRef} name={name} type="number" step={step} placeholder="any" onChange={onChange} />
    </label>
  );
}

function Filters({ list, choices }: { list: Params; choices?: EpisodeList["choices"] }): VNode {
  const createChangeHandler =
    (name: string): ChangeHandler =>
    (event) => {
      location.hash = buildHref("episodes", { ...list, [name]: event.currentTarget.value });
    };
  return (
    <div class="filters">
      {Object.keys(NUMBER_FILTER_LABELS).map((name) => (
        <NumberFilter key={name} name={name} value={list[name]} onChange={createChangeHandler(name)} />
      ))}
      {Object.entries(FACET_LABELS).map(([name, label]) => (
        <label key={name}>
          {label}
          <select name={name} value={list[name] ?? ""} onChange={createChangeHandler(name)}>
            <option value="">any</option>
            {[...new Set([...(choices?.[name as Facet] ?? []), list[name]])].map(
              (optionValue) =>
                optionValue && (
                  <option key={optionValue} value={optionValue}>
                    {optionValue}
                  </option>
                ),
            )}
          </select>
        </label>
      ))}
      {FILTER_NAMES.some((name) => list[name]) && (
        <a class="button" href={buildHref("episodes", { run: list.run, sort: list.sort, order: list.order })}>
          Clear
        </a>
      )}
    </div>
  );
}

function SortableHeader({
  list,
  sort,
  isNumber,
  children,
}: {
  list: Params;
  sort: SortKey;
  isNumber?: boolean;
  children: string;
}): VNode {
  const order = (list.sort ?? "seed") !== sort ? undefined : list.order === "down" ? "descending" : "ascending";
  return (
    <th class={isNumber ? "number" : ""} aria-sort={order}>
      <a href={buildHref("episodes", { ...list, sort, order: order === "ascending" ? "down" : undefined })}>
        {children}
      </a>
    </th>
  );
}

function EpisodeRow({ episode, href }: { episode: ListedEpisode; href: string }): VNode {
  const { seed, rollout, reward, steps, policy, template, stop, causes } = episode;
  return (
    <tr>
      <td class="number">
        <a class="cover" href={href}>
          {seed}
        </a>
      </td>
      <td class="number muted">{rollout}</td>
      <td>
        <Reward value={reward} />
      </td>
      <td class="number">{steps}</td>
      <td>{policy}</td>
      <td>{template}</td>
      <td>{formatIdentifier(stop)}</td>
      <td class="causes">
        {sortByCountDescending(causes).map(([cause, count]) => (
          <span key={cause} class="chip bad">
            {formatIdentifier(cause)}
            {count > 1 && ` ×${count}`}
          </span>
        ))}
      </td>
    </tr>
  );
}

export function ListView({ params }: { params: Params }): VNode {
  const listParams = pickListParams(params);
  const offset = (Math.max(1, Math.floor(Number(params.page)) || 1) - 1) * PAGE_SIZE;
  const { value: episodeList, error } = useApiResponse<EpisodeList>("episodes", {
    ...listParams,
    offset,
    limit: PAGE_SIZE,
  });
  const filters = <Filters list={listParams} choices={episodeList?.choices} />;
  if (!episodeList)
    return (
      <>
        {filters}
        <LoadingStatus error={error} />
      </>
    );
  const { episodes, matches, share } = episodeList;
  const renderPageLink = (label: string, listIndex: number): VNode => (
    <a
      class="button"
      href={
        listIndex >= 0 &&
        listIndex < matches &&
        buildPageHref(listParams, listIndex) !== buildPageHref(listParams, offset)
          ? buildPageHref(listParams, listIndex)
          : undefined
      }
    >
      {label}
    </a>
  );
  return (
    <>
      {filters}
      <IndexingProgress share={share}>More episodes are being indexed.</IndexingProgress>
      <div class="card scroll flush">
        <table class="episodes">
          <thead>
            <tr>
              <SortableHeader list={listParams} sort="seed" isNumber>
                seed
              </SortableHeader>
              <th class="number">rollout</th>
              <SortableHeader list={listParams} sort="reward">
                reward
              </SortableHeader>
              <SortableHeader list={listParams} sort="steps" isNumber>
                steps
              </SortableHeader>
              <SortableHeader list={listParams} sort="policy">
                policy
              </SortableHeader>
              <th>template</th>
              <th>stop</th>
              <SortableHeader list={listParams} sort="cause">
                failure causes
              </SortableHeader>
            </tr>
          </thead>
          <tbody>
            {episodes.map((episode, rowIndex) => (
              <EpisodeRow
                key={rowIndex}
                episode={episode}
                href={buildEpisodeHref(episode, listParams, offset + rowIndex)}
              />
            ))}
          </tbody>
        </table>
      </div>
      {episodes.length === 0 && share === 1 && (
        <Notice kind="warning">{matches === 0 ? "No episode matches." : "The list has no such page."}</Notice>
      )}
      <nav class="pager" aria-label="Pages">
        <span class="muted">
          {episodes.length > 0 &&
            `${formatInteger(offset + 1)} to ${formatInteger(offset + episodes.length)} of ${formatInteger(matches)}`}
        </span>
        {renderPageLink("First", 0)}
        {renderPageLink("Previous", offset - PAGE_SIZE)}
        {renderPageLink("Next", offset + PAGE_SIZE)}
        {renderPageLink("Last", matches - 1)}
      </nav>
    </>
  );
}
