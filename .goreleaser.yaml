version: 2
project_name: bpfstack

before:
  hooks:
    - go generate ./...
    - bash .ci/notices .release/THIRD_PARTY_NOTICES.txt

builds:
  - main: ./cmd/bpfstack
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=true]
    ldflags: ["-s -w -X main.version=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    wrap_in_directory: true
    builds_info: &entry
      owner: root
      group: root
      mtime: "{{ .CommitDate }}"
    files:
      - {src: README.md, info: *entry}
      - {src: docs/*, info: *entry}
      - {src: .release/THIRD_PARTY_NOTICES.txt, strip_parent: true, info: *entry}

checksum:
  name_template: checksums.txt

# The archives are left in dist/ for whoever publishes them.
release:
  disable: true
changelog:
  disable: true
