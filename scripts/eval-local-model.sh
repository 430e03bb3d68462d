#!/usr/bin/env bash
# Evaluates a small model on both environments, through llama.cpp on this machine's CPU. It is an end-to-end
# test, so expect a low score. Needs micromamba and a built rollmill. Arguments are passed to `rollmill eval`.
#   GGUF      a model file of your own, served with its own chat template
#   MODEL     otherwise, the SmolLM2 model to download and convert
#   EXAMPLES  for each environment
#   CONTEXT   the maximum number of tokens in an episode: 2048, or 8192 with GGUF
#   TOOLS     where llama.cpp and the converted model are kept
#   OUT       where the runs and the server's log go
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

: "${MODEL:=HuggingFaceTB/SmolLM2-360M-Instruct}" "${EXAMPLES:=8}"
: "${TOOLS:=$root/.venv/local-model}" "${OUT:=$root/out/local-model/$(date +%Y%m%d-%H%M%S)}"
llama_build=9222
llama=$TOOLS/llama-$llama_build
rollmill=$root/dist/bundle/cli.js
assets=$root/scripts/local-model

fail() {
  echo "error: $1" >&2
  exit 1
}

conda_install() { # conda_install PREFIX PACKAGE...
  command -v micromamba >/dev/null || fail "this needs micromamba: https://mamba.readthedocs.io"
  micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$@"
}

[ -f "$rollmill" ] || fail "build rollmill first: npm install"
[ -z "${GGUF:-}" ] || [ -f "$GGUF" ] || fail "GGUF names no file: $GGUF"
mkdir -p "$TOOLS" "$OUT"
[ -x "$llama/bin/llama-server" ] || conda_install "$llama" "llama.cpp=$llama_build=cpu*"

template=()
if [ -z "${GGUF:-}" ]; then
  : "${CONTEXT:=2048}" # A model this small repeats a call until its context is full.
  GGUF=$TOOLS/${MODEL##*/}-Q8_0.gguf
  template=(--chat-template-file "$assets/tools.jinja")
  if [ ! -f "$GGUF" ]; then
    [ -x "$TOOLS/python/bin/pip" ] || conda_install "$TOOLS/python" python=3.12 pip
    "$TOOLS/python/bin/pip" install --quiet --root-user-action ignore --requirement "$assets/requirements.txt"
    "$TOOLS/python/bin/python" "$assets/to_gguf.py" "$MODEL" "$GGUF"
  fi
fi

: "${CONTEXT:=8192}"
slots=4
port=$(node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { console.log(`${s.address().port}`); s.close(); })')
url=http://127.0.0.1:$port
"$llama/bin/llama-server" --model "$GGUF" --host 127.0.0.1 --port "$port" --jinja ${template[@]+"${template[@]}"} \
  --parallel $slots --ctx-size $((slots * CONTEXT)) >"$OUT/server.log" 2>&1 &
server=$!
trap 'kill $server 2>/dev/null && wait $server || true' EXIT

until node -e 'fetch(process.argv[1]).then(({ ok }) => process.exit(ok ? 0 : 1), () => process.exit(1))' "$url/health"; do
  kill -0 $server 2>/dev/null || fail "llama-server stopped; see $OUT/server.log"
  sleep 1
done

status=0
evaluate() { # evaluate ENV ENV_ARGS FLAG...
  node "$rollmill" eval "$1" -a "$2" -m "$(basename "$GGUF" .gguf)" -b "$url/v1" -n "$EXAMPLES" -c $slots -t 256 -T 0 \
    --out "$OUT/$1" "${@:3}" || status=$?
  echo
}
evaluate pdf-form-fill '{"curriculum_tier":0}' "$@"
evaluate pydantic-adherence '{"dataset_name":"generated","difficulty":"easy"}' "$@"
exit $status
