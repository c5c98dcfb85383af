package events

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestAnyTextMakesAFileName(t *testing.T) {
	for text, want := range map[string]string{
		"": "_", "..": "__", "-rf": "_rf", `C:\a/b`: "C__a_b", "Décode/n=1.pprof": "Décode_n=1.pprof",
		strings.Repeat("é", 300) + ".gz": "_" + strings.Repeat("é", 98) + ".gz",
	} {
		assert.Equal(t, want, FileName(text))
	}
	rapid.Check(t, func(t *rapid.T) {
		name := FileName(rapid.StringOfN(rapid.RuneFrom([]rune("./\\-aé\x00\n世")), 0, 120, -1).Draw(t, "text"))
		require.NoError(t, (&Event{Project: "p", Body: &RunAttached{RunNote: RunNote{Run: "r"}, Name: name}}).Validate())
		assert.True(t, filepath.IsLocal(name) && filepath.Base(name) == name, name)
	})
}

func TestAnAttachmentIsBounded(t *testing.T) {
	validate := func(name string, size int) error {
		return (&Event{Project: "p", Body: &RunAttached{RunNote{Run: "r"}, name, make([]byte, size)}}).Validate()
	}
	require.NoError(t, validate("a", MaxAttachmentBytes))
	require.ErrorContains(t, validate("a", MaxAttachmentBytes+1), "the limit is 4194304")
	require.ErrorContains(t, validate("a/b", 1), `"a/b" is not a plain file name`)
}
