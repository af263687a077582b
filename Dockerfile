# Any image with Rust, a C compiler, a static libc and a `nobody` account will do.
ARG BUILDER=rust:1.95-bookworm

FROM ${BUILDER} AS build
WORKDIR /src
COPY Cargo.toml Cargo.lock build.rs ./
COPY src src
RUN cargo rustc --release --locked --bin certwire -- -C target-feature=+crt-static \
    && cp target/release/certwire /certwire

FROM scratch
# kustomize and kpt pass `--user nobody`, by name.
COPY --from=build /etc/passwd /etc/passwd
COPY --from=build /certwire /certwire
# By number, so that Kubernetes can verify runAsNonRoot.
USER 65534:65534
ENTRYPOINT ["/certwire"]
