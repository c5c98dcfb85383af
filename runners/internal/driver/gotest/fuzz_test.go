package gotest

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzFlags writes out a command that was taken apart, which must then mean the same.
func FuzzFlags(f *testing.F) {
	f.Add("-run ^$ -bench . --test.benchtime=5x -tags a,b -race -skip B -benchmem ./... -args -size 3")
	f.Fuzz(func(t *testing.T, line string) {
		in, ok := parse(append([]string{"go", "test"}, strings.Split(line, " ")...))
		if !ok {
			return
		}
		argv := slices.Concat([]string{"go", "test"}, in.build, in.packages)
		for name, value := range in.values {
			argv = append(argv, "-"+name+"="+value)
		}
		again, ok := parse(slices.Concat(argv, []string{"-args"}, in.kept))
		require.True(t, ok)
		require.Equal(t, in, again)
	})
}
