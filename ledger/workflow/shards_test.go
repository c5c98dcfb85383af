package workflow_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/testdata/ledgertest"
)

// FuzzHandOver takes bytes for the file of a measuring job, which the job that may write must not trust.
func FuzzHandOver(f *testing.F) {
	run := ledgertest.CommitRun("c1", 1, ledgertest.OnMain, 1)
	run.Shard = ledgertest.Shard(1, 2)
	batch := events.NewBatch()
	for _, e := range run.Part() {
		e.Project = "demo"
		require.NoError(f, batch.Add(e))
	}
	seed, err := batch.AppendBinary([]byte(workflow.HandOverStart))
	require.NoError(f, err)
	require.NoError(f, new(workflow.Shards).AddFile(seed))
	f.Add(seed)
	f.Fuzz(func(t *testing.T, file []byte) {
		var shards workflow.Shards
		if shards.AddFile(file) != nil {
			return
		}
		require.True(t, shards.Count >= 0 && shards.Count <= events.MaxShards, shards.Count)
		require.Error(t, new(workflow.Shards).AddFile(file[:len(file)-1]), "a cut file")
	})
}
