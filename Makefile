TOOLS := $(CURDIR)/.tools
GOLANGCI := $(TOOLS)/golangci-lint-v2.15.0
OAPI := $(TOOLS)/oapi-codegen-v2.9.0
DEADCODE := $(TOOLS)/deadcode-v0.53.0
CONFORMANCE := $(CURDIR)/e2e/conformance/node_modules/.bin/conformance
GENERATED := handlers/rest/api.gen.go web/src/api/schema.gen.ts web/dist domain/search/pinyin.gen.txt go.mod go.sum
# Property tests take the same inputs on every run; set another seed to explore.
export RAPID_SEED ?= 1

.PHONY: build test test-go test-race test-browser lint generate check-generated cross soak soak-limits soak-crashes soak-mixed fuzz dist test-dist bench bench-calls bench-host bench-wide bench-cluster conformance conformance-server conformance-client

build:
	go build -o bin/plughost ./cmd/plughost

test: test-go test-browser

# The race detector is kept out of QuickJS, which runs on one thread and which it would slow tenfold, and out of
# scrypt and the parsers that every test's host runs as it starts. GOFLAGS also reaches the tests' own build of the binary.
UNRACED := modernc.org go.yaml.in github.com/santhosh-tekuri github.com/pressly golang.org/x/crypto filippo.io
GO_TEST = OAPI_CODEGEN=$(OAPI) go test -vet=off -parallel 4 -timeout 30m
RACE = GOFLAGS="$(GOFLAGS) $(UNRACED:%=-gcflags=%/...=-race=false)" $(GO_TEST) -race
# A host under the detector takes several times as long. So of the end-to-end tests, `make test` has it watch those in which much happens at once.
CONCURRENT := Soak|SIGTERM|P0|Matrix|While|Starve|Flood|InputPastALimit|KilledHost|ByEveryWay|RunsOnce|RunOnce
test-go: $(OAPI)
	$(RACE) $$(go list ./... | grep -vx plughost/e2e)
	$(RACE) ./e2e -run '$(CONCURRENT)'
	$(GO_TEST) ./e2e -skip '$(CONCURRENT)'

test-race: $(OAPI)
	$(RACE) ./...

test-browser: build
	@if command -v npm >/dev/null; then \
		$(MAKE) --no-print-directory node_modules && \
		go build -o bin/ ./e2e/standin/cmd/tlsproxy ./e2e/standin/cmd/idp && \
		PLUGHOST_BIN=$(CURDIR)/bin/plughost TLSPROXY_BIN=$(CURDIR)/bin/tlsproxy IDP_BIN=$(CURDIR)/bin/idp npm test; \
	else \
		echo "*** SKIPPED: the browser and TypeScript SDK tests need Node.js and Chromium ***"; test -z "$$CI"; \
	fi

# deadcode also type-checks the other systems' files, in a sixth of the time that compiling them takes.
lint: $(GOLANGCI) $(DEADCODE) node_modules
	$(GOLANGCI) run ./...
	unreached=$$($(DEADCODE) ./cmd/plughost) && printf %s "$$unreached" && test -z "$$unreached"
	GOOS=darwin GOARCH=arm64 $(DEADCODE) ./cmd/plughost >/dev/null
	GOOS=windows GOARCH=amd64 $(DEADCODE) ./cmd/plughost >/dev/null
	npm run lint

generate: $(OAPI) node_modules
	$(OAPI) -config handlers/rest/oapi-codegen.yaml openapi.yaml
	npm run generate
	go generate ./domain/search
	go mod tidy

check-generated: generate
	@git status --short -- $(GENERATED) | awk '{ print } END { if (NR) { print "These are out of date: run make generate, and commit."; exit 1 } }'

# Without cgo, which only SQLite needs, so no C cross-compiler is needed.
cross:
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go build -o /dev/null ./cmd/plughost
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 go build -o /dev/null ./cmd/plughost

# The long forms of tests that `make test` runs briefly. The race detector's own memory would not fit the cap on memory.
soak: soak-limits soak-crashes soak-mixed

soak-limits:
	go test ./e2e -count=1 -run 'InputPastALimit|Starve'

soak-crashes:
	PLUGHOST_CRASH_ROUNDS=500 go test ./e2e -count=1 -v -timeout 30m -run TestAKilledHostKeeps

soak-mixed:
	go test ./e2e -count=1 -v -timeout 40m -run '^TestSoak$$' -soak 20m

