#!/usr/bin/env bash
# Runs test_NAME.py for each NAME given, or for all, in a virtual environment that holds the packages of NAME.txt.
# Frameworks clash with each other, so each has its own. `make test-integrations` calls this, and sets UV and PYTHON.
set -uo pipefail
cd "$(dirname "$0")/../.." || exit
here=tests/integrations

export DO_NOT_TRACK=1 HF_HUB_DISABLE_TELEMETRY=1 HF_HUB_OFFLINE=1 OPENAI_AGENTS_DISABLE_TRACING=1
export LANGSMITH_TRACING=false LANGCHAIN_TRACING_V2=false WANDB_MODE=disabled

newer_python() {
  for candidate in "$PYTHON" python3.13 python3.12 "${PYENV_ROOT:-$HOME/.pyenv}"/versions/3.1{3,2}.*/bin/python; do
    "$candidate" -c 'import sys; assert sys.version_info >= (3, 12); print(sys.executable)' 2>/dev/null && return
  done
  echo 3.13  # uv finds or fetches it
}

install() {
  local venv=$1 list=$2 wanted
  wanted=$(cat pyproject.toml "$list") || return
  [[ -f $venv/wanted && $(<"$venv/wanted") == "$wanted" ]] && return
  [[ -x $venv/bin/python ]] || "$UV" venv --quiet --clear --python "$(newer_python)" "$venv" || return
  if [[ $list == */plugin.txt ]]; then  # wheels, which are built each time
    "$UV" pip install --quiet --exact --python "$venv" --reinstall-package soundstage \
      --reinstall-package soundstage-helpdesk pytest hypothesis --requirements "$list"
    return
  fi
  # An extra of ours is installed editable, like the project itself.
  sed 's/^\.\[/--editable .[/' "$list" |
    "$UV" pip install --quiet --exact --python "$venv" --editable . pytest hypothesis --requirements - || return
  echo "$wanted" >"$venv/wanted"
}

install_coding_agents() {
  local venv=$1 list=$here/coding_agents.npm.txt
  cmp -s "$list" "$venv/wanted-npm" && return
  xargs npm install --global --prefix "$venv" --silent --ignore-scripts --no-audit --no-fund <"$list" || return
  node "$venv/lib/node_modules/@anthropic-ai/claude-code/install.cjs" || return  # it puts the binary in place
  cp "$list" "$venv/wanted-npm"
}

check() {
  local venv=$PWD/.venv-integrations/$1 offline=()
  install "$venv" "$here/$1.txt" || return
  if [[ $1 == typescript || $1 == plugin ]] && command -v npm >/dev/null; then
    (cd sdk/typescript && npm install --silent --no-package-lock --ignore-scripts --no-audit --no-fund) || return
  fi
  if [[ $1 == coding_agents ]] && command -v npm >/dev/null; then
    install_coding_agents "$venv" || return
  fi
  # Where namespaces allow it, there is only loopback, so no framework can reach a real host.
  if unshare --map-root-user --net true 2>/dev/null; then
    offline=(unshare --map-root-user --net "$venv/bin/python" tests/support/offline.py)
  fi
  PATH=$venv/bin:$PATH ${offline[@]+"${offline[@]}"} "$venv/bin/python" -m pytest -q "$here/test_$1.py"
}

names=("$@")
if (($# == 0)); then
  for file in "$here"/test_*.py; do
    name=${file#"$here"/test_}
    names+=("${name%.py}")
  done
fi

failed=
for name in "${names[@]}"; do
  echo "== $name"
  check "$name" || failed+=" $name"
done
[[ -z $failed ]] || { echo "Failed:$failed" >&2; exit 1; }
