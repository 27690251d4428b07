version: 2
project_name: pipelark

before:
  hooks:
    - go run ./tools/extras .extras

builds:
  - main: ./cmd/pipelark
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X github.com/pipelark/pipelark/internal/cli.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]

archives:
  - formats: [tar.gz]
    format_overrides:
      - { goos: windows, formats: [zip] }
    files:
      - LICENSE
      - README.md
      - CHANGELOG.md
      - docs
      - examples
      - schemas
      - { src: .extras/THIRD_PARTY_NOTICES, strip_parent: true }
      - { src: .extras/pipelark.*, dst: completions, strip_parent: true }

nfpms:
  - formats: [deb]
    description: Runs Azure Data Factory, Synapse and Fabric pipelines unchanged
    homepage: https://github.com/pipelark/pipelark
    maintainer: The Pipelark project
    license: Apache-2.0
    section: database
    recommends: [ca-certificates]
    contents:
      - { src: LICENSE, dst: /usr/share/doc/pipelark/copyright }
      - { src: README.md, dst: /usr/share/doc/pipelark/README.md }
      - { src: CHANGELOG.md, dst: /usr/share/doc/pipelark/CHANGELOG.md }
      - { src: .extras/THIRD_PARTY_NOTICES, dst: /usr/share/doc/pipelark/THIRD_PARTY_NOTICES }
      - { src: docs, dst: /usr/share/doc/pipelark/docs, type: tree }
      - { src: examples, dst: /usr/share/doc/pipelark/examples, type: tree }
      - { src: schemas, dst: /usr/share/doc/pipelark/schemas, type: tree }
      - { src: .extras/pipelark.bash, dst: /usr/share/bash-completion/completions/pipelark }
      - { src: .extras/pipelark.zsh, dst: /usr/share/zsh/vendor-completions/_pipelark }
      - { src: .extras/pipelark.fish, dst: /usr/share/fish/vendor_completions.d/pipelark.fish }

changelog:
  disable: true # CHANGELOG.md is written for users