# Every fuzz target in turn. Only this module is instrumented, so the rest comes from the build cache.
# An input that fails is saved in its package's testdata/fuzz, where `make test` replays it.
FUZZTIME ?= 30s
fuzz:
	@set -e; for package in $$(git grep -l --untracked '^func Fuzz' -- '*_test.go' | xargs -n 1 dirname | sort -u); do \
		go test -c -o $(TOOLS)/fuzz.test '-gcflags=plughost/...=-d=libfuzzer' ./$$package; \
		for target in $$(cd $$package && $(TOOLS)/fuzz.test -test.list '^Fuzz'); do \
			echo "$$package $$target"; \
			(cd $$package && $(TOOLS)/fuzz.test -test.run '^$$' -test.fuzz "^$$target\$$" -test.fuzztime $(FUZZTIME) \
				-test.fuzzminimizetime 100x -test.fuzzcachedir $(TOOLS)/corpus/$$package); \
		done; \
	done

# One binary for this system, and an archive of it. On Linux it is static, so it runs on any distribution.
VERSION ?= $(shell git describe --tags --always --dirty)
SYSTEM = $(shell go env GOOS)-$(shell go env GOARCH)
PROGRAM = plughost$(shell go env GOEXE)
dist:
	rm -rf dist
	CGO_ENABLED=1 go build -trimpath -tags netgo,osusergo,sqlite_omit_load_extension -o dist/$(PROGRAM) \
		-ldflags '-s -w -X main.release=$(VERSION) $(if $(findstring linux,$(SYSTEM)),-extldflags -static)' ./cmd/plughost
	cp -R README.md openapi.yaml docs deploy dist
	cd dist && tar -czf plughost-$(VERSION)-$(SYSTEM).tar.gz $(PROGRAM) README.md openapi.yaml docs deploy

# The archive's binary, and the one that `go install` makes from a clone of the last commit.
test-dist: dist
	PLUGHOST_ARCHIVE=$(CURDIR)/dist/plughost-$(VERSION)-$(SYSTEM).tar.gz go test -count=1 -v ./e2e/shipped

# PEERS, the absolute path of a file like bench/peers.example.json, adds other gateways. An iteration is one turn for each contestant.
BENCH = go test ./bench -timeout 30m -run '^$$' -bench
bench: bench-calls bench-host bench-wide bench-cluster

bench-calls: node_modules
	$(BENCH) '(Gateways|GhostBesideNodeServer|Routes)/(100B|64KiB)$$' -benchtime 15x
	$(BENCH) 'Gateways/(64KiB-|5MB)' -benchtime 3x
	$(BENCH) 'CrowdedCalls' -benchtime 15x
	$(BENCH) 'BenchmarkCalls' -benchtime 3x

bench-host:
	$(BENCH) 'GhostFirstCall' -benchtime 21x
	$(BENCH) 'CrowdedSavedKey' -benchtime 200x
	$(BENCH) 'Crowded(Start|FirstCall|Card|ToolChange)|AuditQuery' -benchtime 100x
	$(BENCH) 'Ghost(Memory|Idle)|Crowded(Idle|5000)' -benchtime 3x

bench-wide: build node_modules
	$(BENCH) 'Wide|InstallPackage' -benchtime 5x
	$(BENCH) 'Host|Search|Bus|Bridge|GhostPayloads' -benchtime 1s
	go build -o bin/tlsproxy ./e2e/standin/cmd/tlsproxy
	PLUGHOST_BIN=$(CURDIR)/bin/plughost TLSPROXY_BIN=$(CURDIR)/bin/tlsproxy node bench/console.js

# MEMBERS is the size of the team.
MEMBERS ?= 1000
bench-cluster:
	$(BENCH) 'ClusterCalls' -benchtime 15x
	$(BENCH) 'ClusterResume' -benchtime 300x
	$(BENCH) 'ClusterTeam' -benchtime 15x -members $(MEMBERS)

# The official MCP suite, which needs Node.js 22.
conformance: conformance-server conformance-client

conformance-server: e2e/conformance/node_modules
	CONFORMANCE_BIN=$(CONFORMANCE) go test -count=1 -v ./e2e/conformance/server

# The suite starts every scenario at once, each with a host of its own, hence the timeout.
conformance-client: e2e/conformance/node_modules build
	go build -o bin/conformance-client ./e2e/conformance/client
	$(CONFORMANCE) client --suite all --timeout 180000 --command "$(CURDIR)/bin/conformance-client $(CURDIR)/bin/plughost" \
		--expected-failures e2e/conformance/client/expected-failures.yml

e2e/conformance/node_modules: e2e/conformance/package-lock.json
	cd $(@D) && npm ci --no-audit --no-fund
	touch $@

node_modules: package-lock.json
	npm ci --no-audit --no-fund
	touch $@

$(TOOLS)/golangci-lint-%:
	GOBIN=$(TOOLS) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$*
	mv $(TOOLS)/golangci-lint $@

$(TOOLS)/deadcode-%:
	GOBIN=$(TOOLS) go install golang.org/x/tools/cmd/deadcode@$*
	mv $(TOOLS)/deadcode $@

$(TOOLS)/oapi-codegen-%:
	GOBIN=$(TOOLS) go install github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen@$*
	mv $(TOOLS)/oapi-codegen $@
