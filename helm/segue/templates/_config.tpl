{{/* A stage's entry in deploy.yaml. Takes (list $ NAME STAGE). */}}
{{- define "segue.stageEntry" -}}
{{- $root := index . 0 -}}
{{- $stage := index . 2 -}}
{{- $backend := deepCopy $stage.backend -}}
stage_id: {{ $stage.id }}
{{- if $stage.endpoint }}
endpoint: {{ toJson $stage.endpoint }}
{{- else }}
endpoint: dns:///{{ include "segue.name" $root }}-{{ index . 1 }}:{{ $stage.port }}
{{- end }}
{{- if or $stage.endpoint (eq $stage.role "filter") }}
backend: {{ toJson $backend }}
{{- else }}
  {{- if $stage.apiKeySecret }}{{ $_ := set $backend "api_key_env" "ENGINE_API_KEY" }}{{ end }}
  {{- /* Rounded down: a thread that is throttled holds up all the others in its step. */}}
backend: {{ merge $backend (dict "threads" (max 1 (floor $stage.cpu))) | toJson }}
resource_budget: {demands: {host_ram: {{ $stage.memory }}}}
{{- end }}
{{- end }}

{{/* The one deploy.yaml that the gateway and Segue's own stages read. */}}
{{- define "segue.config" -}}
{{- $settings := dict "drain_timeout" .Values.drainSeconds -}}
{{- $_ := set $settings "peers" (list (printf "dns:///%s-gateway-peers:9090" (include "segue.name" .))) -}}
{{- if .Values.keysFileSecret -}}
  {{- if .Values.open }}{{ fail "A gateway with keysFileSecret cannot be open. Set `open` to false." }}{{ end -}}
  {{- $_ := set $settings "keys_file" "/etc/keys/keys.yaml" -}}
{{- end -}}
{{ include "segue.pipelines" . }}
async_chunk: {{ .Values.asyncChunk }}
gateway: {{ merge $settings .Values.gateway.settings | toJson }}
stages:
{{- range $name, $stage := include "segue.stages" . | fromYaml }}
  - {{ include "segue.stageEntry" (list $ $name $stage) | indent 4 | trim }}
{{- end }}
{{- end }}

{{/* Changes when a service must restart to see a change: a stage only for what concerns it. Takes (list $ NAME SERVICE). */}}
{{- define "segue.checksum" -}}
{{- $root := first . -}}
{{- $config := include "segue.config" $root -}}
{{- if ne (last .).role "gateway" -}}
  {{- /* Beside an external thinker, a vision stage loads no model. */ -}}
  {{- $thinkers := ternary (include "segue.thinkersBeside" (initial .)) "" (eq (last .).role "vision") -}}
  {{- $config = cat (include "segue.stageEntry" .) $root.Values.drainSeconds $thinkers -}}
{{- end -}}
{{- cat $config (toJson $root.Values.keys) | sha256sum -}}
{{- end }}
