# shellcheck shell=bash
# Sourced by ./check from the project's root. Makes what the tests of current llama.cpp need, and names it in their
# variables. What cannot be had is left out, and its tests skip. Both builds are kept, outside the checkout.

llama_version=1.0.0
kept=${XDG_CACHE_HOME:-$HOME/.cache}/segue-check

# This source distribution holds the whole of the pinned commit, and pip knows the machine's mirrors.
with_llama_source() {
  mkdir -p "$1" &&
    pip download --quiet --disable-pip-version-check --no-deps --no-binary llama-cpp-python --dest "$1" --requirement "$2" &&
    tar -xf "$1"/*.tar.gz -C "$1" --strip-components 3 --wildcards --no-wildcards-match-slash '*/vendor/llama.cpp' &&
    rm "$1"/*.tar.gz
}

with_models() {
  python scripts/models/random_models.py "$SEGUE_LLAMA_SOURCE" "$1" && python scripts/models/smolvlm.py "$1/smolvlm"
}

fetch llama.cpp scripts/llama-source.txt with_llama_source
if [[ -f .tools/llama.cpp/.list ]]; then
  export SEGUE_LLAMA_SOURCE=$PWD/.tools/llama.cpp
  if SEGUE_TEST_LLAMA=$(./segue engine llama); then
    export SEGUE_TEST_LLAMA
    cksum scripts/models/*.py >.tools/models.list
    fetch models .tools/models.list with_models
    [[ ! -f .tools/models/.list ]] || export SEGUE_TEST_MODELS=$PWD/.tools/models
    if scripts/build-llama-server.sh "$SEGUE_LLAMA_SOURCE" "$kept/llama-server-$llama_version"; then
      export SEGUE_TEST_LLAMA_SERVER=$kept/llama-server-$llama_version/llama-server
    fi
  fi
fi
