#!/usr/bin/env bash
# Writes FOLDER/segue-VERSION.tar.gz (by default in target/) and prints its path. Unpacked, it needs only Java 25.
set -euo pipefail
out=$(realpath "${1:-$(dirname "${BASH_SOURCE[0]}")/../target}")
cd "$(dirname "${BASH_SOURCE[0]}")/.."

name=$(./segue --version | tr ' ' -)
install=${SEGUE_INSTALL:-target/install}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir -p "$work/$name/scripts" "$out"
cp -R segue LICENSE README.md CHANGELOG.md deploy.schema.json docs examples "$install/lib" "$work/$name"
cp scripts/find-jdk.sh "$work/$name/scripts"
# Jars are compressed already.
tar -C "$work" -cf - "$name" | gzip --fast >"$out/$name.tar.gz"
echo "$out/$name.tar.gz"
