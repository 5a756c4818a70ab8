apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
cgroupDriver: cgroupfs
failSwapOn: false
oomScoreAdj: 0
clusterDomain: cluster.local
clusterDNS: [10.0.2.100]
resolvConf: /var/lib/cluster/resolv.conf
volumePluginDir: /var/lib/cluster/volumes
authentication:
  x509: {clientCAFile: /var/lib/cluster/tls.crt}
authorization: {mode: AlwaysAllow}
# The host's memory and disk are not this node's to make room in.
evictionHard: {memory.available: "0%", nodefs.available: "0%", imagefs.available: "0%"}
imageGCHighThresholdPercent: 100
