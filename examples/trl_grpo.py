"""Trains a model with TRL's GRPO on pdf-form-fill, as served by `rollmill serve`.

    pip install trl==1.21.0 openenv==0.10.0
    rollmill tasks pdf-form-fill --for trl --tiers 0 -n 10000 --out tasks.jsonl
    rollmill serve pdf-form-fill &
    python examples/trl_grpo.py http://127.0.0.1:8000 tasks.jsonl Qwen/Qwen2.5-1.5B-Instruct --output_dir out/model

Further flags are GRPOConfig's. If the server has a ROLLMILL_TOKEN, set the same one here.
"""

import json
import os
import sys
from collections.abc import Callable
from typing import Any

import requests
from datasets import load_dataset
from openenv.core import GenericEnvClient
from transformers import HfArgumentParser
from trl import GRPOConfig, GRPOTrainer

TOKEN = os.environ.get("ROLLMILL_TOKEN", "").strip()
HEADERS = {"Authorization": f"Bearer {TOKEN}"} if TOKEN else {}


class Episode:
    """One of TRL's rollouts at a time. TRL treats every other public method as a tool."""

    def __init__(self, url: str) -> None:
        self.url = url
        self.client = GenericEnvClient(url, headers=HEADERS).sync()

    def reset(self, prompt: list[dict[str, str]], split: str, index: int, env_args: str, **_: Any) -> None:
        """Receives a row of the task file. All rollouts of a group receive the same row, and so the same form."""
        self.reward: float | None = None
        self.failure: Exception | None = None
        start = self.client.reset(split=split, index=index, env_args=json.loads(env_args))
        if start.observation["messages"] != prompt:
            raise ValueError("the server has another prompt for this task; write the tasks again with rollmill tasks")

    def get_reward(self) -> float:
        if self.failure is not None:
            raise RuntimeError("the server failed during this episode, so it has no reward") from self.failure
        if self.reward is None:
            # The model stopped without `done`, or ran out of tokens. What it wrote still counts.
            session = {"session_id": self.client.state()["episode_id"]}
            response = requests.post(f"{self.url}/end", json=session, headers=HEADERS, timeout=60)
            response.raise_for_status()
            self.reward = response.json()["reward"]
        return self.reward


def create_tool_method(name: str) -> Callable[..., str]:
    # Arguments are sent as JSON text, so that the server also validates invalid ones, such as NaN.
    def call_tool(self: Episode, /, **arguments: Any) -> str:
        try:
            step = self.client.step({"type": "call_tool", "tool_name": name, "arguments": json.dumps(arguments)})
        except Exception as error:
            # TRL shows a tool's exception to the model and continues, so `get_reward` raises it again.
            self.failure = self.failure or error
            raise
        if step.reward is not None:
            self.reward = step.reward
        return step.observation["result"]

    call_tool.__name__ = name
    return call_tool


def fetch_tools(url: str, variants: set[str]) -> list[dict[str, Any]]:
    """TRL has one list for all its tasks, so in a mix of tiers it gets the longest."""
    tool_lists = []
    with GenericEnvClient(url, headers=HEADERS).sync() as client:
        for env_args in variants:
            client.reset(env_args=json.loads(env_args))
            tool_lists.append(client.step({"type": "list_tools"}).observation["tools"])
    return max(tool_lists, key=len)


def make_trainer(url: str, tasks: str, model: str, config: GRPOConfig) -> GRPOTrainer:
    rows = load_dataset("json", data_files=tasks, split="train")
    tools = fetch_tools(url, set(rows["env_args"]))
    form_fill = type("FormFill", (Episode,), {tool["name"]: create_tool_method(tool["name"]) for tool in tools})
    trainer = GRPOTrainer(model, args=config, train_dataset=rows, environment_factory=lambda: form_fill(url))
    # TRL would describe the tools from type hints, which cannot state bounds or defaults. It has no public way to
    # give it the server's own definitions, which are the ones that `eval` and the SFT formats show.
    for tool in tools:
        tool["parameters"] = tool.pop("input_schema")
    trainer._env_tools[None] = [{"type": "function", "function": tool} for tool in tools]
    return trainer


if __name__ == "__main__":
    url, tasks, model, *flags = sys.argv[1:]
    parser = HfArgumentParser(GRPOConfig)
    # The tools' replies count as completion, and TRL would otherwise keep asking a model that calls tools after `done`.
    parser.set_defaults(max_completion_length=8192, max_tool_calling_iterations=50)
    (config,) = parser.parse_args_into_dataclasses(flags)
    trainer = make_trainer(url.rstrip("/"), tasks, model, config)
    trainer.train()
    trainer.save_model()
