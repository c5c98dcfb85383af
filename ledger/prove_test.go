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
)

// prove returns a proof as a stranger has it, after its trip through JSON.
func (s *store) prove(ref string) *proof.Proof {
	p, err := proof.Parse([]byte(s.json(answer(s, s.Prove, ref))))
	require.NoError(s.t, err)
	return p
}

func (s *store) checkpoint() *proof.Checkpoint {
	c, err := s.Checkpoint(background, ledger.CheckpointOptions{AsOf: s.scope.AsOf})
	require.NoError(s.t, err)
	return c
}

// forge does what a dishonest owner can: it gives any of the log's events true hashes under a true checkpoint.
func (s *store) forge(like *proof.Proof, chosen []proof.Leaf) *proof.Proof {
	records := s.records()
	whole := tree.Tree{Size: uint64(len(records)), Read: func(first, last uint64, visit func([]byte)) error {
		for _, r := range records[first-1 : last] {
			visit(r.Leaf)
		}
		return nil
	}}
	around, err := whole.Around(chosen)
	require.NoError(s.t, err)
	forged := *like
	forged.Events, forged.Hashes = chosen, nil
	for _, h := range around {
		forged.Hashes = append(forged.Hashes, events.Digest(h))
	}
	return &forged
}

// interleaved returns a store in which the runs a and b alternate, between other runs.
func interleaved(t *testing.T) *store {
	s := filled(t)
	a := judged{key: "a", bar: bar(3, 2), points: cases("1 2 F", "4 F F")}
	b := judged{key: "b", by: "other", points: cases("9 9 9", "9 9 9")}
	s.add(sortSpec, declare("quick"), declare("other"), a.start(), b.start())
	for i, c := range a.cases() {
		s.add(c, b.cases()[i])
	}
	s.add(a.finish())
	s.add(b.finish(), measured{key: "later"}.with(timed("parse", 1)))
	return s
}

func TestAProofGivesTheVerdictAsTheRunFinished(t *testing.T) {
	s := interleaved(t)
	want := s.run("a")
	s.add(retract("a"))
	for ref, count := range map[string]int{"a": 9, "b": 9, "j1": 5} {
		p := s.prove(ref)
		shown, err := p.Check()
		require.NoError(t, err)
		assert.Len(t, p.Events, count, "the spec, and the run's own events")
		assert.Equal(t, s.checkpoint(), shown.Checkpoint)
		if ref == "a" {
			assert.Equal(t, want.Verdict, shown.Verdict)
			assert.Equal(t, each(want.Points, tallyOf), each(shown.Points, tallyOf))
			assert.False(t, slices.ContainsFunc(p.Events, func(l proof.Leaf) bool { return bytes.Contains(l.Bytes, []byte("other")) }))
		}
	}
}

func TestAProofOfAMeasuredRunHasEveryShard(t *testing.T) {
	s := newStore(t)
	part := func(index int, results ...*events.Result) []events.Event {
		return measured{key: "sharded", shard: shard(index, 2)}.with(results...).part()
	}
	s.add(part(1, timed("parse", 1)))
	s.add(bulky("between", 700, 2)) // more than two groups of the tree
	_, err := s.Prove(t.Context(), s.scope, "sharded")
	assert.ErrorContains(t, err, "not finished")
	s.add(part(2, timed("print", 2), timed("scan", 3)), &events.RunSealed{Run: "sharded"})
	for ref, results := range map[string]int{"sharded": 3, "between": 700} {
		shown, err := s.prove(ref).Check()
		require.NoError(t, err)
		assert.Equal(t, results, shown.Results)
	}
	assert.Equal(t, s.verify().Root, s.checkpoint().Root)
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
		"no events":       func(p *proof.Proof) { p.Events, p.Hashes = nil, []events.Digest{s.checkpoint().Root} },
		"a hash":          func(p *proof.Proof) { p.Hashes[0][0]++ },
		"a hash too many": func(p *proof.Proof) { p.Hashes = append(p.Hashes, p.Hashes[0]) },
		"the run's name":  func(p *proof.Proof) { p.Run = "b" },
		"the project":     func(p *proof.Proof) { p.Project = "other" },
		"the size":        func(p *proof.Proof) { p.Checkpoint = strings.Replace(p.Checkpoint, "\n", "\n1", 1) },
		"an older head":   func(p *proof.Proof) { p.Checkpoint = s.at(51).checkpoint().Note },
	} {
		p := s.prove("a")
		change(p)
		_, err := p.Check()
		assert.ErrorIs(t, err, proof.ErrFalse, name)
	}
	assert.ErrorIs(t, s.checkpoint().CheckSigner(newStore(t).checkpoint().PublicKey), proof.ErrFalse)
}

func TestTheOwnerCannotProveLessOrMoreThanARun(t *testing.T) {
	s := interleaved(t)
	for _, ref := range []string{"a", "m2"} {
		p := s.prove(ref)
		require.Equal(t, p, s.forge(p, p.Events))
		for i := range p.Events {
			_, err := s.forge(p, slices.Delete(slices.Clone(p.Events), i, i+1)).Check()
			assert.ErrorIs(t, err, proof.ErrFalse, "%s without event %d", ref, i)
		}
	}
	p := s.prove("a")
	for cause, chosen := range map[string][]proof.Leaf{
		"not one of run":     slices.Insert(slices.Clone(p.Events), 3, s.prove("b").Events[2]),
		"the run's spec and": append(s.prove("j1").Events[:1], p.Events[1:]...),
	} {
		_, err := s.forge(p, chosen).Check()
		assert.ErrorContains(t, err, cause)
	}
}

func TestVerifySinceCatchesARewrittenHistory(t *testing.T) {
	s := filled(t)
	early, late := s.at(6).checkpoint(), s.checkpoint()
	rewritten, shorter := newStore(t), newStore(t)
	hashes := regexp.MustCompile(`,"tally":\{[^}]*\}|,"digest":"\w+"`) // left out, they are computed anew
	rewritten.addJSON(hashes.ReplaceAllString(strings.Replace(s.log(), "[30]", "[10]", 1), ""))
	shorter.merge(s.at(26))
	s.add(bulky("more", 600, 1))
	for _, c := range []struct {
		in    *store
		since *proof.Checkpoint
		cause string
	}{
		{s, early, ""}, {s, late, ""}, {s, s.checkpoint(), ""}, {s, s.at(0).checkpoint(), ""}, {s, s.at(512).checkpoint(), ""},
		{rewritten, early, ""}, {rewritten, late, "history was rewritten"}, {shorter, late, "events are gone"},
	} {
		c.in.verify()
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
	s.slipIn(t, []byte("noise"))
	_, err := s.Verify(t.Context(), ledger.VerifyOptions{})
	require.NoError(t, err)
	_, err = s.Checkpoint(t.Context(), ledger.CheckpointOptions{})
	assert.ErrorAs(t, err, new(*ledger.Damage))
}
