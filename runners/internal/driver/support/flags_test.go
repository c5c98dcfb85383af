package support_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/runners/internal/driver/support"
)

// FuzzFlags holds a command line to losing no word, and a flag that is taken out to leaving the others as they were.
func FuzzFlags(f *testing.F) {
	f.Add("bench -j4 --package a -q --package=b - -- --other=c -j")
	flags := support.Flags{Switches: "-q --quiet", Options: "-j --package"}
	f.Fuzz(func(t *testing.T, line string) {
		words := strings.Split(line, " ")
		args, known := flags.Split(words)
		require.Equal(t, words, args.Words())
		rest := args.Without("--package")
		require.Len(t, args.Only("--package"), len(args)-len(rest))
		again, stillKnown := flags.Split(rest.Words())
		require.ElementsMatch(t, rest, again)
		require.True(t, stillKnown || !known)
	})
}
