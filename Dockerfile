# Any Debian-based image with Node 20.19 or later under /usr/local, and a user with id 1000.
ARG BASE=node:24-bookworm-slim

FROM ${BASE} AS build
# SQLite's addon is compiled where its binary cannot be downloaded.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends g++ make python3 \
  && rm -rf /var/lib/apt/lists/*
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts \
  && npm_config_nodedir=/usr/local npm rebuild better-sqlite3 \
  && cd node_modules/better-sqlite3 \
  && rm -rf deps build/Release/obj build/Release/obj.target build/Release/*.a
COPY tsconfig.json ./
COPY scripts/build.js scripts/
COPY src src
RUN node scripts/build.js && npm prune --omit=dev --ignore-scripts

FROM ${BASE}
LABEL org.opencontainers.image.title="testrun-exporter" \
  org.opencontainers.image.description="Turns test results into OpenTelemetry traces and Prometheus metrics" \
  org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /app/dist /app/dist
COPY LICENSE package.json deploy/docker/healthcheck.js /app/
COPY deploy/docker/config.yaml /etc/testrun-exporter/
RUN ln -s /app/dist/cli/main.js /usr/local/bin/testrun-exporter \
  && install -d -o 1000 -g 1000 /var/lib/testrun-exporter \
  && install -d /results
ENV NODE_ENV=production \
  TESTRUN_CONFIG=/etc/testrun-exporter/config.yaml \
  TESTRUN_HOST=0.0.0.0 \
  TESTRUN_PORT=9464 \
  TESTRUN_STATE_DIR=/var/lib/testrun-exporter
# A number, so that Kubernetes can tell that it is not root.
USER 1000:1000
VOLUME /var/lib/testrun-exporter
EXPOSE 9464
HEALTHCHECK --interval=30s --timeout=10s --start-period=30s CMD ["node", "/app/healthcheck.js"]
ENTRYPOINT ["testrun-exporter"]
CMD ["serve"]
