FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY Cargo.toml Cargo.lock build.rs ./
COPY src src
RUN cargo build --locked --release

FROM debian:bookworm-slim
# `diff --base` calls git.
RUN apt-get update && apt-get install --yes --no-install-recommends git && rm -rf /var/lib/apt/lists/*
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/target/release/shiftcheck /usr/local/bin/
USER 65532:0
ENTRYPOINT ["shiftcheck"]
