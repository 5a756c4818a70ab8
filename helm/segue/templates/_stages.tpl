{{/*
The stages that are enabled, by name, each with its role, its stage id and the defaults filled in.

An id follows from the stage's own name alone, because pods of two revisions overlap in a rollout, and an old pod that
restarts looks for its id in the new deploy.yaml.
*/}}
{{- define "segue.stages" -}}
{{- $standard := dict "transcriber" 0 "vision" 1 "thinker" 2 "talker" 3 -}}
{{- $stages := dict -}}
{{- $owners := dict -}}
{{- range $name, $own := .Values.stages -}}
  {{- if and $own (dig "enabled" true $own) -}}
    {{- $stage := mergeOverwrite (deepCopy $.Values.defaults) (dict "port" 9090) (deepCopy $own) -}}
    {{- if hasKey $standard $name -}}
      {{- $_ := set (set $stage "role" $name) "id" (get $standard $name) -}}
    {{- else -}}
      {{- $hash := sha256sum $name | trunc 8 | print "0x" | int64 -}}
      {{- $_ := set $stage "id" ($own.id | default (add 1000 (mod $hash 9000))) -}}
    {{- end -}}
    {{- with get $owners (toString $stage.id) -}}
      {{- fail (printf "The stages %s and %s both have the id %v. Give the newer one an `id` of its own." . $name $stage.id) -}}
    {{- end -}}
    {{- $service := print (include "segue.name" $) "-" $name -}}
    {{- if gt (len $service) 63 -}}
      {{- fail (printf "The name %s is over 63 characters. Shorten the stage's name or the release's." $service) -}}
    {{- end -}}
    {{- $_ := set $owners (toString $stage.id) $name -}}
    {{- $_ := set $stages $name $stage -}}
  {{- end -}}
{{- end -}}
{{- if not $stages }}{{ fail "Enable at least one stage." }}{{ end -}}
{{- toYaml $stages -}}
{{- end }}

{{/* What the chart runs, by name: the gateway, and the stages that have no endpoint. */}}
{{- define "segue.services" -}}
{{- $gateway := mergeOverwrite (deepCopy .Values.defaults) (deepCopy .Values.gateway) (dict "role" "gateway" "port" 9090) -}}
{{- $services := dict "gateway" $gateway -}}
{{- range $name, $stage := include "segue.stages" . | fromYaml -}}
  {{- if not $stage.endpoint }}{{ $_ := set $services $name $stage }}{{ end -}}
{{- end -}}
{{- toYaml $services -}}
{{- end }}
