# shellcheck shell=bash
# Sourced by ./check from the project's root. Fetches the linters and the clients that the tests drive into .tools/,
# again whenever their lists change, and puts them on the PATH. What cannot be had is left out, and its suites skip.

# fetch FOLDER LIST COMMAND...: runs the command unless the folder was made from this very list.
fetch() {
  local folder=.tools/$1 list=$2
  shift 2
  cmp -s "$list" "$folder/.list" && return
  echo "Fetching the tools in $list"
  rm -rf "$folder"
  mkdir -p .tools
  if "$@" "$PWD/$folder" "$list"; then
    cp "$list" "$folder/.list"
  else
    echo "Could not fetch the tools in $list." >&2
  fi
}

with_pip() {
  python3 -m venv "$1" && "$1/bin/pip" install --quiet --disable-pip-version-check --requirement "$2"
}

with_conda() {
  local conda
  if ! conda=$(command -v micromamba || command -v mamba || command -v conda); then
    echo "These come from conda-forge: install micromamba, mamba or conda." >&2
    return 1
  fi
  "$conda" create --quiet --yes --prefix "$1" --override-channels --channel conda-forge --file "$2" >/dev/null
}

with_npm() {
  mkdir -p "$1" && cp "$2" "$1/package.json" && npm install --silent --no-package-lock --prefix "$1"
}

# One package's files, without what it depends on.
with_npm_archive() {
  mkdir -p "$1" && tar -xzf "$1/$(npm pack --silent --pack-destination "$1" "$(cat "$2")")" -C "$1" && rm "$1"/*.tgz
}

fetch python e2e/python/requirements.txt with_pip
# These need an older protobuf than the gRPC tools do.
fetch frameworks e2e/python/frameworks.txt with_pip
fetch conda scripts/conda-tools.txt with_conda
fetch node scripts/node-tools.json with_npm
fetch kokoro scripts/kokoro-voices.txt with_npm_archive
[[ ! -f .tools/kokoro/.list ]] || export SEGUE_TEST_KOKORO_VOICES=$PWD/.tools/kokoro/package/voices
export NODE_PATH=$PWD/.tools/node/node_modules
export PATH=$PWD/.tools/python/bin:$PWD/.tools/node/node_modules/.bin:$PATH:$PWD/.tools/conda/bin
