{{- /*
Gateways poll these names for each stage's pods, and for each other. Pods are listed even when unready: a gateway
learns readiness sooner from heartbeats, and a draining peer may still hold the request that is to be aborted.
*/}}
{{- range $name, $service := include "segue.services" . | fromYaml }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "segue.name" $ }}-{{ ternary "gateway-peers" $name (eq $name "gateway") }}
  labels: {{- include "segue.labels" $ | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "segue.selector" (list $ $name) | nindent 4 }}
  ports:
    - {name: grpc, port: {{ $service.port }}, targetPort: grpc}
    {{- if ne $service.role "filter" }}
    - {name: {{ ternary "gateway-metrics" "stage-metrics" (eq $name "gateway") }}, port: 8080, targetPort: http}
    {{- end }}
{{- end }}
