package gotest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestParseSortsTheFlags(t *testing.T) {
	in, ok := parse(strings.Fields("/opt/go/bin/go test -run ^$ ./a -tags fast --bench=X -race -benchmem -test.benchtime 30x -count 5 -skip Y ./b -args -size 3"))
	assert.True(t, ok)
	assert.Equal(t, []string{"-tags=fast", "-race"}, in.build)
	assert.Equal(t, []string{"-test.benchmem", "-test.skip=Y", "-size", "3"}, in.kept)
	assert.Equal(t, []string{"./a", "./b"}, in.packages)
	assert.Equal(t, 30, in.iterations())
}

func TestWhatCannotBeHonouredIsRunWhole(t *testing.T) {
	for _, line := range []string{"go test ./...", "go run . -bench .", "go test -bench", "go test -bench . -exec qemu", "go test -C sub -bench .", "go test -bench . a_test.go", "go test -bench . -size 3"} {
		assert.False(t, Driver.Drives(strings.Fields(line), "."), line)
	}
}
