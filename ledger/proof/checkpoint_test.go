package proof

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestACheckpointHoldsWhateverItsLineEnds(t *testing.T) {
	note := string(fixture(t, "format2/early.checkpoint"))
	for _, end := range []string{"\n", "\r\n", "\r", " \t\n"} {
		c, err := ParseCheckpoint([]byte(strings.ReplaceAll(note, "\n", end)))
		require.NoError(t, err, "%q", end)
		require.Equal(t, note, c.Note)
	}
}
