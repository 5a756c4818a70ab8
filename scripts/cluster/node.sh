#!/usr/bin/env bash
# node.sh IMAGES COMMAND...: under confine.sh, starts a cluster of one node, gives it the archives in IMAGES, and runs
# the command with KUBECONFIG set. Each program's log is in /var/log.
set -euo pipefail
images=$1
shift
here=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
[[ $(hostname) == node && $PPID == 1 ]] || { echo "Run this under confine.sh." >&2 && exit 2; }

# What slirp4netns gives it.
address=10.0.2.100
own=/var/lib/cluster
export KUBECONFIG=$own/kubeconfig KUBECACHEDIR=$own/cache

start() {
  "$@" >"/var/log/$1.log" 2>&1 &
}

await() {
  local deadline=$((SECONDS + 180))
  until "$@" >/var/log/await.log 2>&1; do
    ((SECONDS < deadline)) || { echo "Gave up on: $*" && cat /var/log/await.log && exit 1; } >&2
    sleep 0.5
  done
}

mkdir -p $own/cni
cp "$here/cni.conflist" $own/cni
ln -s "$(realpath "$here/../../.tools/cluster/lib/cni")" $own/plugins
echo "nameserver 10.0.2.3" >$own/resolv.conf
await ip route get 10.0.2.3

openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=node -addext "subjectAltName=IP:$address" \
  -keyout $own/tls.key -out $own/tls.crt 2>/dev/null
token=$(openssl rand -hex 16)
echo "$token,admin,1,system:masters" >$own/tokens
{
  kubectl config set-cluster own --server=https://$address:6443 --certificate-authority=$own/tls.crt
  kubectl config set-credentials admin --token="$token"
  kubectl config set-context own --cluster=own --user=admin
  kubectl config use-context own
} >/dev/null

start containerd --config "$here/containerd.toml"
start etcd --data-dir=$own/etcd
start kube-apiserver --etcd-servers=http://127.0.0.1:2379 --advertise-address=$address \
  --service-cluster-ip-range=10.96.0.0/16 --token-auth-file=$own/tokens --authorization-mode=RBAC \
  --tls-cert-file=$own/tls.crt --tls-private-key-file=$own/tls.key --service-account-issuer=own \
  --service-account-key-file=$own/tls.key --service-account-signing-key-file=$own/tls.key \
  --kubelet-client-certificate=$own/tls.crt --kubelet-client-key=$own/tls.key --kubelet-preferred-address-types=InternalIP
await ctr version
for archive in "$images"/*.tar; do ctr --namespace k8s.io images import "$archive" >/dev/null; done
await kubectl get --raw /readyz

start kube-controller-manager --kubeconfig=$KUBECONFIG --leader-elect=false --secure-port=0 \
  --flex-volume-plugin-dir=$own/volumes
start kube-scheduler --kubeconfig=$KUBECONFIG --leader-elect=false --secure-port=0
# With zeros it leaves the kernel's table of connections as it is.
start kube-proxy --kubeconfig=$KUBECONFIG --cluster-cidr=10.244.0.0/24 --oom-score-adj=0 \
  --conntrack-max-per-core=0 --conntrack-tcp-timeout-established=0 --conntrack-tcp-timeout-close-wait=0
start coredns -conf "$here/Corefile"
start kubelet --kubeconfig=$KUBECONFIG --config="$here/kubelet.yaml" --node-ip=$address
await kubectl wait node/node --for=condition=Ready --timeout=0

"$@"
