package proof

import (
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/require"
)

func fixture(tb testing.TB, name string) []byte {
	text, err := os.ReadFile("../../testdata/" + name)
	require.NoError(tb, err)
	return text
}

func FuzzSigned(f *testing.F)        { fuzzSigned(f, "format1/", "j1.proof") }
func FuzzSignedContest(f *testing.F) { fuzzSigned(f, "format2/", "spring.proof") }

// fuzzSigned reads a text as a proof and as a checkpoint. Without the private key,
// it must not be made to show anything but what the seeds show.
func fuzzSigned(f *testing.F, folder, proof string) {
	key := strings.TrimSpace(string(fixture(f, folder+"ledger.pub")))
	sound, err := Parse(fixture(f, folder+proof))
	require.NoError(f, err)
	want, err := sound.Check()
	require.NoError(f, err)
	early, err := ParseCheckpoint(fixture(f, folder+"early.checkpoint"))
	require.NoError(f, err)
	asJSON, err := json.Marshal(early)
	require.NoError(f, err)
	f.Add(fixture(f, folder+proof))
	f.Add([]byte(early.Note))
	f.Add(asJSON)
	roots := map[uint64]string{early.Events: early.Root.String(), want.Checkpoint.Events: want.Checkpoint.Root.String()}

	f.Fuzz(func(t *testing.T, text []byte) {
		if c, err := ParseCheckpoint(text); err == nil && c.CheckSigner(key) == nil {
			require.Equal(t, roots[c.Events], c.Root.String())
		}
		p, err := Parse(text)
		if err != nil {
			return
		}
		if shown, err := p.Check(); err == nil && shown.Checkpoint.CheckSigner(key) == nil {
			require.Equal(t, want.Records, shown.Records)
			require.Equal(t, want.Project+" "+want.Contest, shown.Project+" "+shown.Contest)
			require.Equal(t, want.Outcome, shown.Outcome)
		}
	})
}
