# tools/ is a module of its own, so that its dependencies stay out of the product.
MODULES := . $(patsubst %/go.mod,%,$(wildcard tools/go.mod))
GOLANGCI_LINT ?= golangci-lint

export CGO_ENABLED := 0

.PHONY: build test vet lint demo bench torture

build:
	go build -o bin/benchledger ./cmd/benchledger

test:
	for module in $(MODULES); do (cd $$module && go test ./...) || exit; done

vet:
	for module in $(MODULES); do (cd $$module && go vet ./...) || exit; done

# Needs golangci-lint 2. .ci/run installs the version that CI uses.
lint:
	for module in $(MODULES); do (cd $$module && "$(GOLANGCI_LINT)" run --allow-parallel-runners ./...) || exit; done

demo: build
	sh testdata/demo/demo.sh bin/benchledger

bench: build
	cd tools && go run ./bench -bin ../bin/benchledger

torture: build
	cd tools && go run ./torture -bin ../bin/benchledger $(TORTURE)
