# An OpenTelemetry Collector (contrib) between many exporters and your backends. See docs/guides/deployment.md.
receivers:
  otlp:
    protocols:
      http:
        endpoint: ${env:LISTEN_HOST:-127.0.0.1}:${env:HTTP_PORT:-4318}
      grpc:
        endpoint: ${env:LISTEN_HOST:-127.0.0.1}:${env:GRPC_PORT:-4317}

processors:
  # When it refuses data, the exporters keep their spans and try again.
  memory_limiter:
    check_interval: 1s
    limit_mib: 512

exporters:
  otlp_http:
    endpoint: ${env:TRACES_ENDPOINT}
    headers:
      X-Scope-OrgID: ${env:TENANT:-anonymous}
    # From a queue, the Collector drops spans that get any answer but 429, 502, 503 or 504, such as 401, 404 or 500.
    # With none, it hands each failure back, and the exporter keeps the spans in its ledger.
    sending_queue:
      enabled: false
    retry_on_failure:
      enabled: false
  # A push that is lost does no harm: the next holds the whole totals.
  prometheus_remote_write:
    endpoint: ${env:METRICS_ENDPOINT}
    # Mimir refuses a request with no tenant, unless its multi-tenancy is off. Other backends ignore this.
    headers:
      X-Scope-OrgID: ${env:TENANT:-anonymous}
    # The names are already those that the rules and dashboards use.
    translation_strategy: UnderscoreEscapingWithoutSuffixes
    # A scope's version as a label would start every counter anew with each upgrade.
    disable_scope_info: true

service:
  pipelines:
    traces:
      receivers: [otlp]
      processors: [memory_limiter]
      exporters: [otlp_http]
    metrics:
      receivers: [otlp]
      processors: [memory_limiter]
      exporters: [prometheus_remote_write]
