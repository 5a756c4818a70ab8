# The name that /v1/models lists, when all the stages are one pipeline.
pipeline: omni
# Several pipelines, in place of that. Each is as in deploy.yaml, but its `stages` are names from `stages` below:
#   - {name: support, stages: [transcriber, redactor, thinker, talker], system_prompt: You answer for the shop.}
# Every stage that is enabled must be in one. Filters run in the order listed.
pipelines: []
asyncChunk: true

# An image is REGISTRY/ROLE:TAG, where ROLE is `gateway` or a stage's role, and is its target in the Dockerfile.
image:
  registry: segue
  # Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Each key is either given here, or is under `key` in a Secret of your own.
keys:
  # Guards the gateway. With neither, the chart makes one and keeps it across upgrades. A tool that only renders the
  # chart, as Argo CD does, cannot read it back: give such a tool this and `mesh`.
  api: {value: "", existingSecret: ""}
  # What stages know their gateways by. Made and kept in the same way.
  mesh: {value: "", existingSecret: ""}
  # For gated models.
  huggingFace: {value: "", existingSecret: ""}
  # The stage named `thinker` gets it as ENGINE_API_KEY, for `api_key_env`.
  engine: {value: "", existingSecret: ""}
  # Signs the records that go to `gateway.settings.session_webhook`.
  webhook: {value: "", existingSecret: ""}

# A Secret that has deploy.yaml's `gateway.keys_file` under `keys.yaml`: named keys, each with its pipelines and limits.
# The gateways follow a change to it without a restart. `keys.api` is then the operator's key.
keysFileSecret: ""

# Makes no API key, so that anyone who can reach the gateway's Service can use it.
open: false

# Secrets with tls.crt and tls.key, as cert-manager makes them.
tls:
  # The gateway's two ports serve TLS with this.
  edgeSecret: ""
  # Gateways and stages show each other this. It also needs ca.crt.
  meshSecret: ""

# By default each pod downloads and prepares its model. With a claim, that is done once for all of them.
modelCache:
  existingClaim: ""
  create: false
  size: 10Gi
  storageClass: ""
  accessMode: ReadWriteMany

# How long a first start may take, its download included.
startupSeconds: 1800
# A stopping pod serves on for preStopSeconds while it is taken out of Services. Its replies then get drainSeconds.
preStopSeconds: 5
drainSeconds: 20
# How long the cluster's DNS may hide a new pod from the gateways. A rollout keeps a stage's old pod for that long.
dnsCacheSeconds: 30

logFormat: json
# Such as http://otel-collector:4318.
otlpEndpoint: ""

networkPolicy:
  enabled: true
  # Peers that may read the stages' metrics port, such as Prometheus's namespace.
  metricsFrom: []

serviceMonitor:
  enabled: false
  interval: 15s
  # With tls.edgeSecret, a name in that certificate.
  serverName: ""
  labels: {}

# monitoring/alerts.yaml, as a PrometheusRule for what the ServiceMonitor scrapes.
alerts:
  enabled: false
  labels: {}

# monitoring/dashboard.json, in a ConfigMap with the label that Grafana's sidecar looks for.
dashboard:
  enabled: false
  labels: {grafana_dashboard: "1"}

ingress:
  enabled: false
  className: ""
  annotations: {}
  host: ""
  tlsSecret: ""

# What the gateway and every stage get, unless they say otherwise.
defaults:
  replicas: 1
  # Cores, as request and limit. A stage's threads follow from it.
  cpu: 2
  # A lower request, with which pods share a small node. They then slow each other down. 0 means `cpu`.
  cpuRequest: 0
  # startFirst keeps each old pod until a new one is ready, which takes room for one more. stopFirst frees an old pod's
  # room first, so a lone replica is away meanwhile. auto is stopFirst if extraResources asks for a device, such as a GPU.
  rollout: auto
  # A whole image name, in place of REGISTRY/ROLE:TAG.
  image: ""
  autoscaling:
    enabled: false
    minReplicas: 1
    maxReplicas: 8
    # cpu, as a share of the request. For a stage, through a custom metrics adapter, also: busy, which is how much of a
    # replica is in use and holds on a GPU too; or queue, the calls that wait for a slot, which rises only once it is late.
    metric: cpu
    cpuPercent: 60
    busyPercent: 60
    queuedPerReplica: 1
    # The autoscaler's own field. By default Kubernetes removes a replica only after five minutes without need of it.
    behavior: {}
  # Further limits, such as nvidia.com/gpu.
  extraResources: {}
  env: []
  volumes: []
  volumeMounts: []
  podAnnotations: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}

gateway:
  cpu: 1
  memory: 1280Mi
  service: {type: ClusterIP}
  # Where uploaded voices are kept. Several gateways need a ReadWriteMany claim. Without a claim, uploads are refused.
  voices: {existingClaim: ""}
  # deploy.yaml's `gateway` section. Raise `memory` by what you add to its sizes, and four times that for max_request_bytes.
  settings: {}

# `backend` is deploy.yaml's. `memory` is the stage's budget: its host_ram demand, and its pod's request and limit.
# A stage whose needs exceed it does not start, and logs each of them.
#
# Add further stages under names of your own, as examples/pipelines.yaml does. Any stage takes what `defaults` has, and:
#   role          For a further stage: transcriber, vision, thinker, talker or filter.
#   id            For a further stage: its stage_id, from 4 to 9999. Default: a number that follows from its name.
#   apiKeySecret  For an external backend: a Secret with its server's key under `key`. It sets `api_key_env`.
#   endpoint      Where the stage already runs, as in deploy.yaml. The chart then runs nothing for it.
# A filter needs an `image` or an `endpoint`. It also takes `command`, `args`, and the `port` that it listens on (9090).
stages:
  transcriber:
    enabled: true
    memory: 1280Mi
    backend: {name: onnx.whisper.v1}
  vision:
    enabled: true
    memory: 1Gi
    backend: {name: onnx.idefics3.v1}
  thinker:
    enabled: true
    memory: 1536Mi
    backend: {name: llamacpp.text.v1}
  talker:
    enabled: true
    cpu: 1
    memory: 768Mi
    backend: {name: onnx.piper.v1}
