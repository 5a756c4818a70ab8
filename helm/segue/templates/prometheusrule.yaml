{{- with .Values.alerts }}
{{- if .enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "segue.name" $ }}
  labels: {{- include "segue.labels" $ | nindent 4 }}
    {{- with .labels }}{{ toYaml . | nindent 4 }}{{ end }}
{{- /* The ServiceMonitor's jobs have the names of the headless Services. */}}
{{- $jobs := list "gateway-peers" }}
{{- range $name, $_ := include "segue.stages" $ | fromYaml }}{{ $jobs = append $jobs $name }}{{ end }}
{{- $own := printf "namespace=%q, job=~\"%s-(%s)\"" $.Release.Namespace (include "segue.name" $) (join "|" $jobs) }}
spec: {{- $.Files.Get "monitoring/alerts.yaml" | replace "job=~\".+\"" $own | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- end }}
