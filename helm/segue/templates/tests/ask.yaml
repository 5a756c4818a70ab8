{{- /*
`helm test` asks each pipeline a question through the Service, aloud if it has a talker. Of a pipeline with no thinker it
asks for the status. A certificate for clients is seldom valid for the Service's own name, so with one there is no test.
*/}}
{{- if not .Values.tls.edgeSecret }}
{{- $checked := include "segue.pipelines" . }}
{{- $stages := include "segue.stages" . | fromYaml }}
{{- $gateway := (include "segue.services" . | fromYaml).gateway }}
apiVersion: v1
kind: Pod
metadata:
  name: {{ include "segue.name" . }}-test
  labels: {{- include "segue.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: test
spec:
  restartPolicy: Never
  {{- include "segue.podBasics" (list . $gateway) | nindent 2 }}
  containers:
    {{- range $index, $pipeline := .Values.pipelines | default (list (dict "name" .Values.pipeline "stages" (keys $stages))) }}
    {{- $roles := list }}
    {{- range $pipeline.stages }}{{ $roles = append $roles (get $stages .).role }}{{ end }}
    - name: pipeline-{{ $index }}
      image: {{ include "segue.image" (list $ $gateway) }}
      imagePullPolicy: {{ $.Values.image.pullPolicy }}
      args:
        {{- if has "thinker" $roles }}
        - ask
        - What is the capital of France? Answer in one word.
        - {{ print "--pipeline=" $pipeline.name | quote }}
        {{- if has "talker" $roles }}
        - --speak=/tmp/reply.wav
        {{- end }}
        {{- else }}
        - status
        {{- end }}
        - --server={{ include "segue.name" $ }}-gateway:9090
      env: {{- include "segue.keyVariable" (list $ "api" "SEGUE_API_KEY") | indent 8 }}
      resources:
        requests: {cpu: 0.1, memory: 256Mi}
        limits: {cpu: 1, memory: 256Mi}
      {{- include "segue.containerSecurity" . | nindent 6 }}
      volumeMounts:
        - {name: tmp, mountPath: /tmp, subPath: pipeline-{{ $index }}}
    {{- end }}
  volumes:
    - {name: tmp, emptyDir: {sizeLimit: 256Mi}}
{{- end }}
