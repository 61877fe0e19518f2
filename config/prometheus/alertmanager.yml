# An example. Put your own owners in the routes, and your own receivers in place of the webhooks.
route:
  # Takes all that no owner's route takes, such as the alerts about a whole suite.
  receiver: team
  # One message for each suite and receiver, since an outage raises many alerts, with many causes.
  group_by: [suite]
  # Longer than Prometheus's evaluation_interval, so that the alerts of one run arrive together.
  group_wait: 90s
  # A further breakage is a new alert, and sends a new message within this time.
  group_interval: 5m
  # An alert about a nightly suite cannot change before the next night.
  repeat_interval: 24h
  routes:
    - matchers: ['severity="info"']
      receiver: nobody
    # One route for each owner, named as in the tests, owners.rules or CODEOWNERS.
    - matchers: ['owner="payments"']
      receiver: payments
    - matchers: ['owner="@acme/search"']
      receiver: search
    - matchers: ['severity="critical"']
      repeat_interval: 4h

receivers:
  - name: team
    webhook_configs:
      - url: http://127.0.0.1:5001/
        send_resolved: true
  - name: payments
    webhook_configs:
      - url: http://127.0.0.1:5001/payments
        send_resolved: true
  - name: search
    webhook_configs:
      - url: http://127.0.0.1:5001/search
        send_resolved: true
  # These alerts still show on Alertmanager's own page.
  - name: nobody
