{{- range $name, $service := include "segue.services" . | fromYaml }}
{{- with $service.autoscaling }}
{{- if .enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ include "segue.name" $ }}-{{ $name }}
  labels: {{- include "segue.labels" $ | nindent 4 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "segue.name" $ }}-{{ $name }}}
  minReplicas: {{ .minReplicas }}
  maxReplicas: {{ .maxReplicas }}
  {{- with .behavior }}
  behavior: {{ toJson . }}
  {{- end }}
  metrics:
    {{- if eq .metric "cpu" }}
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: {{ .cpuPercent }}}
    {{- else if eq $name "gateway" }}
      {{- fail "Only stages report that metric: set gateway.autoscaling.metric to cpu." }}
    {{- else if eq $service.role "filter" }}
      {{- fail (printf "A filter's pods report no metrics: set stages.%s.autoscaling.metric to cpu." $name) }}
    {{- else if eq .metric "busy" }}
    - type: Pods
      pods:
        metric: {name: segue_stage_busy}
        target: {type: AverageValue, averageValue: {{ mul .busyPercent 10 }}m}
    {{- else }}
    - type: Pods
      pods:
        metric: {name: segue_stage_queued}
        target: {type: AverageValue, averageValue: {{ .queuedPerReplica | quote }}}
    {{- end }}
{{- end }}
{{- end }}
{{- end }}
