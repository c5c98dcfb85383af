package runners

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALocalTimeIsNotTakenForTheFuture(t *testing.T) {
	written := time.Date(2026, 1, 5, 10, 0, 0, 0, time.UTC)
	for stated, want := range map[string]time.Duration{
		"2026-01-05 19:00:00": 0, "2026-01-05 09:00:00": -time.Hour, "2026-01-07 10:00:00": 48 * time.Hour,
		"2026-01-05T19:00:00Z": 9 * time.Hour, "2026-01-05T19:00:00+01:00": 8 * time.Hour,
	} {
		for _, text := range []string{
			"name,value,unit,time\na,1,s," + stated + "\n",
			`{"context":{"date":"` + stated + `"},"benchmarks":[{"name":"a","iterations":1,"real_time":1,"cpu_time":1,"time_unit":"ns"}]}`,
		} {
			open := func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }
			read, err := Read(t.Context(), []Input{{Name: "f", Open: open, ModTime: written}}, Options{Foreign: true})
			require.NoError(t, err)
			assert.Equal(t, want, read.Runs[0].Time.Std().Sub(written), text)
		}
	}
}
