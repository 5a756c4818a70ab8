{{/*
The lines of deploy.yaml that say what its pipelines are, with stages' ids for their names. What every pod would refuse
at its start is refused here, in the names of the values.
*/}}
{{- define "segue.pipelines" -}}
{{- $stages := include "segue.stages" . | fromYaml -}}
{{- if .Values.pipelines -}}
  {{- if ne .Values.pipeline "omni" }}{{ fail "Give `pipeline` or `pipelines`, not both." }}{{ end -}}
  {{- $unused := deepCopy $stages -}}
  {{- $names := list -}}
pipelines:
  {{- range $pipeline := .Values.pipelines }}
    {{- if has .name $names }}{{ fail (printf "Two pipelines are named %s." .name) }}{{ end }}
    {{- $names = append $names .name }}
    {{- $ids := list }}
    {{- $byRole := dict }}
    {{- range $name := .stages }}
      {{- if not (hasKey $stages $name) }}
        {{- $known := keys $stages | sortAlpha | join ", " }}
        {{- fail (printf "The pipeline %s names %s, but the stages that are enabled are %s." $pipeline.name $name $known) }}
      {{- end }}
      {{- $stage := get $stages $name }}
      {{- if and (hasKey $byRole $stage.role) (ne $stage.role "filter") }}
        {{- $other := get $byRole $stage.role }}
        {{- fail (printf "The pipeline %s has both %s and %s as its %s. Keep one." $pipeline.name $other $name $stage.role) }}
      {{- end }}
      {{- $_ := set $byRole $stage.role $name }}
      {{- $_ := unset $unused $name }}
      {{- $ids = append $ids $stage.id }}
    {{- end }}
  - {{ set (deepCopy $pipeline) "stages" $ids | toJson }}
  {{- end }}
  {{- range $name, $_ := $unused }}
    {{- fail (printf "The stage %s is in no pipeline. Add it to one, or set stages.%s.enabled to false." $name $name) }}
  {{- end }}
{{- else -}}
  {{- $byRole := dict -}}
  {{- range $name, $stage := $stages -}}
    {{- with get $byRole $stage.role -}}
      {{- fail (printf "%s and %s are both a %s. List `pipelines`, to say where each of them serves." . $name $stage.role) -}}
    {{- end -}}
    {{- $_ := set $byRole $stage.role $name -}}
  {{- end -}}
pipeline: {{ .Values.pipeline | quote }}
{{- end -}}
{{- end }}

{{/* The backends' names of the thinkers that share a pipeline with a stage. Takes (list $ NAME). */}}
{{- define "segue.thinkersBeside" -}}
{{- $stages := include "segue.stages" (first .) | fromYaml -}}
{{- $backends := list -}}
{{- range (first .).Values.pipelines | default (list (dict "stages" (keys $stages))) -}}
  {{- if has (last $) .stages -}}
    {{- range .stages -}}
      {{- $stage := get $stages . -}}
      {{- if eq $stage.role "thinker" }}{{ $backends = append $backends $stage.backend.name }}{{ end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
{{- $backends | uniq | sortAlpha | join " " -}}
{{- end }}
