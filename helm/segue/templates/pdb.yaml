{{- range $name, $_ := include "segue.services" . | fromYaml }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "segue.name" $ }}-{{ $name }}
  labels: {{- include "segue.labels" $ | nindent 4 }}
spec:
  # Not minAvailable, with which a lone replica would keep its node from ever draining.
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "segue.selector" (list $ $name) | nindent 6 }}
{{- end }}
