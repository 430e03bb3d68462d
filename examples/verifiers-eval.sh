#!/usr/bin/env bash
# Evaluates a model with verifiers 0.5, through either of its tasksets that can play a served environment.
#
#   pip install 'verifiers[openenv]==0.5.2' renderers==0.4.1 uv
#   rollmill serve pdf-form-fill &
#   bash examples/verifiers-eval.sh nemo-gym pdf-form-fill http://127.0.0.1:8001/v1 MODEL -n 10
#
# Further arguments go to vf-run. The model's key, if it needs one, is read from OPENAI_API_KEY.
set -euo pipefail

usage="usage: verifiers-eval.sh openenv|nemo-gym ENV MODEL_URL MODEL [FLAG...]"
taskset=${1:?$usage} env=${2:?$usage} model_url=${3:?$usage} model=${4:?$usage}
shift 4
server=${SERVER_URL:-http://127.0.0.1:8000}
out=${OUT:-out/verifiers}
examples=(--split eval -a "${ENV_ARGS:-"{}"}")

case $taskset in
  openenv) # The model writes each action as JSON text.
    rollmill tasks "$env" --for verifiers "${examples[@]}" --out "$out/tasks.json"
    config=(@ "$out/tasks.json" --env.taskset.base-url "$server")
    ;;
  nemo-gym) # The model makes native tool calls.
    rollmill tasks "$env" --for nemo-gym "${examples[@]}" --out "$out/tasks.jsonl"
    # vf-run takes this taskset's id only from a file. The null harness is a plain chat, with no shell.
    cat >"$out/nemo-gym.toml" <<'TOML'
[env]
taskset.id = "nemo-gym"
agent.harness.id = "null"
agent.runtime.type = "subprocess"
TOML
    config=(@ "$out/nemo-gym.toml" --env.taskset.dataset "$out/tasks.jsonl" --env.taskset.task.resources-url "$server")
    ;;
  *) echo "$usage" >&2 && exit 2 ;;
esac

exec vf-run "${config[@]}" --output-dir "$out" \
  --model "$model" --client.base-url "$model_url" --client.api-key-var OPENAI_API_KEY "$@"
