#!/usr/bin/env bash
# scripts/build-llama-server.sh SOURCE FOLDER: builds upstream's server and speech tool for the CPU, unless FOLDER has them.
# Tests and benchmarks run them beside Segue. With an engine's folder in LD_LIBRARY_PATH they use those very libraries.
set -euo pipefail
source=$1 folder=$2
[[ ! -x $folder/llama-tts ]] || exit 0

mkdir -p "$(dirname "$folder")"
work=$(mktemp -d "$folder.XXXXXX")
trap 'rm -rf "$work"' EXIT
echo "Building llama-server, which takes about 25 minutes of one core." >&2
{
  cmake -S "$source" -B "$work" -DCMAKE_BUILD_TYPE=Release -DBUILD_SHARED_LIBS=ON -DCMAKE_BUILD_RPATH_USE_ORIGIN=ON \
    -DCMAKE_CXX_FLAGS=-U__AMX_INT8__ -DLLAMA_BUILD_IS_DEV=OFF -DMTMD_VIDEO=OFF \
    -DLLAMA_BUILD_{TESTS,EXAMPLES,APP}=OFF -DLLAMA_{OPENSSL,USE_PREBUILT_UI}=OFF &&
    cmake --build "$work" --target llama-server llama-tts --parallel "$(getconf _NPROCESSORS_ONLN)"
} >"$work/log" 2>&1 || { tail -n 30 "$work/log" >&2 && exit 1; }
rm -rf "$folder" && mv "$work/bin" "$folder"
