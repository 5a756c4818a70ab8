{{- range $name, $service := include "segue.services" . | fromYaml }}
{{- $kind := ternary $service.role "stage" (has $service.role (list "gateway" "filter")) }}
{{- $own := include (printf "segue.%sContainer" $kind) (list $ $name $service) | fromYaml }}
{{- $meshTls := $.Values.tls.meshSecret }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "segue.name" $ }}-{{ $name }}
  labels: {{- include "segue.labels" $ | nindent 4 }}
spec:
  {{- if not $service.autoscaling.enabled }}
  replicas: {{ $service.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {{ include "segue.rollingUpdate" $service }}
  {{- $unknownSeconds := ternary 0 $.Values.dnsCacheSeconds (eq $kind "gateway") }}
  minReadySeconds: {{ $unknownSeconds }}
  progressDeadlineSeconds: {{ add $.Values.startupSeconds $unknownSeconds }}
  selector:
    matchLabels: {{- include "segue.selector" (list $ $name) | nindent 6 }}
  template:
    metadata:
      labels: {{- include "segue.labels" $ | nindent 8 }}
        app.kubernetes.io/component: {{ $name | quote }}
      annotations:
        {{- if ne $kind "filter" }}
        checksum/config: {{ include "segue.checksum" (list $ $name $service) }}
        {{- end }}
        {{- with $service.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      {{- include "segue.podBasics" (list $ $service) | nindent 6 }}
      terminationGracePeriodSeconds: {{ add $.Values.preStopSeconds $.Values.drainSeconds 10 }}
      affinity: {{ toJson $service.affinity }}
      # A spare replica is no use on the node that has just failed.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "segue.selector" (list $ $name) | nindent 14 }}
      containers:
        - name: {{ $name | quote }}
          {{- pick $own "image" "command" "args" "ports" | toYaml | nindent 10 }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          env:
            {{- with $own.env }}{{ toYaml . | nindent 12 }}{{ end }}
            {{- if $meshTls }}
            - {name: SEGUE_MESH_TLS_DIR, value: /etc/tls/mesh}
            {{- end }}
            {{- with $service.env }}{{ toYaml . | nindent 12 }}{{ end }}
          {{- $budget := merge (dict "cpu" $service.cpu "memory" $service.memory) $service.extraResources }}
          resources:
            requests: {{ merge (dict "cpu" ($service.cpuRequest | default $service.cpu)) $budget | toJson }}
            limits: {{ toJson $budget }}
          startupProbe: {{- toYaml $own.startupProbe | nindent 12 }}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: {{ div $.Values.startupSeconds 2 }}
          readinessProbe: {{- toYaml $own.readinessProbe | nindent 12 }}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe: {{- toYaml $own.livenessProbe | nindent 12 }}
            periodSeconds: 10
            timeoutSeconds: 5
          lifecycle:
            preStop: {sleep: {seconds: {{ $.Values.preStopSeconds }}}}
          {{- include "segue.containerSecurity" . | nindent 10 }}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- with $own.volumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
            {{- if $meshTls }}
            - {name: mesh-tls, mountPath: /etc/tls/mesh, readOnly: true}
            {{- end }}
            {{- with $service.volumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - {name: tmp, emptyDir: {sizeLimit: 1Gi}}
        {{- with $own.volumes }}{{ toYaml . | nindent 8 }}{{ end }}
        {{- with $meshTls }}
        - {name: mesh-tls, secret: {secretName: {{ . | quote }}}}
        {{- end }}
        {{- with $service.volumes }}{{ toYaml . | nindent 8 }}{{ end }}
{{- end }}
