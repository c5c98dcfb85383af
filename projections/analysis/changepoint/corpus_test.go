package changepoint

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// matched counts the labels that have a finding of their own within five points.
func matched(labels, found []int) float64 {
	unused, count := slices.Clone(found), 0.0
	for _, label := range slices.Compact(slices.Sorted(slices.Values(labels))) {
		distance := func(i int) int { return max(i-label, label-i) }
		slices.SortFunc(unused, func(a, b int) int { return cmp.Or(distance(a)-distance(b), a-b) })
		if len(unused) > 0 && distance(unused[0]) <= 5 {
			unused, count = unused[1:], count+1
		}
	}
	return count
}

// The score is van den Burg and Williams' F1, in which every series starts with a change.
func TestCorpusLabelledSeries(t *testing.T) {
	root := os.Getenv("BENCHLEDGER_CORPUS")
	if root == "" {
		t.Skip("BENCHLEDGER_CORPUS does not name a folder of real benchmark output")
	}
	for name, least := range map[string]float64{"mozilla.jsonl": 0.9, "tcpd.jsonl": 0.7} {
		text, err := os.ReadFile(filepath.Join(root, "labelled", name))
		require.NoError(t, err)
		var total, count float64
		for line := range bytes.Lines(text) {
			var series struct {
				Values  []float64        `json:"values"`
				Changes map[string][]int `json:"changes"`
			}
			require.NoError(t, json.Unmarshal(line, &series))
			found := append(indexes(Noisy(series.Values, onePercent)), 0)
			var anyones []int
			var recall float64
			for _, labels := range series.Changes {
				labels = append(labels, 0)
				anyones = append(anyones, labels...)
				recall += matched(labels, found) / float64(len(labels)*len(series.Changes))
			}
			precision := matched(anyones, found) / float64(len(found))
			total, count = total+2*precision*recall/(precision+recall), count+1
		}
		t.Logf("%s: F1 %.3f over %v series", name, total/count, count)
		assert.GreaterOrEqual(t, total/count, least, name)
	}
}
