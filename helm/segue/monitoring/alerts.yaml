# Prometheus rules for any mesh. The chart narrows each `job` matcher to its own release.
groups:
  - name: segue
    rules:
      - alert: SegueSlowVoice
        expr: |
          histogram_quantile(0.95, sum by (namespace, job, pipeline, le) (rate(segue_voice_wait_seconds_bucket{job=~".+"}[5m]))) > 2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: One listener in twenty on {{ $labels.pipeline }} waits {{ $value | humanizeDuration }} for a voice.
          description: Add replicas to the stage with the highest segue_stage_busy.

      - alert: SegueStalls
        expr: |
          sum by (namespace, job, pipeline) (rate(segue_stall_seconds_sum{job=~".+"}[5m]))
            / sum by (namespace, job, pipeline) (rate(segue_voice_wait_seconds_count{job=~".+"}[5m])) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The average spoken reply on {{ $labels.pipeline }} breaks off for {{ $value | humanizeDuration }}.
          description: The thinker or the talker is slower than its listeners. Add replicas to the busier one.

      # A caller's own mistakes, and a key at its max_requests, are no fault of the mesh.
      - alert: SegueRefusals
        expr: |
          sum by (namespace, job, stage, limit) (
            rate(segue_refusals_total{job=~".+", code=~"full|unavailable", limit!="max_requests"}[5m])
          ) * 60 > 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: '{{ $value | printf "%.0f" }} requests a minute find the {{ or $labels.stage "gateway" }} full or unavailable.'
          description: The label `limit` names what was full. If there is none, `segue status` says why the stage is not ready.

      - alert: SegueFailovers
        expr: |
          sum by (namespace, job, stage, stage_id) (rate(segue_failovers_total{job=~".+"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Requests keep losing their {{ $labels.stage }}.
          description: Its replicas die, freeze or cannot be reached. The gateway's log gives the reason for each.
