#!/usr/bin/env bash
# scripts/fuzz.sh MINUTES: fuzzes each *FuzzTest with Jazzer, for an equal share of that time. An input that fails is saved
# under the module's src/test/resources, where every later run of the tests replays it.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
[[ ${1:-} =~ ^[1-9][0-9]*$ ]] || { echo "Give the minutes as a whole number." >&2 && exit 2; }

mapfile -t targets < <(find . -name .tools -prune -o -path '*/src/test/java/*FuzzTest.java' -print | sort)
seconds=$(($1 * 60 / ${#targets[@]}))
failed=0
mkdir -p target
for target in "${targets[@]}"; do
  name=$(basename "$target" .java) module=${target%%/src/*}
  log=target/$name.log
  # Jazzer fuzzes one target in a JVM.
  if JAZZER_FUZZ=1 JAZZER_MAX_DURATION=${seconds}s ./mvnw --batch-mode test --projects "$module" --also-make "-Dtest=$name" >"$log" 2>&1 &&
    runs=$(grep -m1 -o 'Done [0-9]* runs in [0-9]* second' "$log"); then
    echo "$name: ${runs#Done }s"
  else
    echo "FAILED $name. See $log."
    failed=1
  fi
done
exit "$failed"
