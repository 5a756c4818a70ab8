#!/usr/bin/env bash
# ./check cluster: builds the images, starts a cluster of one node, runs test_cluster.py on it, and removes it all. Its
# arguments go to pytest. The logs of the cluster's programs are kept in target/cluster.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

[[ $(uname) == Linux && $EUID == 0 ]] || { echo "./check cluster needs root on Linux, to make namespaces." >&2 && exit 2; }
# shellcheck source=scripts/fetch-tools.sh
source scripts/fetch-tools.sh
fetch cluster scripts/cluster/conda-tools.txt with_conda
PATH=$PATH:$PWD/.tools/cluster/bin
for program in buildah catatonit conntrack containerd debootstrap ip iptables openssl runc slirp4netns kubelet pytest; do
  command -v $program >/dev/null || {
    echo "$program is not on the PATH. Beside micromamba and Python, this needs Debian's packages:" >&2
    echo "  buildah catatonit conntrack containerd debootstrap iproute2 iptables openssl runc slirp4netns" >&2
    exit 2
  }
done

work=$(mktemp -d "${TMPDIR:-/var/tmp}/segue-cluster.XXXXXX")
remove() {
  mkdir -p target/cluster
  cp "$work"/*.log "$work"/log/*.log target/cluster 2>/dev/null || true
  rm -rf --one-file-system "$work"
}
trap remove EXIT

echo "== images (the log is $work/images.log)"
unshare --mount --pid --kill-child --mount-proc scripts/cluster/images.sh "$work" >"$work/images.log" 2>&1 ||
  { tail -n 30 "$work/images.log" >&2 && exit 1; }
echo "== cluster"
scripts/cluster/confine.sh "$work" scripts/cluster/node.sh "$work/images" \
  pytest --verbose --exitfirst --capture=no -p no:cacheprovider e2e/python/test_cluster.py "$@"
echo "The cluster's checks have passed, in $((SECONDS / 60)) min $((SECONDS % 60)) s."
