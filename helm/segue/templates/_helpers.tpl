{{/* What every name starts with. The longest ending, "-gateway-peers", must still fit 63 characters. */}}
{{- define "segue.name" -}}
{{- $name := ternary .Release.Name (printf "%s-segue" .Release.Name) (contains "segue" .Release.Name) -}}
{{- $name | trunc 49 | trimSuffix "-" -}}
{{- end }}

{{- define "segue.release" -}}
app.kubernetes.io/name: segue
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "segue.labels" -}}
{{ include "segue.release" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* The stages that are enabled, by role, each with the defaults filled in and its stage id. */}}
{{- define "segue.stages" -}}
{{- $stages := dict -}}
{{- range $id, $role := list "transcriber" "vision" "thinker" "talker" -}}
  {{- $own := get $.Values.stages $role | default dict -}}
  {{- if $own.enabled -}}
    {{- $_ := set $stages $role (mergeOverwrite (deepCopy $.Values.defaults) (deepCopy $own) (dict "id" $id)) -}}
  {{- end -}}
{{- end -}}
{{- if not $stages }}{{ fail "Enable at least one stage." }}{{ end -}}
{{- toYaml $stages -}}
{{- end }}

{{/* The stages and the gateway. */}}
{{- define "segue.services" -}}
{{- $gateway := mergeOverwrite (deepCopy .Values.defaults) (deepCopy .Values.gateway) -}}
{{- set (include "segue.stages" . | fromYaml) "gateway" $gateway | toYaml -}}
{{- end }}

{{/* The Secret that holds one of .Values.keys, or nothing. Two are made if they are not given. Takes (list $ NAME). */}}
{{- define "segue.secret" -}}
{{- $root := first . -}}
{{- $key := get $root.Values.keys (last .) -}}
{{- if $key.existingSecret -}}
  {{- $key.existingSecret -}}
{{- else if or $key.value (eq (last .) "mesh") (and (eq (last .) "api") (not $root.Values.open)) -}}
  {{- include "segue.name" $root }}-{{ last . | lower -}}
{{- end -}}
{{- end }}

{{/* Takes (list $ NAME VARIABLE). */}}
{{- define "segue.keyVariable" -}}
{{- $variable := last . -}}
{{- with include "segue.secret" (initial .) }}
- name: {{ $variable }}
  valueFrom: {secretKeyRef: {name: {{ . | quote }}, key: key}}
{{- end -}}
{{- end }}
