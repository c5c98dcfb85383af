package runners_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners"
)

func job(run, name string) func(string) string {
	return env("GITHUB_ACTIONS=true", "GITHUB_RUN_ID="+run, "GITHUB_RUN_ATTEMPT=1", "GITHUB_JOB="+name)
}

// If one of these changes, every ledger stores again the files that it already holds.
func TestDefaultKeysNeverChange(t *testing.T) {
	opts := runners.Options{Project: "codec", Revision: "v1"}
	assert.Equal(t, []string{"f15fe0bb56880a3d"}, keys(read(t, opts, goOutput)))
	opts.Getenv = job("7", "bench")
	assert.Equal(t, []string{"0b9f69949f1881c4"}, keys(read(t, opts, goOutput)))
	opts.Shard = events.Shard{Index: 1, Count: 2}
	assert.Equal(t, []string{"50cb869cd8736510"}, keys(read(t, opts, goOutput)))
	assert.Equal(t, []string{"0252eb937f36e328"}, keys(read(t, runners.Options{}, dataJS(`"a": [`+entry(1, 1)+"]"))))
	assert.Equal(t, []string{"3770442ba501e202"}, keys(read(t, runners.Options{Machine: "m"}, "name,value,unit,revision,time\na,1,ms,r1,2026-01-01\n")))
}

func TestWhatAKeyDependsOn(t *testing.T) {
	opened := func(opts runners.Options, text string) events.Body { return emitted(t, read(t, opts, text))[0].Body }
	assert.Equal(t, opened(runners.Options{Revision: "v1"}, goOutput), opened(
		runners.Options{Revision: "v1", Version: "9", Time: time.Unix(1e9, 0), Labels: map[string]string{"a": "b"}},
		"build noise\n"+goOutput,
	))

	seen := map[string]bool{read(t, runners.Options{Revision: "v1"}, strings.ReplaceAll(goOutput, "55.76", "55.77")).Runs[0].Key: true}
	for _, opts := range []runners.Options{
		{Revision: "v1"}, {Revision: "v2"}, {Revision: "v1", Project: "p", Suite: "default"}, {Revision: "v1", Suite: "s"},
		{Revision: "v1", Machine: "m"}, {Revision: "v1", Getenv: job("1", "a")}, {Revision: "v1", Getenv: job("1", "b")},
	} {
		key := read(t, opts, goOutput).Runs[0].Key
		assert.False(t, seen[key], "%+v", opts)
		seen[key] = true
	}
	assert.Equal(t, []string{"mine"}, keys(read(t, runners.Options{Run: "mine"}, goOutput)))
}

func TestAGrownHistoryKeepsItsKeys(t *testing.T) {
	old := keys(read(t, runners.Options{}, dataJS(`"a": [`+entry(1, 1)+"]")))
	grown := keys(read(t, runners.Options{Getenv: job("1", "a")}, dataJS(`"a": [`+entry(1, 1)+","+entry(1, 2)+"]", `"b": [`+entry(1, 3)+"]")))
	require.Len(t, grown, 3)
	assert.Equal(t, old, grown[:1])
}

func TestShardsMeet(t *testing.T) {
	shard := func(index int, pipeline, name string) []string {
		opts := runners.Options{Revision: "v1", Shard: events.Shard{Index: index, Count: 2}, Getenv: job(pipeline, name)}
		return keys(read(t, opts, strings.NewReplacer("Decode", "Decode"+name, "Example CPU", name).Replace(goOutput)))
	}
	assert.Equal(t, shard(1, "7", "A"), shard(2, "7", "B"))
	assert.NotEqual(t, shard(1, "7", "A"), shard(1, "8", "A"))

	_, err := tryRead(t, runners.Options{Shard: events.Shard{Index: 1, Count: 2}}, goOutput)
	require.ErrorContains(t, err, "give --revision or --run")
}
