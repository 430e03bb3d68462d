#!/usr/bin/env python3
"""The turn-cost baseline: verifiers evaluates a tool environment the size of pdf-form-fill, and saves the results.

Generous on purpose: tools that do nothing, one process, no progress bar, and the event loop and garbage collector
settings that verifiers gives its own workers. TASK.json holds the tools, prompt and page of a real episode.
Usage: verifiers_eval.py URL TASK.json EPISODES CONCURRENCY; prints one JSON line, which excludes start-up time.
"""
import gc
import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import uvloop
import verifiers as vf
from datasets import Dataset
from verifiers.types import Tool

URL, TASK = sys.argv[1], json.loads(Path(sys.argv[2]).read_bytes())
EPISODES, CONCURRENCY = map(int, sys.argv[3:5])
SUBMITTED = '{"submitted":true}'


async def inspect_page() -> str:
    return TASK["page"]


async def write_text(region_id: str, text: str, font_size: int, align: str = "left") -> str:
    return f'{{"region_id":"{region_id}","overflow":false}}'


async def clear_region(region_id: str) -> str:
    return f'{{"region_id":"{region_id}"}}'


async def inspect_regions(region_ids: list[str] | None = None) -> str:
    return '{"regions":[]}'


async def done() -> str:
    return SUBMITTED


async def score_submission(completion: vf.Messages) -> float:
    return float(completion[-1].content == SUBMITTED)


class FormEnv(vf.ToolEnv):
    async def env_response(self, messages: vf.Messages, state: vf.State, **kwargs: Any) -> vf.Messages:
        replies = await super().env_response(messages, state, **kwargs)
        if replies[-1].content == SUBMITTED:
            state["final_env_response"] = replies
        return replies


async def measure_turns(env: FormEnv, episodes: int) -> dict[str, float]:
    # An unset variable, because by default verifiers would send the user's Prime key.
    client = vf.ClientConfig(api_base_url=URL, api_key_var="ROLLMILL_BENCH_NO_KEY")
    with tempfile.TemporaryDirectory() as results_directory:
        start = time.process_time()
        results = await env.evaluate(client, "instant", num_examples=episodes, max_concurrent=CONCURRENCY,
                                     save_results=True, results_path=Path(results_directory), independent_scoring=True,
                                     on_start=lambda *_: None, on_progress=lambda *_: None)
        seconds = time.process_time() - start
    outputs = results["outputs"]
    if any(output["reward"] != 1 for output in outputs):
        sys.exit("an episode did not reach done")
    return {"turns": round(sum(output["metrics"]["num_turns"] for output in outputs)), "cpu_seconds": seconds}


async def main() -> None:
    env = FormEnv(tools=[inspect_page, write_text, clear_region, inspect_regions, done], max_turns=50,
                  eval_dataset=Dataset.from_list([{"prompt": TASK["prompt"]}] * EPISODES),
                  rubric=vf.Rubric(funcs=[score_submission]))
    env.tool_defs = [Tool(**tool["function"]) for tool in TASK["tools"]]  # The same schemas on the wire.
    await measure_turns(env, 1)  # Lazy imports are start-up too.
    gc.collect()
    gc.freeze()
    gc.set_threshold(150_000, 10, 10)
    print(json.dumps(await measure_turns(env, EPISODES)))


uvloop.run(main())
