#!/usr/bin/env bash
# Brings target/install up to date with the sources, without tests. Callers take turns. Progress goes to standard
# error, and nothing is printed when there is nothing to build.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

programs=cli,gateway-service,stage-text,stage-vision,stage-speech/transcriber,stage-speech/talker
stamp=target/install/.built

# Folders are compared too, since deleting a source changes only its folder.
is_stale() {
  [[ ! -f $stamp ]] ||
    [[ -n $(find pom.xml {.,libs,stage-speech}/*/pom.xml {.,libs,stage-speech}/*/src/main -newer "$stamp" -print -quit) ]]
}

# The lock belongs to the open file, so it is freed however this script ends. With -n it fails instead of waiting.
lock() {
  if command -v flock >/dev/null; then
    flock "$@" 9
  else
    perl -e 'open(my $lock, ">&=", 9) or die $!; exit !flock($lock, @ARGV ? 6 : 2)' -- "$@"
  fi
}

# Turns Maven's output into a line for each module and each hundred downloads. On a terminal there is one line, which is
# rewritten at every download too.
show_progress() {
  local module='^\[INFO\] Building ([^ ]+) .*(\[[0-9]+/[0-9]+\])$'
  local line step='Starting' downloads=0 fetched=''
  while IFS= read -r line; do
    if [[ $line =~ $module ]]; then
      step="${BASH_REMATCH[2]} ${BASH_REMATCH[1]}"
    elif [[ $line == '[INFO] Downloaded from '* ]]; then
      downloads=$((downloads + 1))
      fetched=", downloads: $downloads"
      [[ -t 2 ]] || ((downloads % 100 == 0)) || continue
    else
      continue
    fi
    if [[ -t 2 ]]; then printf '\r\033[K%s' "  $step$fetched, $SECONDS s"; else echo "  $step$fetched, $SECONDS s"; fi
  done >&2
  [[ ! -t 2 ]] || printf '\r\033[K' >&2
}

is_stale || exit 0
mkdir -p target/install
exec 9>target/build.lock
lock -n || { echo "Waiting for another build of Segue to finish." >&2 && lock; }
is_stale || exit 0

echo "Building Segue. The first build downloads its libraries and takes a few minutes." >&2
# The stamp is dated before the build, so a file that is saved meanwhile counts as stale next time.
rm -f "$stamp"
touch "$stamp.next"
if ! ./mvnw --batch-mode --threads 1C -Dmaven.test.skip=true --projects "$programs" --also-make package \
  </dev/null 2>&1 | tee target/build.log | show_progress; then
  # Modules are built side by side, so the errors need not be the log's last lines.
  { grep -v '^\[INFO\]' target/build.log || true; } | tail -n 40 >&2
  echo "segue: the build failed. Its whole log is $PWD/target/build.log." >&2
  exit 1
fi
mv "$stamp.next" "$stamp"
echo "Built Segue in $SECONDS s." >&2
