{{/* Who a pod runs as, and where. Takes (list $ SERVICE). */}}
{{- define "segue.podBasics" -}}
{{- $service := last . -}}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- with (first .).Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . | quote }}
  {{- end }}
{{- end }}
nodeSelector: {{ toJson $service.nodeSelector }}
tolerations: {{ toJson $service.tolerations }}
{{- end }}

{{- define "segue.containerSecurity" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{/*
How a service's pods are replaced. Takes SERVICE.

A device, whose resource has a domain as nvidia.com/gpu has, is not shared or overcommitted. So a new pod may have to
wait for an old pod's, and a rollout that keeps every old pod until then would never end.
*/}}
{{- define "segue.rollingUpdate" -}}
{{- $device := false -}}
{{- range $resource, $amount := .extraResources -}}
  {{- $device = or $device (and (contains "/" $resource) (ne (toString $amount) "0")) -}}
{{- end -}}
{{- if or (eq .rollout "stopFirst") (and (eq .rollout "auto") $device) -}}
{maxUnavailable: 1, maxSurge: 0}
{{- else -}}
{maxUnavailable: 0, maxSurge: 25%}
{{- end -}}
{{- end }}
