#!/usr/bin/env bash
# Installs what the interop tests and the benchmarks compare against. It is idempotent.
set -euo pipefail
cd "$(dirname "$0")/.."

ensure_command() { # ensure_command COMMAND DEBIAN_PACKAGE HOMEBREW_FORMULA
  command -v "$1" >/dev/null && return
  if command -v apt-get >/dev/null; then
    local sudo=""
    [ "$(id -u)" = 0 ] || sudo=sudo
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$2" >/dev/null
  else
    brew install "$3"
  fi
}

ensure_command pdftotext poppler-utils poppler
ensure_command qpdf qpdf qpdf
[ $# -gt 0 ] || ensure_command redis-server redis-server redis
[ $# -gt 0 ] || [ -n "${CHROMIUM:-}" ] || ensure_command chromium chromium chromium

uv=.venv/uv/bin/uv
if [ ! -x $uv ]; then
  python3 -m venv .venv/uv
  .venv/uv/bin/pip install --quiet uv==0.14.1
fi

# One environment for each list in scripts/python, because their pins conflict. Arguments select a subset.
# NAME.txt pins all that NAME.in needs, so that no new release breaks the tests. Its header has the command that regenerates it.
for name in ${@:-$(basename -s .txt scripts/python/*.txt)}; do
  cmp -s "scripts/python/$name.txt" ".venv/$name/requirements.txt" && continue
  # A list may name its Python on its first line. uv finds that version, among pyenv's too, or else downloads it.
  version=$(sed -n '1s/^# python //p' "scripts/python/$name.in")
  PATH="$PATH$(printf ':%s' ~/.pyenv/versions/*/bin)" $uv venv --quiet --clear --python "${version:-python3}" ".venv/$name"
  $uv pip install --quiet --python ".venv/$name/bin/python" --requirement "scripts/python/$name.txt"
  cp "scripts/python/$name.txt" ".venv/$name/requirements.txt"
done
