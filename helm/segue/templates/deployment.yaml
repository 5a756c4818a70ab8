{{- $name := include "segue.name" . }}
{{- $tls := .Values.tls }}
{{- range $role, $service := include "segue.services" . | fromYaml }}
{{- $isGateway := eq $role "gateway" }}
{{- $edgeTls := and $isGateway (ne $tls.edgeSecret "") }}
{{- $scheme := ternary "HTTPS" "HTTP" $edgeTls }}
{{- /* A stage restarts only for a change that concerns it. */}}
{{- $config := include "segue.config" $ }}
{{- if not $isGateway }}
  {{- $thinker := dig "thinker" "backend" "name" "" $.Values.stages }}
  {{- $config = cat (include "segue.stageEntry" (list $ $role $service)) $.Values.drainSeconds $thinker }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}-{{ $role }}
  labels: {{- include "segue.labels" $ | nindent 4 }}
spec:
  {{- if not $service.autoscaling.enabled }}
  replicas: {{ $service.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  progressDeadlineSeconds: {{ $.Values.startupSeconds }}
  selector:
    matchLabels: {{- include "segue.release" $ | nindent 6 }}
      app.kubernetes.io/component: {{ $role }}
  template:
    metadata:
      labels: {{- include "segue.labels" $ | nindent 8 }}
        app.kubernetes.io/component: {{ $role }}
      annotations:
        checksum/config: {{ cat $config (toJson $.Values.keys) | sha256sum }}
        {{- with $service.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ add $.Values.preStopSeconds $.Values.drainSeconds 10 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      {{- with $.Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ . | quote }}
        {{- end }}
      {{- end }}
      nodeSelector: {{ toJson $service.nodeSelector }}
      tolerations: {{ toJson $service.tolerations }}
      affinity: {{ toJson $service.affinity }}
      # A spare replica is no use on the node that has just failed.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "segue.release" $ | nindent 14 }}
              app.kubernetes.io/component: {{ $role }}
      containers:
        - name: {{ $role }}
          {{- $tag := $.Values.image.tag | default $.Chart.AppVersion }}
          image: {{ $service.image | default (printf "%s/%s:%s" $.Values.image.registry $role $tag) | quote }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          args:
            {{- if $isGateway }}
            - up
            - --port=8080
            - --grpc-port=9090
            {{- else }}
            - stage
            - --stage-id={{ $service.id }}
            - --metrics-port=8080
            - --port=9090
            {{- end }}
            - --config=/etc/segue/deploy.yaml
            - --host=0.0.0.0
          ports:
            - {name: http, containerPort: 8080}
            - {name: grpc, containerPort: 9090}
          env:
            - {name: SEGUE_LOG_FORMAT, value: {{ $.Values.logFormat }}}
            {{- include "segue.keyVariable" (list $ "mesh" "SEGUE_MESH_SECRET") | indent 12 }}
            {{- if $isGateway }}
              {{- include "segue.keyVariable" (list $ "api" "SEGUE_API_KEY") | indent 12 }}
              {{- if $.Values.open }}
            - {name: SEGUE_OPEN, value: "true"}
              {{- end }}
              {{- with $.Values.otlpEndpoint }}
            - {name: OTEL_EXPORTER_OTLP_ENDPOINT, value: {{ . | quote }}}
              {{- end }}
            {{- else }}
              {{- include "segue.keyVariable" (list $ "huggingFace" "HF_TOKEN") | indent 12 }}
            {{- end }}
            {{- if eq $role "thinker" }}
              {{- include "segue.keyVariable" (list $ "engine" "ENGINE_API_KEY") | indent 12 }}
            {{- end }}
            {{- if $edgeTls }}
            - {name: SEGUE_TLS_CERT, value: /etc/tls/edge/tls.crt}
            - {name: SEGUE_TLS_KEY, value: /etc/tls/edge/tls.key}
            {{- end }}
            {{- if $tls.meshSecret }}
            - {name: SEGUE_MESH_TLS_DIR, value: /etc/tls/mesh}
            {{- end }}
            {{- with $service.env }}{{ toYaml . | nindent 12 }}{{ end }}
          {{- $budget := merge (dict "cpu" $service.cpu "memory" $service.memory) $service.extraResources }}
          resources:
            requests: {{ toJson $budget }}
            limits: {{ toJson $budget }}
          # None of the probes waits for compute. A gateway has started even if its stages have not.
          startupProbe:
            httpGet: {path: {{ ternary "/live" "/health" $isGateway }}, port: http, scheme: {{ $scheme }}}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: {{ div $.Values.startupSeconds 2 }}
          readinessProbe:
            httpGet: {path: /health, port: http, scheme: {{ $scheme }}}
            periodSeconds: 2
            timeoutSeconds: 2
          livenessProbe:
            httpGet: {path: /live, port: http, scheme: {{ $scheme }}}
            periodSeconds: 10
            timeoutSeconds: 5
          lifecycle:
            preStop: {sleep: {seconds: {{ $.Values.preStopSeconds }}}}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/segue, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            {{- if not $isGateway }}
            - {name: model-cache, mountPath: /var/cache/segue}
            {{- end }}
            {{- if $edgeTls }}
            - {name: edge-tls, mountPath: /etc/tls/edge, readOnly: true}
            {{- end }}
            {{- if $tls.meshSecret }}
            - {name: mesh-tls, mountPath: /etc/tls/mesh, readOnly: true}
            {{- end }}
            {{- with $service.volumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - {name: config, configMap: {name: {{ $name }}}}
        - {name: tmp, emptyDir: {sizeLimit: 1Gi}}
        {{- if not $isGateway }}
        - name: model-cache
          {{- if or $.Values.modelCache.existingClaim $.Values.modelCache.create }}
          persistentVolumeClaim: {claimName: {{ $.Values.modelCache.existingClaim | default (print $name "-models") | quote }}}
          {{- else }}
          emptyDir: {sizeLimit: {{ $.Values.modelCache.size | quote }}}
          {{- end }}
        {{- end }}
        {{- if $edgeTls }}
        - {name: edge-tls, secret: {secretName: {{ $tls.edgeSecret | quote }}}}
        {{- end }}
        {{- if $tls.meshSecret }}
        - {name: mesh-tls, secret: {secretName: {{ $tls.meshSecret | quote }}}}
        {{- end }}
        {{- with $service.volumes }}{{ toYaml . | nindent 8 }}{{ end }}
{{- end }}
