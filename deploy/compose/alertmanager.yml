# The routes of config/prometheus/alertmanager.yml, which explains them. Alerts show on Alertmanager's own page, and go
# nowhere else until you give a receiver a webhook_configs, slack_configs or the like.
route:
  receiver: team
  group_by: [suite]
  group_wait: 90s
  group_interval: 5m
  repeat_interval: 24h
  routes:
    - matchers: ['severity="info"']
      receiver: nobody
    - matchers: ['owner="payments"']
      receiver: payments
    - matchers: ['owner="@acme/search"']
      receiver: search
    - matchers: ['severity="critical"']
      repeat_interval: 4h

receivers:
  - name: team
  - name: payments
  - name: search
  - name: nobody
