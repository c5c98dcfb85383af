package ledger_test

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/tree"
	"github.com/benchledger/benchledger/ledger/proof"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

// prove returns a proof as a stranger has it, after its trip through JSON.
func prove(s *Store, ref string) *proof.Proof {
	p, err := proof.Parse([]byte(s.JSON(Answer(s, s.Prove, ref))))
	require.NoError(s.T, err)
	return p
}

func checkpoint(s *Store) *proof.Checkpoint {
	c, err := s.Checkpoint(Background, ledger.CheckpointOptions{AsOf: s.Scope.AsOf})
	require.NoError(s.T, err)
	return c
}

// forge does what a dishonest owner can: it gives any of the log's events true hashes under a true checkpoint.
func forge(s *Store, like *proof.Proof, chosen []proof.Leaf) *proof.Proof {
	records := s.Records()
	whole := tree.Tree{Size: uint64(len(records)), Read: func(first, last uint64, visit func([]byte)) error {
		for _, r := range records[first-1 : last] {
			visit(r.Leaf)
		}
		return nil
	}}
	around, err := whole.Around(chosen)
	require.NoError(s.T, err)
	forged := *like
	forged.Events, forged.Hashes = chosen, nil
	for _, h := range around {
		forged.Hashes = append(forged.Hashes, events.Digest(h))
	}
	return &forged
}

// interleaved returns a store in which the runs a and b alternate, between other runs.
func interleaved(t *testing.T) *Store {
	s := filled(t)
	a := Judged{Key: "a", Bar: Bar(3, 2), Points: Cases("1 2 F", "4 F F")}
	b := Judged{Key: "b", By: "other", Points: Cases("9 9 9", "9 9 9")}
	s.Add(SortSpec, Declare("quick"), Declare("other"), a.Start(), b.Start())
	for i, c := range a.Cases() {
		s.Add(c, b.Cases()[i])
	}
	s.Add(a.Finish())
	s.Add(b.Finish(), Measured{Key: "later"}.With(Timed("parse", 1)))
	return s
}

func TestAProofGivesTheVerdictAsTheRunFinished(t *testing.T) {
	s := interleaved(t)
	want := s.MustRun("a")
	s.Add(Retract("a"))
	for ref, count := range map[string]int{"a": 9, "b": 9, "j1": 5} {
		p := prove(s, ref)
		shown, err := p.Check()
		require.NoError(t, err)
		assert.Len(t, p.Events, count, "the spec, and the run's own events")
		assert.Equal(t, checkpoint(s), shown.Checkpoint)
		if ref == "a" {
			assert.Equal(t, want.Verdict, shown.Verdict)
			assert.Equal(t, Each(want.Points, TallyOf), Each(shown.Points, TallyOf))
			assert.False(t, slices.ContainsFunc(p.Events, func(l proof.Leaf) bool { return bytes.Contains(l.Bytes, []byte("other")) }))
		}
	}
}

func TestAProofOfAMeasuredRunHasEveryShard(t *testing.T) {
	s := NewStore(t)
	part := func(index int, results ...*events.Result) []events.Event {
		return Measured{Key: "sharded", Shard: Shard(index, 2)}.With(results...).Part()
	}
	s.Add(part(1, Timed("parse", 1)))
	s.Add(bulky("between", 700, 2)) // more than two groups of the tree
	_, err := s.Prove(t.Context(), s.Scope, "sharded")
	assert.ErrorContains(t, err, "not finished")
	s.Add(part(2, Timed("print", 2), Timed("scan", 3)), &events.RunSealed{Run: "sharded"})
	for ref, results := range map[string]int{"sharded": 3, "between": 700} {
		shown, err := prove(s, ref).Check()
		require.NoError(t, err)
		assert.Equal(t, results, shown.Results)
	}
	assert.Equal(t, s.MustVerify().Root, checkpoint(s).Root)
}

