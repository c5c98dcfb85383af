package runners_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners"
)

func TestEmitWritesAWholeRun(t *testing.T) {
	opts := runners.Options{Project: "codec", Version: "1.2.3", Partial: true, Labels: map[string]string{"pr": "7"}}
	recording := read(t, opts, goOutput+"--- FAIL: BenchmarkA\n--- SKIP: BenchmarkB\n")
	digest := recording.Runs[0].Revision
	assert.Equal(t, []runners.Run{{
		Key: recording.Runs[0].Key, Project: "codec", Suite: "codec", Revision: digest, Tree: events.UnknownState,
		Time: events.At(fileTime), Results: 3, Failed: 1, Skipped: 1, Machine: recording.Runs[0].Machine,
	}}, recording.Runs)
	var got []string
	list := emitted(t, recording)
	for _, e := range list {
		got = append(got, fmt.Sprint(e.Project, " ", e.Body.Type(), " ", e.Origin))
	}
	assert.Equal(t, []string{
		"codec part.opened in1:5", "codec context.declared in1:5", "codec result.recorded in1:5",
		"codec result.recorded in1:7", "codec result.recorded in1:8", "codec run.sealed in1:5",
	}, got)
	assert.True(t, list[0].Body.(*events.PartOpened).Partial)
	assert.Equal(t, &events.RunSealed{Run: recording.Runs[0].Key}, list[5].Body)

	d := documents(t, recording)[0]
	assert.Equal(t, events.Producer{Name: "benchledger/go", Version: "1.2.3", MappingVersion: "go/v1"}, d.Producer)
	assert.JSONEq(t, `{"pr":"7"}`, d.Provenance.Labels.String())
	assert.Equal(t, "ns/op", d.Provenance.OriginalUnit)
}

func TestFileInput(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "my bench.txt")
	require.NoError(t, os.WriteFile(path, []byte(goOutput), 0o600))
	require.NoError(t, os.Chtimes(path, fileTime, fileTime))
	in, err := runners.FileInput(path)
	require.NoError(t, err)
	var progress int64
	recording, err := runners.Read(t.Context(), []runners.Input{in}, isolated(runners.Options{Progress: func(n int64) { progress = n }}))
	require.NoError(t, err)
	assert.Equal(t, in.Size, progress)
	p := documents(t, recording)[0].Provenance
	assert.Equal(t, "file:my%20bench.txt", p.SourcePayloadURI)
	assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256([]byte(goOutput))), p.SourcePayloadSHA256)
	assert.Equal(t, events.At(fileTime), p.StartedAt)

	_, err = runners.FileInput(dir)
	require.EqualError(t, err, dir+": is a folder, not a file")
	_, err = runners.FileInput(path + ".gone")
	require.ErrorIs(t, err, os.ErrNotExist)
}

func TestStartTime(t *testing.T) {
	now, given := fileTime.Add(time.Hour), fileTime.Add(2*time.Hour)
	pipe := inputs(goOutput)
	pipe[0].ModTime = time.Time{}
	recording, err := runners.Read(t.Context(), pipe, isolated(runners.Options{Now: func() time.Time { return now }}))
	require.NoError(t, err)
	assert.Equal(t, events.At(now), recording.Runs[0].Time)

	const timed = "name,value,unit,time\na,1,s,2025-01-01\n"
	assert.Equal(t, "2025-01-01T00:00:00Z", read(t, runners.Options{}, timed).Runs[0].Time.String())
	assert.Equal(t, events.At(given), read(t, runners.Options{Time: given}, timed).Runs[0].Time)
}

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, text)
	require.NoError(t, errors.Join(err, w.Close()))
	return packed.String()
}

func TestEveryFormatIsDetectedHoweverItWasSaved(t *testing.T) {
	for format, text := range map[string]string{
		"go":     goOutput,
		"csv":    "name,value,unit\nBenchmarkDécode,55.76,ns\n",
		"gab":    "[\n{\"name\": \"Décode\",\n\"value\": 55.76, \"unit\": \"ns\"}]\n",
		"benchx": marshal(t, first(t, runners.Options{}, goOutput)) + "\n",
	} {
		want := first(t, runners.Options{Format: format}, text)
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		require.NoError(t, err)
		stamped := "2026-01-05T10:00:00.1234567Z \x1b[32m" + strings.ReplaceAll(text, "\n", "\x1b[0m\n2026-01-05T10:00:01.1234567Z ")
		for _, saved := range []string{text, wide, gzipped(t, wide), stamped, "```text\n" + text + "```\n"} {
			got := first(t, runners.Options{}, saved)
			assert.Equal(t, want.Producer, got.Producer)
			assert.Equal(t, want.Coordinates, got.Coordinates)
			assert.Equal(t, want.Measurement, got.Measurement)
		}
	}
}

func TestRefusals(t *testing.T) {
	noise := strings.Repeat("go: downloading example.org/dependency v1.0.0\n", 10_000)
	packed := gzipped(t, goOutput+noise)
	for _, c := range []struct{ text, want string }{
		{"", "in2: no benchmark results found: the file is empty"},
		{"PASS\nok  \texample.org/codec\t0.004s\n", "in2: no benchmark results found in any known format"},
		{"FAIL\texample.org/codec [build failed]\n", "in2: no benchmark results found in the format go (in2:1: package example.org/codec ran no benchmarks: build failed)"},
		{"name,value,unit\n", "in2: no benchmark results found in the format csv"},
		{"PK\x03\x04rest", "save it as CSV"},
		{noise + "BenchmarkA 10 fast ns/op\n", `in2:10001: BenchmarkA: the value "fast" is not a number`},
		{"name,value,unit\na,1,s\n" + strings.Repeat("n", 5000) + ",1,s\n", "in2:3: result.recorded: workload.name is 5000 bytes long"},
		{packed[:len(packed)-20], "the gzip data is cut short"},
	} {
		_, err := tryRead(t, runners.Options{}, goOutput, c.text)
		require.ErrorContains(t, err, c.want)
		require.ErrorAs(t, err, new(*events.InputError))
	}
}

func TestBadOptions(t *testing.T) {
	history := dataJS(`"a": [` + entry(1, 1) + "," + entry(2, 2) + "]")
	for want, opts := range map[string]runners.Options{
		`"xml" is not a format; give one of asv, `:   {Format: "xml"},
		`run "a b" holds white space`:                {Run: "a b"},
		"--run names one run, and the input holds 2": {Run: "r"},
		"--shard is for a part of one run":           {Shard: events.Shard{Index: 1, Count: 2}},
		"too far in the past":                        {Time: time.Date(1, 2, 3, 0, 0, 0, 0, time.UTC)},
	} {
		_, err := tryRead(t, opts, history)
		require.ErrorContains(t, err, want)
	}
}

func TestInputsThatCannotBeRead(t *testing.T) {
	_, err := runners.Read(t.Context(), []runners.Input{{Name: "huge", Size: 3 << 30}}, runners.Options{})
	require.EqualError(t, err, "huge: the file is larger than 2 GiB; split it")

	broken := errors.New("disk fault")
	for _, text := range []string{goOutput, "name,value,unit\na,1,s\n", `[{"name":"a","value":1,"unit":"s"}]`} {
		_, err = runners.Read(t.Context(), []runners.Input{{Name: "in", Open: func() (io.ReadCloser, error) {
			return io.NopCloser(io.MultiReader(strings.NewReader(text+strings.Repeat("\n", 300_000)), iotest.ErrReader(broken))), nil
		}}}, runners.Options{})
		require.ErrorIs(t, err, broken)
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = runners.Read(ctx, inputs(goOutput), runners.Options{})
	require.Equal(t, context.Canceled, err)
}

func TestWarnings(t *testing.T) {
	assert.Equal(t, []string{"nothing was measured: every benchmark failed or was skipped"},
		read(t, runners.Options{}, "--- FAIL: BenchmarkA\n").Warnings)
	assert.Equal(t, []string{"in1: the file is not UTF-8, and was read as Windows-1252"},
		read(t, runners.Options{}, "name,value,unit\nD\xe9code,1,\xb5s\n").Warnings)
	assert.Equal(t, []string{"in2: passed over, since it is the same as in1"}, read(t, runners.Options{}, goOutput, goOutput).Warnings)

	many := read(t, runners.Options{}, "name,value,unit\na,1,s\n"+strings.Repeat("a,NaN,s\n", 80)).Warnings
	require.Len(t, many, 51)
	assert.Equal(t, "in1: and 30 more warnings", many[50])
}

func TestSeveralFilesAreOneRun(t *testing.T) {
	recording := read(t, runners.Options{Suite: "my suite"}, goOutput, "name,value,unit\na,1,s\n")
	require.Len(t, recording.Runs, 1)
	list := documents(t, recording)
	require.Len(t, list, 2)
	assert.Equal(t, "benchledger/csv", list[1].Producer.Name)
	assert.Equal(t, list[0].Revision, list[1].Revision)
	assert.Equal(t, "my%20suite", list[1].Coordinates.Subject.Name)
}

func TestHistoriesAreOldestFirst(t *testing.T) {
	recording := read(t, runners.Options{}, dataJS(`"Suite A": [`+entry(1, 5)+","+entry(2, 3)+","+entry(2, 3)+"]", `"b": [`+entry(2, 4)+"]"))
	var got []string
	for _, run := range recording.Runs {
		got = append(got, run.Suite+" "+run.Revision[:2]+" "+run.Time.String())
	}
	assert.Equal(t, []string{"Suite%20A 22 2026-01-03T06:00:00Z", "b 22 2026-01-04T06:00:00Z", "Suite%20A 11 2026-01-05T06:00:00Z"}, got)
	require.Len(t, recording.Warnings, 1)
	assert.Contains(t, recording.Warnings[0], "repeats an earlier entry exactly")
	assert.True(t, emitted(t, recording)[0].Body.(*events.PartOpened).Imported)
	d := documents(t, recording)[0]
	assert.Equal(t, "2026-01-02T00:00:00Z", d.Revision.NativeTime.String())
	assert.Equal(t, "https://example.org/codec", d.Source.URI)

	const header = "name,value,unit,revision,time\n"
	runs := read(t, runners.Options{}, header+"a,1,s,new,2026-01-02\na,1,s,old,2026-01-01\n", header+"b,1,s,new,2026-01-02\n").Runs
	require.Len(t, runs, 2)
	assert.Equal(t, []string{"old", "new"}, []string{runs[0].Revision, runs[1].Revision})
	assert.Equal(t, 2, runs[1].Results)
}

func TestSuiteOptionNeverMergesSuites(t *testing.T) {
	a, b, opts := `"a": [`+entry(1, 1)+"]", `"b": [`+entry(1, 2)+"]", runners.Options{Suite: "s"}
	assert.Equal(t, "s", read(t, opts, dataJS(a)).Runs[0].Suite)
	runs := read(t, opts, dataJS(a, b)).Runs
	assert.Equal(t, []string{"s/a", "s/b"}, []string{runs[0].Suite, runs[1].Suite})
}

func TestMachine(t *testing.T) {
	hosted := env("GITHUB_ACTIONS=true", "RUNNER_ENVIRONMENT=github-hosted")
	for name, c := range map[string]struct {
		opts             runners.Options
		identity, system string
	}{
		"from the file": {runners.Options{}, `{"arch":"amd64","cpu":"Example CPU","os":"linux"}`, ""},
		"named":         {runners.Options{Machine: "lab 1"}, `{"name":"lab 1"}`, `{"arch":"amd64","cpu":"Example CPU","os":"linux"}`},
		"hosted":        {runners.Options{Getenv: hosted}, `{"arch":"amd64","os":"linux","provider":"github-actions"}`, `{"cpu":"Example CPU"}`},
		"self-hosted": {
			runners.Options{Getenv: env("GITHUB_ACTIONS=true", "RUNNER_ENVIRONMENT=self-hosted")},
			`{"arch":"amd64","cpu":"Example CPU","os":"linux"}`, "",
		},
	} {
		got := first(t, c.opts, goOutput).Coordinates.Environment
		assert.Equal(t, "benchledger/machine/v1", got.SchemaVersion, name)
		assert.Equal(t, c.identity, got.Identity.String(), name)
		assert.Equal(t, c.system, got.System.String(), name)
	}
}

func TestRawGoOutputContinuesAnImportedSeries(t *testing.T) {
	imported := first(t, runners.Options{}, dataJS(`"codec": [{"commit": {"id": "abc"}, "date": 1, "tool": "go", "benches": [
		{"name": "BenchmarkDecode (example.org/codec)", "value": 55.76, "unit": "ns/op", "extra": "1000 times\n8 procs"}]}]`))
	raw := first(t, runners.Options{Suite: "codec", Getenv: env("GITHUB_ACTIONS=true")}, goOutput)
	raw.Coordinates.Environment.System = events.Object{}
	assert.Equal(t, imported.Coordinates, raw.Coordinates)
	assert.Equal(t, imported.Measurement, raw.Measurement)
}

func TestTextChangesOnlyTheEncoding(t *testing.T) {
	r, err := runners.Text(strings.NewReader(gzipped(t, "\uFEFF\x1b[1mµ\r\n")))
	require.NoError(t, err)
	got, err := io.ReadAll(r)
	require.NoError(t, err)
	assert.Equal(t, "\x1b[1mµ\r\n", string(got))
}
