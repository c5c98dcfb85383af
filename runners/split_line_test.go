//go:build unix

package runners

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSplitLineUsesAShellOnlyWhereOneIsNeeded(t *testing.T) {
	assert.Equal(t, []string{"go", "test", "-run", "^$", "-bench=a b", "", "./..."}, SplitLine(` go test -run '^$' -bench="a b" '' ./...`))
	for _, line := range []string{"A=1 ./bench", "make && ./bench", "./bench $N", "./bench *.dat", `./bench "$N"`, "./bench >out", "~/bench", `a b\ c`} {
		assert.Equal(t, []string{"sh", "-c", line}, SplitLine(line))
	}
	assert.Equal(t, []string{"sh", "-e", "-c", "a\nb"}, SplitLine("a\nb\n"))
}
