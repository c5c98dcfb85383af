# tools/ is a module of its own, so that its dependencies stay out of the product.
MODULES := . $(patsubst %/go.mod,%,$(wildcard tools/go.mod))
# ./... leaves out what is under testdata.
TEST_SUPPORT := ./testdata/ledgertest
GOLANGCI_LINT ?= golangci-lint

export CGO_ENABLED := 0
# The linter's cache holds paths, so one that another checkout filled reports files that are not here.
export GOLANGCI_LINT_CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/benchledger-lint-cache/$(firstword $(shell pwd -P | cksum))

.PHONY: build test vet lint demo bench torture dist

build:
	go build -o bin/benchledger ./cmd/benchledger

test:
	for module in $(MODULES); do (cd $$module && go test ./...) || exit; done

vet:
	for module in $(MODULES); do (cd $$module && go vet ./...) || exit; done
	go vet $(TEST_SUPPORT)

# Needs golangci-lint 2. .ci/run installs the version that CI uses.
lint:
	for module in $(MODULES); do (cd $$module && "$(GOLANGCI_LINT)" run --allow-parallel-runners ./...) || exit; done
	"$(GOLANGCI_LINT)" run --allow-parallel-runners $(TEST_SUPPORT)

demo: build
	sh testdata/demo/demo.sh bin/benchledger

# Needs PostgreSQL and a C compiler. BENCH=-help lists the sections and flags.
bench: build
	cd tools && go run ./bench -bin ../bin/benchledger $(BENCH)

torture: build
	cd tools && go test ./torture -v -count 1 -failfast -timeout 0 -args -bin ../../bin/benchledger $(TORTURE)

# PLATFORMS=linux/amd64 makes one archive.
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
dist: build
	rm -rf dist
	cd tools && go run ./dist -root .. -bin ../bin/benchledger -out ../dist $(PLATFORMS)
