apiVersion: 1

datasources:
  - name: Prometheus
    uid: prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    isDefault: true
    jsonData:
      timeInterval: 15s
      # A link to the Jaeger data source would open nothing, since Grafana sends it the id as TraceQL.
      exemplarTraceIdDestinations:
        - name: trace_id
          url: ${JAEGER_URL}/trace/$${__value.raw}
          urlDisplayLabel: Open in Jaeger

  - name: Jaeger
    uid: jaeger
    type: jaeger
    access: proxy
    url: http://jaeger:16686
