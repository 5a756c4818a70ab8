#!/usr/bin/env bash
# scripts/make-keys.sh FILE...: writes a random key to each file that does not hold one yet. Compose runs it first.
set -euo pipefail
umask 077
for file in "$@"; do
  [[ -s $file ]] || od -An -N32 -tx1 /dev/urandom | tr -d ' \n' >"$file"
done
