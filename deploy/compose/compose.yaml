# The exporter on demo data, with Prometheus, Alertmanager, Jaeger and Grafana. See docs/guides/deployment.md.
name: testrun-demo

x-hardened: &hardened
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']

services:
  exporter:
    <<: *hardened
    build: ../..
    command: [demo, --dir, /var/lib/testrun-exporter]
    environment:
      OTEL_EXPORTER_OTLP_ENDPOINT: http://jaeger:4318
      TESTRUN_TRACE_LINK: http://localhost:${JAEGER_PORT:-16686}/trace/{trace_id}?uiFind={span_id}
    read_only: true
    tmpfs: [/tmp]
    volumes:
      - exporter:/var/lib/testrun-exporter
    ports: ['127.0.0.1:${EXPORTER_PORT:-9464}:9464']
    # Ready, and not just alive, since the history is written from what it has recorded.
    healthcheck:
      test: [CMD, node, /app/healthcheck.js, /readyz]
      interval: 5s
      start_period: 30m
    depends_on: [jaeger]

  # Runs once before Prometheus, and has work to do only on the first start.
  history:
    <<: *hardened
    restart: 'no'
    build: ../..
    entrypoint: [sh, /write-history.sh]
    command:
      [/var/lib/testrun-exporter/state, /var/lib/testrun-exporter/history.om, /prometheus, 'exporter:9464']
    network_mode: none
    healthcheck:
      disable: true
    volumes:
      - ./write-history.sh:/write-history.sh:ro
      - exporter:/var/lib/testrun-exporter
      - prometheus:/prometheus:ro,nocopy
    depends_on:
      exporter:
        condition: service_healthy

  prometheus:
    <<: *hardened
    image: prom/prometheus:v3.14.0
    entrypoint: [sh, /start-prometheus.sh]
    command:
      - /exporter/history.om
      - /prometheus
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.retention.time=2y
      - --enable-feature=exemplar-storage
      - --web.external-url=http://localhost:${PROMETHEUS_PORT:-9090}
    volumes:
      - ./start-prometheus.sh:/start-prometheus.sh:ro
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../../config/prometheus:/etc/prometheus/rules:ro
      - exporter:/exporter:ro,nocopy
      - prometheus:/prometheus
    ports: ['127.0.0.1:${PROMETHEUS_PORT:-9090}:9090']
    depends_on:
      history:
        condition: service_completed_successfully

  alertmanager:
    <<: *hardened
    image: prom/alertmanager:v0.34.0
    command:
      - --config.file=/etc/alertmanager/alertmanager.yml
      - --storage.path=/alertmanager
      - --cluster.listen-address=
      - --web.external-url=http://localhost:${ALERTMANAGER_PORT:-9093}
    volumes:
      - ./alertmanager.yml:/etc/alertmanager/alertmanager.yml:ro
      - alertmanager:/alertmanager
    ports: ['127.0.0.1:${ALERTMANAGER_PORT:-9093}:9093']

  jaeger:
    <<: *hardened
    # Later versions drop the search API that Grafana's Jaeger data source calls.
    image: jaegertracing/jaeger:2.20.0
    command: [--config, /etc/jaeger/jaeger.yaml]
    volumes:
      - ./jaeger.yaml:/etc/jaeger/jaeger.yaml:ro
      # Makes the links from a test to the application's spans clickable.
      - ./jaeger-ui.json:/etc/jaeger/ui.json:ro
      # The one folder that the image's user may write to.
      - jaeger:/tmp
    ports: ['127.0.0.1:${JAEGER_PORT:-16686}:16686']

  grafana:
    <<: *hardened
    image: grafana/grafana:13.2.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: 'true'
      JAEGER_URL: http://localhost:${JAEGER_PORT:-16686}
    volumes:
      - ./grafana/datasources.yaml:/etc/grafana/provisioning/datasources/testrun.yaml:ro
      - ./grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/testrun.yaml:ro
      - ../../grafana-dashboards:/etc/grafana/testrun-dashboards:ro
      - grafana:/var/lib/grafana
    ports: ['127.0.0.1:${GRAFANA_PORT:-3000}:3000']

volumes:
  alertmanager:
  exporter:
  grafana:
  jaeger:
  prometheus:
