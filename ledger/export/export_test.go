package export_test

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/export"
	"github.com/benchledger/benchledger/ledger/server"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

type row struct {
	Run       string    `parquet:"run"`
	Name      string    `parquet:"name"`
	StartedAt time.Time `parquet:"started_at,timestamp(microsecond)"`
	Status    string    `parquet:"status"`
	Retracted bool      `parquet:"retracted"`
	Value     *float64  `parquet:"value"`
	Sample    *int64    `parquet:"sample"`
	Included  bool      `parquet:"included"`
}

func (r row) String() string {
	text := r.Run + " " + r.Name
	if r.Value != nil {
		text += fmt.Sprint(" ", *r.Value)
	}
	if r.Retracted {
		text += " retracted"
	}
	return text
}

func write(t *testing.T, l ledger.Reader, s ledger.Scope, o export.Options) ([]byte, export.Summary) {
	var file bytes.Buffer
	summary, err := export.Write(t.Context(), l, s, o, &file)
	require.NoError(t, err)
	return file.Bytes(), summary
}

func read(t *testing.T, s *Store, o export.Options) ([]row, export.Summary) {
	o.Format = export.Parquet
	file, summary := write(t, s, s.Scope, o)
	rows, err := parquet.Read[row](bytes.NewReader(file), int64(len(file)))
	require.NoError(t, err)
	require.Len(t, rows, summary.Rows)
	return rows, summary
}

const hostile = "=cmd(\"a\",\n'é')"

func varied(t *testing.T) (s *Store, beforeRetractions uint64) {
	s = NewStore(t)
	trimmed := Timed("a", 1, 3, 900)
	trimmed.Measurement.Observations.Details = []*events.ObservationDetail{nil, nil, {Included: new(false), ExclusionReason: "warm-up"}}
	s.Add(Measured{Key: "r1", Day: 1, Minute: 5}.With(trimmed, Timed(events.Token(hostile), 0), Timed("broken")))
	s.Add(Measured{Key: "r2", Order: 2}.With(Timed("a", 5)))
	s.In(t, "other").Add(Measured{Key: "elsewhere"}.With(Timed("a", 7)))
	beforeRetractions = s.Add(SortSpec, Declare("quick"), Judged{Key: "j", By: "quick", Points: []string{"4"}}).Position
	s.Add(Judged{Key: "unfinished", By: "quick", Points: []string{"4"}}.Start())
	s.Add(Retract("r2"), &events.ResultsRetracted{Selection: s.Choose("r1", "a")})
	return s, beforeRetractions
}

func TestParquetHasEachResultOrEachSample(t *testing.T) {
	s, before := varied(t)
	rows, summary := read(t, s, export.Options{})
	assert.Equal(t, []string{"r1 a 2 retracted", "r1 " + hostile + " 0", "r1 broken", "r2 a 5 retracted"}, Each(rows[:4], row.String))
	assert.Equal(t, "error", rows[2].Status)
	assert.True(t, Minute(5).Std().Equal(rows[0].StartedAt))
	assert.Equal(t, export.Summary{Rows: 4 + len(s.MustResults("j")), Runs: 3, Retracted: 2, Position: uint64(len(s.Records()))}, summary)

	rows, _ = read(t, s, export.Options{Samples: true})
	assert.Equal(t, []string{"r1 a 1 retracted", "r1 a 3 retracted", "r1 a 900 retracted", "r1 " + hostile + " 0", "r1 broken"}, Each(rows[:5], row.String))
	assert.Equal(t, []bool{true, true, false}, Each(rows[:3], func(r row) bool { return r.Included }))
	assert.Equal(t, []*int64{new(int64(3)), new(int64(1)), nil}, Each(rows[2:5], func(r row) *int64 { return r.Sample }))

	_, summary = read(t, s.At(before), export.Options{})
	assert.Zero(t, summary.Retracted)
	assert.Equal(t, before, summary.Position)
	_, err := export.Write(t.Context(), s, s.At(before).Scope, export.Options{After: before + 1}, io.Discard)
	assert.ErrorContains(t, err, "the log ends at")
}

