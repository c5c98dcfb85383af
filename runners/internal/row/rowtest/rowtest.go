// Package rowtest tests a reader together with the recorder.
package rowtest

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners"
)

// Fixture returns a file of the package's testdata.
func Fixture(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(content)
}

func record(t testing.TB, format, text string) (*runners.Recording, error) {
	in := runners.Input{Name: "in", Open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }}
	root := filepath.VolumeName(os.TempDir()) + string(filepath.Separator)
	opts := runners.Options{Format: format, Dir: root, Getenv: func(string) string { return "" }}
	return runners.Read(t.Context(), []runners.Input{in}, opts)
}

// Documents reads text as a user would, without naming its format.
func Documents(t *testing.T, text string) (list []*events.Document) {
	t.Helper()
	recording, err := record(t, "", text)
	require.NoError(t, err)
	require.NoError(t, recording.Emit(&events.Joiner{Emit: func(d *events.Document) error {
		list = append(list, d)
		return nil
	}}))
	return list
}

// Outline gives each document's workload, quantity, status and number of observations, which a new fixture would keep.
func Outline(documents []*events.Document) (lines []string) {
	for _, d := range documents {
		_, r := d.Split()
		m := r.Measurement
		line := fmt.Sprintln(r.Workload.Name, r.Workload.Parameters, m.Quantity.Name, m.Status, len(m.Observations.Values))
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return lines
}

// Fuzz holds a reader to its promise: text is refused with its place, or gives
// events that a batch takes. The package's testdata joins the seeds.
func Fuzz(f *testing.F, format string, seeds ...string) {
	f.Helper()
	f.Setenv("PATH", "") // starting git would take most of the time
	fixtures, err := filepath.Glob(filepath.Join("testdata", "*.*"))
	require.NoError(f, err)
	for _, path := range fixtures {
		f.Add(Fixture(f, filepath.Base(path)))
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		recording, err := record(t, format, text)
		if err != nil {
			require.ErrorAs(t, err, new(*events.InputError))
			return
		}
		batch := events.NewBatch()
		require.NoError(t, recording.Emit(batch))
		require.NoError(t, batch.Close())
	})
}
