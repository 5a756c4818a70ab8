{{/*
What differs between the three kinds of pod. Each takes (list $ NAME SERVICE), and gives the container's own fields and,
under `volumes`, the pod's. deployment.yaml adds what they share and what the values add.
*/}}

{{- define "segue.gatewayContainer" -}}
{{- $root := first . -}}
{{- $values := $root.Values -}}
image: {{ include "segue.image" . }}
args: [up, --port=8080, --grpc-port=9090, --config=/etc/segue/deploy.yaml, --host=0.0.0.0]
ports:
  - {name: http, containerPort: 8080}
  - {name: grpc, containerPort: 9090}
env:
  - {name: SEGUE_LOG_FORMAT, value: {{ $values.logFormat }}}
  {{- include "segue.keyVariable" (list $root "mesh" "SEGUE_MESH_SECRET") | indent 2 }}
  {{- include "segue.keyVariable" (list $root "api" "SEGUE_API_KEY") | indent 2 }}
  {{- include "segue.keyVariable" (list $root "webhook" "SEGUE_WEBHOOK_SECRET") | indent 2 }}
  {{- if not $values.gateway.voices.existingClaim }}
  - {name: SEGUE_VOICES, value: "off"}
  {{- end }}
  {{- if $values.open }}
  - {name: SEGUE_OPEN, value: "true"}
  {{- end }}
  {{- with $values.otlpEndpoint }}
  - {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: {{ . | quote }}}
  {{- end }}
  {{- if $values.tls.edgeSecret }}
  - {name: SEGUE_TLS_CERT, value: /etc/tls/edge/tls.crt}
  - {name: SEGUE_TLS_KEY, value: /etc/tls/edge/tls.key}
  {{- end }}
{{- $scheme := ternary "HTTP" "HTTPS" (empty $values.tls.edgeSecret) }}
# A gateway has started even if its stages have not, and is ready if any one pipeline can serve.
startupProbe: {httpGet: {path: /live, port: http, scheme: {{ $scheme }}}}
readinessProbe: {httpGet: {path: /ready, port: http, scheme: {{ $scheme }}}}
livenessProbe: {httpGet: {path: /live, port: http, scheme: {{ $scheme }}}}
volumeMounts:
  - {name: config, mountPath: /etc/segue, readOnly: true}
  {{- if $values.tls.edgeSecret }}
  - {name: edge-tls, mountPath: /etc/tls/edge, readOnly: true}
  {{- end }}
  {{- if $values.keysFileSecret }}
  # The whole folder, since the kubelet never updates a file that is mounted by subPath.
  - {name: keys-file, mountPath: /etc/keys, readOnly: true}
  {{- end }}
  {{- if $values.gateway.voices.existingClaim }}
  - {name: voices, mountPath: /var/cache/segue/voices}
  {{- end }}
volumes:
  - {name: config, configMap: {name: {{ include "segue.name" $root }}}}
  {{- with $values.gateway.voices.existingClaim }}
  - {name: voices, persistentVolumeClaim: {claimName: {{ . | quote }}}}
  {{- end }}
  {{- with $values.tls.edgeSecret }}
  - {name: edge-tls, secret: {secretName: {{ . | quote }}}}
  {{- end }}
  {{- with $values.keysFileSecret }}
  - {name: keys-file, secret: {secretName: {{ . | quote }}}}
  {{- end }}
{{- end }}

{{- define "segue.stageContainer" -}}
{{- $root := first . -}}
{{- $stage := last . -}}
image: {{ include "segue.image" . }}
args: [stage, --stage-id={{ $stage.id }}, --metrics-port=8080, --port=9090, --config=/etc/segue/deploy.yaml, --host=0.0.0.0]
ports:
  - {name: http, containerPort: 8080}
  - {name: grpc, containerPort: 9090}
env:
  - {name: SEGUE_LOG_FORMAT, value: {{ $root.Values.logFormat }}}
  {{- include "segue.keyVariable" (list $root "mesh" "SEGUE_MESH_SECRET") | indent 2 }}
  {{- include "segue.keyVariable" (list $root "huggingFace" "HF_TOKEN") | indent 2 }}
  {{- if and $stage.cpuRequest (lt (float64 $stage.cpuRequest) (float64 $stage.cpu)) }}
  # It may not get all its cores, and a thread that spins while it waits for another then slows both many times over.
  - {name: OMP_WAIT_POLICY, value: passive}
  {{- end }}
  {{- if $stage.apiKeySecret }}
  - name: ENGINE_API_KEY
    valueFrom: {secretKeyRef: {name: {{ $stage.apiKeySecret | quote }}, key: key}}
  {{- else if eq (index . 1) "thinker" }}
    {{- include "segue.keyVariable" (list $root "engine" "ENGINE_API_KEY") | indent 2 }}
  {{- end }}
# None of the probes waits for compute.
startupProbe: {httpGet: {path: /health, port: http, scheme: HTTP}}
readinessProbe: {httpGet: {path: /health, port: http, scheme: HTTP}}
livenessProbe: {httpGet: {path: /live, port: http, scheme: HTTP}}
volumeMounts:
  - {name: config, mountPath: /etc/segue, readOnly: true}
  - {name: model-cache, mountPath: /var/cache/segue}
volumes:
  - {name: config, configMap: {name: {{ include "segue.name" $root }}}}
  - name: model-cache
  {{- with $root.Values.modelCache }}
    {{- if or .existingClaim .create }}
    persistentVolumeClaim: {claimName: {{ .existingClaim | default (print (include "segue.name" $root) "-models") | quote }}}
    {{- else }}
    emptyDir: {sizeLimit: {{ .size | quote }}}
    {{- end }}
  {{- end }}
{{- end }}

{{/* A filter is the user's own program, so it gets none of the mesh's keys, nor its deploy.yaml. */}}
{{- define "segue.filterContainer" -}}
{{- $filter := last . -}}
image: {{ $filter.image | quote }}
{{- with $filter.command }}
command: {{ toJson . }}
{{- end }}
{{- with $filter.args }}
args: {{ toJson . }}
{{- end }}
ports:
  - {name: grpc, containerPort: {{ $filter.port }}}
{{- /* The kubelet's gRPC probe cannot speak TLS. The gateway still asks for the filter's health itself. */}}
{{- $probe := ternary "grpc" "tcpSocket" (empty (first .).Values.tls.meshSecret) }}
{{- range list "startupProbe" "readinessProbe" "livenessProbe" }}
{{ . }}: { {{- $probe }}: {port: {{ $filter.port }}}}
{{- end }}
{{- end }}

{{- define "segue.image" -}}
{{- $image := (first .).Values.image -}}
{{- $tag := $image.tag | default (first .).Chart.AppVersion -}}
{{- (last .).image | default (printf "%s/%s:%s" $image.registry (last .).role $tag) | quote -}}
{{- end }}