func TestAServerGivesTheSameCSVAndTextStaysText(t *testing.T) {
	s, _ := varied(t)
	address, _ := s.Serve(server.Options{})
	for _, o := range []export.Options{{Format: export.CSV}, {Format: export.CSV, Samples: true}} {
		here, summary := write(t, s, s.Scope, o)
		there, _ := write(t, Dial(t, address, ledger.DialOptions{}), s.Scope, o)
		assert.Equal(t, string(here), string(there))
		lines, err := csv.NewReader(bytes.NewReader(here)).ReadAll()
		require.NoError(t, err)
		assert.Len(t, lines, summary.Rows+1)
		assert.Contains(t, Each(lines, func(line []string) string { return line[13] }), "'"+hostile)
	}
}

// Replacing each run's rows by those of the latest file that has it gives the whole table.
func TestExportsAfterAPositionAddUpToTheWhole(t *testing.T) {
	s, random := NewStore(t), rand.New(rand.NewPCG(1, 2))
	s.Add(SortSpec, Declare("quick"))
	byRun := func(rows []row) map[string][]string {
		all := map[string][]string{}
		for _, r := range rows {
			all[r.Run] = append(all[r.Run], r.String())
		}
		return all
	}
	have, after, repeated := map[string][]string{}, uint64(0), 0
	var retractions []uint64
	for step := range 60 {
		key := fmt.Sprint("r", random.IntN(4))
		var correction events.Body
		switch _, err := s.Run(t.Context(), s.Scope, key); {
		case err != nil || step%3 == 0:
			s.Add(Measured{Key: key, Shard: Shard(1+random.IntN(2), 2)}.With(Timed("a", float64(step)), Timed("b", 1)))
		case step%7 == 0:
			s.Add(Judged{Key: fmt.Sprint("j", step), By: "quick", Bundle: "b", Points: []string{"4"}})
		case step == 31:
			correction = &events.BundleRetracted{Bundle: "b", Reason: "wrong"}
		case step%2 == 0 && len(retractions) > 0:
			s.Add(s.Revoke(retractions[0]))
			retractions = retractions[1:]
		case random.IntN(2) == 0:
			correction = Retract(key)
		default:
			correction = &events.ResultsRetracted{Selection: s.Choose(key, "a")}
		}
		if correction != nil {
			if receipt, err := s.Try(correction); err == nil && receipt.Events > 0 {
				retractions = append(retractions, receipt.Position)
			}
		}
		rows, summary := read(t, s, export.Options{After: after})
		require.True(t, summary.Runs <= 1 || step >= 31, "only what changed is written")
		maps.Copy(have, byRun(rows))
		after, repeated = summary.Position, repeated+summary.Repeated
		whole, _ := read(t, s, export.Options{})
		require.Equal(t, byRun(whole), have, "step %d", step)
	}
	assert.Greater(t, repeated, 20)
	rows, _ := read(t, s, export.Options{After: after})
	assert.Empty(t, rows)
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no room") }

func TestAFailedWriteIsAnError(t *testing.T) {
	s, _ := varied(t)
	for _, format := range []export.Format{export.Parquet, export.CSV} {
		_, err := export.Write(t.Context(), s, s.Scope, export.Options{Format: format}, fullDisk{})
		assert.ErrorContains(t, err, "no room")
	}
}

func TestDuckDBReadsBothFormatsAlike(t *testing.T) {
	if _, err := exec.LookPath("duckdb"); err != nil {
		t.Skip("duckdb is not installed")
	}
	s, _ := varied(t)
	dir := t.TempDir()
	ask := func(query string) string {
		cmd := exec.Command("duckdb", "-csv", "-noheader", "-nullvalue", "null", "-c", query)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, string(out))
		return strings.TrimSpace(string(out))
	}
	for _, samples := range []bool{true, false} {
		for _, format := range []export.Format{export.Parquet, export.CSV} {
			file, _ := write(t, s, s.Scope, export.Options{Format: format, Samples: samples})
			require.NoError(t, os.WriteFile(filepath.Join(dir, "t"+string(format)), file, 0o600))
		}
		// The union gives the columns of CSV their types.
		assert.Equal(t, ask("FROM 't.parquet'"), ask("(FROM 't.parquet' LIMIT 0) UNION ALL BY NAME SELECT * REPLACE (ltrim(name, '''') AS name) FROM 't.csv'"))
	}
	assert.Equal(t, fmt.Sprintf("2.0,1.0,3.0,2,true,null,%d", Minute(5).Std().UnixMicro()),
		ask("SELECT value, min, max, samples, retracted, branch, epoch_us(started_at) FROM 't.parquet' WHERE run = 'r1' AND name = 'a'"))
}
