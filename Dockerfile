FROM golang:1.26-bookworm AS build
WORKDIR /source
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN make dist VERSION="$VERSION"

# Many plugins and MCP servers need Node.js.
FROM node:22-bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates git tini \
    && rm -rf /var/lib/apt/lists/* \
    && install -d -o node -g node -m 0700 /data /shared
COPY --from=build /source/dist/plughost /usr/local/bin/plughost
USER node
ENV PLUGHOST_DATA_DIR=/data PLUGHOST_ADDR=0.0.0.0:7466
VOLUME /data
EXPOSE 7466
HEALTHCHECK CMD ["plughost", "health"]
ENTRYPOINT ["tini", "--", "plughost"]
CMD ["serve"]
