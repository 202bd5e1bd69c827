# Alerting rules for Prometheus. docs/monitoring.md describes the metrics.
groups:
  - name: scout
    rules:
      - alert: ScoutDown
        expr: max(up{job="scout"}) == 0 or absent(up{job="scout"})
        for: 2m
      - alert: ScoutNotReady
        expr: scout_ready == 0
        for: 2m
      - alert: ScoutHasNoWorker
        expr: max(scout_workers) == 0
        for: 5m
      - alert: ScoutQueueIsSlow
        expr: max(scout_queue_age_seconds) > 900 or max(scout_job_age_seconds) > 900
      - alert: ScoutNeedsAnAdmin # /admin/ lists them under Operations
        expr: max(scout_troubled_runs) > 0 or max(scout_jobs{state="failed"}) > 0
        for: 15m
      - alert: ScoutErrors
        expr: sum(rate(scout_requests_total{status=~"5.."}[10m])) / sum(rate(scout_requests_total[10m])) > 0.01
        for: 5m
      - alert: ScoutDiskFills
        expr: predict_linear(scout_disk_free_bytes[6h], 2 * 86400) < 0
        for: 1h
