# yaml-language-server: $schema=./config.schema.json
#
# Every setting is optional. Commented values are defaults or examples; docs/configuration.md has them all.
# Paths are relative to this file. Try it with
#
#   testrun-exporter check --config config/example.yaml

watch:
  - path: ../examples/testpilot
    suite: shop
    labels:
      team: checkout
    ## Takes {suite}, {run}, {shard}, {branch}, {commit} and any other label from the path. Shards under
    ## one {run} are one run and one trace, which closes as soon as `shards` of them have come.
    # path_pattern: '{run}/shard-{shard}/**'
    # shards: 3
    # formats: [testpilot]
    # ignore: ['scratch', '*.bak']
    ## Where this folder is published, which makes links of its videos, logs and screenshots.
    # artifact_base_url: https://ci.example.com/results/
    # test_duration_limit: 2m
    # expected_interval: 24h

# server:
#   host: 127.0.0.1
#   port: 9464

# state_dir: /var/lib/testrun-exporter

## With no destination here or in the OTEL_* variables, no span is sent.
# traces:
#   link: http://localhost:16686/trace/{trace_id}?uiFind={span_id}
#   destinations:
#     - endpoint: http://localhost:4318
#     - name: tempo
#       protocol: grpc
#       endpoint: https://tempo.example.com:4317
#       headers:
#         authorization: Bearer ${TEMPO_TOKEN}

## US dollars for a million tokens. "default" serves results that name no model, as TestPilot's do.
# prices:
#   default: { input: 3, cached_input: 0.3, output: 15 }

# metrics:
#   windows: { recent: 3, baseline: 30, test: 20 }

## Typed text, tool content, output and URL queries are removed by default. Patterns remove more.
# redaction:
#   patterns: ['acct-\d{8}']
#   keep_typed_text: false

## How long steps and actions are kept. Totals and summaries are kept for good.
# retention: 30d
# history_retention: 400d
