{{/* What every name starts with. The longest ending, "-gateway-peers", must still fit 63 characters. */}}
{{- define "segue.name" -}}
{{- $name := ternary .Release.Name (printf "%s-segue" .Release.Name) (contains "segue" .Release.Name) -}}
{{- $name | trunc 49 | trimSuffix "-" -}}
{{- end }}

{{- define "segue.release" -}}
app.kubernetes.io/name: segue
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* The labels that pick out one service's pods. Takes (list $ NAME). */}}
{{- define "segue.selector" -}}
{{ include "segue.release" (first .) }}
app.kubernetes.io/component: {{ last . | quote }}
{{- end }}

{{- define "segue.labels" -}}
{{ include "segue.release" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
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