func TestAChangedProofIsRejected(t *testing.T) {
	s := interleaved(t)
	for name, change := range map[string]func(p *proof.Proof){
		"a case's bytes": func(p *proof.Proof) {
			p.Events[4].Bytes = bytes.Replace(p.Events[4].Bytes, []byte("failed"), []byte("passed"), 1)
		},
		"a position":      func(p *proof.Proof) { p.Events[3].Position++ },
		"a case left out": func(p *proof.Proof) { p.Events = slices.Delete(p.Events, 4, 5) },
		"a case twice":    func(p *proof.Proof) { p.Events = slices.Insert(p.Events, 2, p.Events[2]) },
		"no events":       func(p *proof.Proof) { p.Events, p.Hashes = nil, []events.Digest{checkpoint(s).Root} },
		"a hash":          func(p *proof.Proof) { p.Hashes[0][0]++ },
		"a hash too many": func(p *proof.Proof) { p.Hashes = append(p.Hashes, p.Hashes[0]) },
		"the run's name":  func(p *proof.Proof) { p.Run = "b" },
		"the project":     func(p *proof.Proof) { p.Project = "other" },
		"the size":        func(p *proof.Proof) { p.Checkpoint = strings.Replace(p.Checkpoint, "\n", "\n1", 1) },
		"an older head":   func(p *proof.Proof) { p.Checkpoint = checkpoint(s.At(51)).Note },
	} {
		p := prove(s, "a")
		change(p)
		_, err := p.Check()
		assert.ErrorIs(t, err, proof.ErrFalse, name)
	}
	assert.ErrorIs(t, checkpoint(s).CheckSigner(checkpoint(NewStore(t)).PublicKey), proof.ErrFalse)
}

func TestTheOwnerCannotProveLessOrMoreThanARun(t *testing.T) {
	s := interleaved(t)
	for _, ref := range []string{"a", "m2"} {
		p := prove(s, ref)
		require.Equal(t, p, forge(s, p, p.Events))
		for i := range p.Events {
			_, err := forge(s, p, slices.Delete(slices.Clone(p.Events), i, i+1)).Check()
			assert.ErrorIs(t, err, proof.ErrFalse, "%s without event %d", ref, i)
		}
	}
	p := prove(s, "a")
	for cause, chosen := range map[string][]proof.Leaf{
		"not one of run":     slices.Insert(slices.Clone(p.Events), 3, prove(s, "b").Events[2]),
		"the run's spec and": append(prove(s, "j1").Events[:1], p.Events[1:]...),
	} {
		_, err := forge(s, p, chosen).Check()
		assert.ErrorContains(t, err, cause)
	}
}

func TestVerifySinceCatchesARewrittenHistory(t *testing.T) {
	s := filled(t)
	early, late := checkpoint(s.At(6)), checkpoint(s)
	rewritten, shorter := NewStore(t), NewStore(t)
	hashes := regexp.MustCompile(`,"tally":\{[^}]*\}|,"digest":"\w+"`) // left out, they are computed anew
	rewritten.AddJSON(hashes.ReplaceAllString(strings.Replace(s.MustLog(), "[30]", "[10]", 1), ""))
	shorter.Merge(s.At(26))
	s.Add(bulky("more", 600, 1))
	for _, c := range []struct {
		in    *Store
		since *proof.Checkpoint
		cause string
	}{
		{s, early, ""}, {s, late, ""}, {s, checkpoint(s), ""}, {s, checkpoint(s.At(0)), ""}, {s, checkpoint(s.At(512)), ""},
		{rewritten, early, ""}, {rewritten, late, "history was rewritten"}, {shorter, late, "events are gone"},
	} {
		c.in.MustVerify()
		v, err := c.in.Verify(t.Context(), ledger.VerifyOptions{Since: c.since})
		require.NoError(t, err)
		assert.Equal(t, c.cause == "", v.OK)
		assert.Contains(t, v.Since.Cause, c.cause)

		now, err := c.in.Checkpoint(t.Context(), ledger.CheckpointOptions{Since: c.since.Events})
		require.NoError(t, err)
		assert.Equal(t, c.cause == "", c.since.CheckExtension(now.Events, now.Root, now.Consistency) == nil, "with no ledger at hand")
	}
}

func TestADamagedLedgerSignsNothing(t *testing.T) {
	s := filled(t)
	slipIn(s, t, []byte("noise"))
	_, err := s.Verify(t.Context(), ledger.VerifyOptions{})
	require.NoError(t, err)
	_, err = s.Checkpoint(t.Context(), ledger.CheckpointOptions{})
	assert.ErrorAs(t, err, new(*ledger.Damage))
}
