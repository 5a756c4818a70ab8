#!/usr/bin/env bash
# confine.sh FOLDER COMMAND...: runs the command as the root of what looks like a machine of its own, and removes all
# that it started. It has its own processes, network, mounts and cgroups, and FOLDER holds its /var/lib and /var/log.
# It reaches other hosts as any program does, through slirp4netns, so the host gets no interface, route or firewall rule.
set -euo pipefail

memory_limit=10G
mapfile -t hierarchies < <(findmnt --list --noheadings --types cgroup,cgroup2 --output FSTYPE,TARGET,FS-OPTIONS)

# Makes a cgroup in each hierarchy, and adds it to $cgroups. In version 1 that is below this process's own, whose limits
# then still hold. Version 2 gives controllers only to the children of a cgroup that has no processes, such as its root.
make_cgroups() {
  local hierarchy type target options own cgroup
  for hierarchy in "${hierarchies[@]}"; do
    read -r type target options <<<"$hierarchy"
    own=$(awk -F: -v options=",$options," '$2 != "" && index(options, "," $2 ",") { print $3 }' /proc/self/cgroup)
    cgroup=$target$own/segue-cluster-$$
    mkdir "$cgroup"
    cgroups+=("$cgroup")
    if [[ $type == cgroup && $options == *cpuset* ]]; then
      cat "$cgroup/../cpuset.cpus" >"$cgroup/cpuset.cpus"
      cat "$cgroup/../cpuset.mems" >"$cgroup/cpuset.mems"
    fi
    for file in "$cgroup"/memory.{limit_in_bytes,max}; do
      [[ ! -f $file ]] || echo $memory_limit >"$file"
    done
  done
}

# The kernel ends every process of a namespace with its first, which ends with unshare.
remove_everything() {
  [[ -z ${network:-} ]] || kill "$network" 2>/dev/null || true
  [[ -z ${machine:-} ]] || kill -KILL "$machine" 2>/dev/null || true
  wait
  local tries=0
  until find "${cgroups[@]}" -depth -type d -delete 2>/dev/null || ! ls -d "${cgroups[@]}" >/dev/null 2>&1; do
    ((tries++ < 100)) || { echo "Could not remove the cgroups ${cgroups[*]}." >&2 && exit 1; }
    sleep 0.1
  done
}

outside() {
  local work=$1
  cgroups=()
  trap remove_everything EXIT
  make_cgroups
  (
    for cgroup in "${cgroups[@]}"; do echo $BASHPID >"$cgroup/cgroup.procs"; done
    exec unshare --net --mount --pid --ipc --uts --cgroup --kill-child --mount-proc "$0" --inside "$@"
  ) &
  machine=$!
  while [[ /proc/$machine/ns/net -ef /proc/self/ns/net ]]; do sleep 0.1; done
  slirp4netns --configure --mtu 65520 --disable-host-loopback $machine tap0 >"$work/network.log" 2>&1 &
  network=$!
  local status=0
  wait $machine || status=$?
  machine=
  exit $status
}

mount_own_cgroups() {
  local hierarchy type target options
  mount --types tmpfs tmpfs /sys/fs/cgroup
  for hierarchy in "${hierarchies[@]}"; do
    read -r type target options <<<"$hierarchy"
    mkdir -p "$target"
    mount --types "$type" --options "$options" "$type" "$target"
  done
  if [[ -f /sys/fs/cgroup/cgroup.controllers ]]; then
    mkdir /sys/fs/cgroup/init
    echo 0 >/sys/fs/cgroup/init/cgroup.procs
    sed 's/\</+/g' /sys/fs/cgroup/cgroup.controllers >/sys/fs/cgroup/cgroup.subtree_control
  fi
}

# Only the network's settings belong to a namespace. A kubelet insists on writing six others, so it is given files.
shield_kernel_settings() {
  local setting
  mount --bind /proc/sys/net /proc/sys/net
  mount --rbind /proc/sys /proc/sys
  mount --options remount,bind,ro /proc/sys
  for setting in vm/{overcommit_memory,panic_on_oom} kernel/{panic,panic_on_oops} kernel/keys/root_max{keys,bytes}; do
    cat "/proc/sys/$setting" >"/run/${setting##*/}"
    mount --bind "/run/${setting##*/}" "/proc/sys/$setting"
  done
}

inside() {
  local work=$1 folder
  shift
  (($$ == 1)) || exit 2
  for folder in lib log; do
    mkdir -p "$work/$folder"
    mount --bind "$work/$folder" /var/$folder
  done
  mount --types tmpfs tmpfs /run
  umount --lazy /sys
  mount --types sysfs --read-only sysfs /sys
  mount_own_cgroups
  hostname node
  shield_kernel_settings
  # unshare has cut the mounts off from the host's, so they are now shared only with the pods.
  mount --make-rshared /
  exec catatonit -- "$@"
}

if [[ $1 == --inside ]]; then inside "${@:2}"; else outside "$@"; fi
