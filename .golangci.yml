version: "2"
linters:
  default: none
  enable:
    - bodyclose
    - depguard
    - errcheck
    - errorlint
    - exhaustive
    - govet
    - ineffassign
    - misspell
    - nolintlint
    - rowserrcheck
    - sqlclosecheck
    - staticcheck
    - unconvert
    - unused
  settings:
    exhaustive:
      default-signifies-exhaustive: true
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      rules:
        small-binary:
          files: ["!$test", "!**/e2e/**"]
          deny:
            - {pkg: text/template, desc: "a template makes the linker keep every exported method, which adds 5 MB"}
            - {pkg: html/template, desc: "a template makes the linker keep every exported method, which adds 5 MB"}
        domain-is-pure:
          files: ["**/domain/**", "!$test"]
          deny:
            - {pkg: net/http, desc: the domain knows no HTTP}
            - {pkg: database/sql, desc: the domain knows no SQL}
            - {pkg: os/exec, desc: the domain starts no process}
            - {pkg: plughost/server, desc: imports point inward}
            - {pkg: plughost/handlers, desc: imports point inward}
            - {pkg: plughost/storage, desc: imports point inward}
        domain-layer-1:
          files: ["**/domain/plugin/**", "**/domain/jsonquote/**", "!$test"]
          deny:
            - {pkg: plughost/domain, desc: a domain package imports only from the layers above its own}
        domain-layer-2:
          files: ["**/domain/cluster/**", "**/domain/event/**", "**/domain/manual/**", "**/domain/bus/**", "**/domain/search/**", "**/domain/stylesheet/**", "!$test"]
          list-mode: lax
          allow: [plughost/domain/plugin, plughost/domain/cluster]
          deny:
            - {pkg: plughost/domain, desc: a domain package imports only from the layers above its own}
        domain-layer-3:
          files: ["**/domain/format/**", "**/domain/interaction/**", "!$test"]
          list-mode: lax
          allow: [plughost/domain/plugin, plughost/domain/cluster, plughost/domain/event, plughost/domain/manual, plughost/domain/format/]
          deny:
            - {pkg: plughost/domain, desc: a domain package imports only from the layers above its own}
        domain-layer-4:
          files: ["**/domain/setup/**", "**/domain/permission/**", "!$test"]
          deny:
            - {pkg: plughost/domain/setup, desc: same layer}
            - {pkg: plughost/domain/permission, desc: same layer}
            - {pkg: plughost/domain/broker, desc: lower layer}
            - {pkg: plughost/domain/registry, desc: lower layer}
            - {pkg: plughost/domain/call, desc: lower layer}
        domain-services:
          files: ["**/domain/media/**", "**/domain/files/**", "**/domain/models/**", "**/domain/ui/**", "**/domain/theme/**", "**/domain/contribution/**", "!$test"]
          deny:
            - {pkg: plughost/domain/broker, desc: lower layer}
            - {pkg: plughost/domain/registry, desc: lower layer}
            - {pkg: plughost/domain/call, desc: lower layer}
        domain-layer-5:
          files: ["**/domain/broker/**", "**/domain/registry/**", "!$test"]
          deny:
            - {pkg: plughost/domain/broker, desc: same layer}
            - {pkg: plughost/domain/registry, desc: same layer}
            - {pkg: plughost/domain/call, desc: lower layer}
        domain-layer-6:
          files: ["**/domain/importer/**", "!$test"]
          deny:
            - {pkg: plughost/domain/call, desc: same layer}
        handlers:
          files: ["**/handlers/**", "!$test"]
          deny:
            - {pkg: plughost/server, desc: handlers call the domain only}
            - {pkg: plughost/storage, desc: handlers call the domain only}
        storage:
          files: ["**/storage/**", "!$test"]
          deny:
            - {pkg: plughost/server, desc: storage serves the domain only}
            - {pkg: plughost/handlers, desc: storage serves the domain only}
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [plughost]
