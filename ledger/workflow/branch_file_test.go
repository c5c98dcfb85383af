package workflow_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/workflow"
	"github.com/benchledger/benchledger/testdata/ledgertest"
)

func someLeaves(t ledgertest.Tester) (leaves []byte) {
	s := ledgertest.NewStore(t)
	s.Add(ledgertest.Lineage("", "c1"), ledgertest.CommitRun("c1", 1, ledgertest.OnMain, 1))
	s.Add(&events.ChangeAccepted{Selection: s.Choose("c1", "")})
	require.NoError(t, s.Log(ledgertest.Background, ledger.LogFilter{}, func(r *events.Record) error {
		leaves = events.AppendLeaf(leaves, r.Leaf, r.BatchSize > 0)
		return nil
	}))
	return leaves
}

func TestEveryCutAndEveryFlipOfAFileIsNamed(t *testing.T) {
	f := workflow.PackFile(1, someLeaves(t))
	batches, err := workflow.ReadFile(f.Path, f.Data, "")
	require.NoError(t, err)
	require.Len(t, batches, 2)
	for i := range f.Data {
		flipped := bytes.Clone(f.Data)
		flipped[i] ^= 1
		for _, data := range [][]byte{f.Data[:i], flipped} {
			batches, err := workflow.ReadFile(f.Path, data, "")
			require.ErrorContains(t, err, f.Path)
			require.Nil(t, batches)
		}
	}
}

// The checksum in a name is no defence against whoever can push, so it is made to fit.
func FuzzBranchFile(f *testing.F) {
	leaves := someLeaves(f)
	f.Add(leaves, true)
	f.Add(workflow.PackFile(1, leaves).Data, false)
	f.Fuzz(func(t *testing.T, data []byte, pack bool) {
		if pack {
			data = workflow.PackFile(1, data).Data
		}
		name := "batches/0000/000001" + workflow.NameEnd(data)
		batches, err := workflow.ReadFile(name, data, "demo")
		if err != nil {
			require.ErrorAs(t, err, new(*events.InputError))
			require.True(t, strings.HasPrefix(err.Error(), name), err)
			require.Nil(t, batches)
		}
		for _, b := range batches {
			require.NotEmpty(t, b.Heads(), "a batch that a push could not know again")
			for _, err := range b.Drafts() {
				require.NoError(t, err)
			}
		}
	})
}
