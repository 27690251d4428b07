FROM golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
ENV CGO_ENABLED=0
RUN go build -trimpath -ldflags "-s -w -X github.com/pipelark/pipelark/internal/cli.release=$VERSION" -o /out/pipelark ./cmd/pipelark \
 && go run ./tools/extras /out \
 && mkdir /empty

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/pipelark /src/LICENSE /out/THIRD_PARTY_NOTICES /
COPY --from=build --chown=65532:65532 /empty /tmp
COPY --from=build --chown=65532:65532 /empty /state
USER 65532:65532
ENV PIPELARK_STATE=/state
VOLUME /state
WORKDIR /factory
EXPOSE 8080
ENTRYPOINT ["/pipelark"]
CMD ["serve", "--listen", ":8080"]
