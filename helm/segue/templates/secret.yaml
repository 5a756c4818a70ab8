{{- range $name, $key := .Values.keys }}
{{- $secret := include "segue.secret" (list $ $name) }}
{{- if and $secret (not $key.existingSecret) }}
{{- /* One that the chart made is read back, so that an upgrade keeps it. */}}
{{- $kept := dig "data" "key" "" (lookup "v1" "Secret" $.Release.Namespace $secret) }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $secret }}
  labels: {{- include "segue.labels" $ | nindent 4 }}
data:
  key: {{ $key.value | b64enc | default $kept | default (randAlphaNum 48 | b64enc) | quote }}
{{- end }}
{{- end }}
