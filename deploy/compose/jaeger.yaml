# The exporter sends each span once, so Jaeger keeps them on disk: in memory, a restart would break every link.
receivers:
  otlp:
    protocols:
      http:
        endpoint: 0.0.0.0:4318

exporters:
  jaeger_storage_exporter:
    trace_storage: disk

extensions:
  jaeger_storage:
    backends:
      disk:
        badger:
          ephemeral: false
          directories:
            keys: /tmp/jaeger/keys
            values: /tmp/jaeger/values
          ttl:
            spans: 2160h
  jaeger_query:
    storage:
      traces: disk
    ui:
      config_file: /etc/jaeger/ui.json
    http:
      endpoint: 0.0.0.0:16686

service:
  extensions: [jaeger_storage, jaeger_query]
  pipelines:
    traces:
      receivers: [otlp]
      exporters: [jaeger_storage_exporter]
