#!/usr/bin/env bash
# images.sh FOLDER: in a mount namespace of its own, builds the Dockerfile's five CPU targets and a pause image, as archives
# in FOLDER/images. No registry is asked: their base is a minimal Debian with this machine's JDK and certificate authorities.
set -euo pipefail
work=$1
(($$ == 1)) || { echo "Run this under unshare, as check.sh does." >&2 && exit 2; }
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
# shellcheck source=scripts/find-jdk.sh
source scripts/find-jdk.sh

version=$(sed -n 's/^appVersion: //p' helm/segue/Chart.yaml)
export TMPDIR=$work/build/tmp BUILDAH_ISOLATION=chroot
mkdir -p "$TMPDIR" "$work/images" "$work/build/lib"
# buildah keeps a cache there, wherever its store is.
mount --bind "$work/build/lib" /var/lib

engine() {
  buildah --root "$work/build/store" --runroot "$work/build/run" --storage-driver overlay "$@"
}

# Maven opens more files at once than buildah allows by default.
build() {
  engine build --layers --pull=false --ulimit "nofile=$(ulimit -Hn)" --cni-config-dir "$work/build/cni" "$@"
}

# save NAME:TAG
save() {
  local archive=$work/images/${1%:*}.tar
  rm -f "$archive"
  engine push --quiet "localhost/segue/$1" "docker-archive:$archive:segue/$1"
}

parts=$work/build/parts
if [[ ! -d $parts ]]; then
  debootstrap --variant=minbase --include=ca-certificates bookworm "$parts/debian"
  cp --recursive --dereference "$JAVA_HOME" "$parts/jdk"
  cp --recursive --dereference "$(./mvnw --batch-mode --version | sed -n 's/^Maven home: //p')" "$parts/maven"
  cp --dereference /etc/ssl/certs/ca-certificates.crt "$(command -v catatonit)" "$parts"
fi
for target in pause jdk; do
  build --file scripts/cluster/Containerfile --target $target --tag "segue/$target:local" "$parts"
done
save pause:local

# From one copy of the sources, so that a file which is saved meanwhile does not make the images differ.
sources=$work/build/sources
rm -rf "$sources" && mkdir "$sources"
tar --create --exclude=.git --exclude=.tools --exclude=target . | tar --extract --directory "$sources"
for target in gateway transcriber vision thinker talker; do
  build --build-arg BUILD_IMAGE=localhost/segue/jdk:local --build-arg BASE_IMAGE=localhost/segue/jdk:local \
    --target $target --tag "segue/$target:$version" "$sources"
  save "$target:$version"
done
