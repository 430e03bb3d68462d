#!/usr/bin/env bash
# Takes real GRPO steps with examples/trl_grpo.py against `rollmill serve`, on a CPU, and checks the results.
# A random model earns only zeros, which give no gradient. So a tiny one first memorises the solver's episodes of the same
# two forms, and its errors make the rewards differ. This tests the recipe, not learning to fill forms.
# Usage: scripts/train-grpo.sh [NEW_DIRECTORY], after npm run build. PYTHON names an interpreter that has the packages.
set -euo pipefail
out=${1:-$(mktemp -d)}
mkdir -p "$out"
out=$(cd "$out" && pwd)
cd "$(dirname "$0")/.."
[ -z "$(ls -A "$out")" ] || { echo "$out is not empty" >&2 && exit 2; }
[ -n "${PYTHON:-}" ] || bash scripts/setup-interop.sh training
python=${PYTHON:-.venv/training/bin/python}
rollmill=(node dist/bundle/cli.js)
export TRL_EXPERIMENTAL_SILENCE=1 HF_DATASETS_CACHE="$out/cache"

"${rollmill[@]}" tasks pdf-form-fill --for trl --tiers 0 -n 2 --out "$out/tasks.jsonl"
"${rollmill[@]}" run pdf-form-fill --format trl --tiers 0 -n 2 --out "$out/solved" >/dev/null

"$python" - "$out" <<'PYTHON'
import sys
from importlib.resources import files

from datasets import load_dataset
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, set_seed
from trl import SFTConfig, SFTTrainer

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
out = sys.argv[1]
set_seed(0)
rows = load_dataset(f"{out}/solved", split="train")

# SmolLM2's own template drops tools, and its 49,152 tokens would be nearly all of a tiny model's work.
tokenizer = AutoTokenizer.from_pretrained(MODEL)
template = files("trl").joinpath("chat_templates/qwen2_5.jinja").read_text()
texts = [
    tokenizer.apply_chat_template(row["messages"], tools=row["tools"], chat_template=template, tokenize=False)
    for row in rows
]
tokenizer = tokenizer.train_new_from_iterator(texts, vocab_size=1024, show_progress=False)
tokenizer.chat_template = template

shape = dict(num_hidden_layers=2, hidden_size=64, intermediate_size=128, head_dim=32)
heads = dict(num_attention_heads=2, num_key_value_heads=2)
tokens = {name: getattr(tokenizer, name) for name in ("bos_token_id", "eos_token_id", "pad_token_id")}
config = AutoConfig.from_pretrained(MODEL, dtype="float32", vocab_size=len(tokenizer), **shape, **heads, **tokens)
trainer = SFTTrainer(
    AutoModelForCausalLM.from_config(config),
    SFTConfig(
        f"{out}/warm",
        max_steps=300,
        learning_rate=5e-3,
        per_device_train_batch_size=1,
        assistant_only_loss=True,
        max_length=None,
        use_cpu=True,
        bf16=False,
        gradient_checkpointing=False,
        logging_steps=50,
        disable_tqdm=True,
        save_strategy="no",
    ),
    train_dataset=rows,
    processing_class=tokenizer,
)
trainer.train()
trainer.save_model()
PYTHON

ROLLMILL_TOKEN=$(node -p 'crypto.randomUUID()')
export ROLLMILL_TOKEN
"${rollmill[@]}" serve pdf-form-fill --port 0 --workers 2 --json --out "$out/recorded" >"$out/server.json" &
server=$!
trap 'kill $server 2>/dev/null' EXIT
until [ -s "$out/server.json" ]; do kill -0 $server && sleep 0.1 || exit 1; done
url=$(node -p 'JSON.parse(process.argv[1]).url' "$(head -1 "$out/server.json")")

steps=2
"$python" examples/trl_grpo.py "$url" "$out/tasks.jsonl" "$out/warm" --output_dir "$out/trained" \
  --max_steps $steps --save_steps $steps --logging_steps 1 --disable_tqdm true --learning_rate 1e-4 \
  --num_generations 8 --per_device_train_batch_size 8 --max_completion_length 2048 --max_tool_calling_iterations 8 \
  --use_cpu --bf16 false --gradient_checkpointing false
kill $server
wait $server
trap - EXIT

"$python" - "$out" $steps <<'PYTHON'
import json
import sys
from collections import Counter
from math import isclose
from pathlib import Path
from statistics import mean

from safetensors.numpy import load_file

out, steps = Path(sys.argv[1]), int(sys.argv[2])
state = json.loads((out / f"trained/checkpoint-{steps}/trainer_state.json").read_text())
logs = [log for log in state["log_history"] if "reward" in log]
recorded = [json.loads(line) for shard in out.glob("recorded/data/*.jsonl") for line in shard.read_text().splitlines()]
recorded.sort(key=lambda episode: episode["rollout"])
assert len(logs) == steps and len(recorded) == 8 * steps, "the server must have scored each rollout once"

for step, log in enumerate(logs):
    group = recorded[8 * step : 8 * (step + 1)]
    rewards = [episode["reward"] for episode in group]
    stop_conditions = dict(Counter(episode["stop_condition"] for episode in group))
    print(f"step {step + 1}: the server recorded {rewards}, {stop_conditions}")
    print(f"  TRL's mean reward was {log['reward']:.4f}, and its gradient's norm {log['grad_norm']:.4f}")
    assert len({episode["seed"] for episode in group}) == 1, "a group must share one task"
    assert isclose(log["reward"], mean(rewards), abs_tol=1e-6), "TRL's rewards must be the server's"
assert any(log["reward_std"] > 0 and log["grad_norm"] > 0 for log in logs), "no group's rewards differed"

before, after = (load_file(out / name / "model.safetensors") for name in ("warm", "trained"))
changed = sum(int((before[name] != after[name]).sum()) for name in before)
print(f"{changed:,} of {sum(weights.size for weights in before.values()):,} weights changed; it is all in {out}")
assert changed > 0
PYTHON
