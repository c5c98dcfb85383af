package ledger_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

// sameContest is the part of [TestConformance] on contests. Only batches that the test makes have the same ids on both sides.
func sameContest(t *testing.T, here *Store, same func(method, want string, call func(ledger.API) (any, error))) {
	s, ctx, of := here.Scope, Background, events.OfContest{Contest: "a/b"}
	secret, packed := events.Digest{7}, []byte("\x1f\x8b looks compressed")
	for _, file := range [][]byte{secret[:], packed} {
		same("PutPrivate", events.Digest(sha256.Sum256(file)).String(), func(l ledger.API) (any, error) { return l.PutPrivate(ctx, s.Project, file) })
	}
	var archive bytes.Buffer
	zipper := gzip.NewWriter(&archive)
	w := tar.NewWriter(zipper)
	require.NoError(t, errors.Join(w.WriteHeader(&tar.Header{Name: "fherma.toml"}), w.Close(), zipper.Close()))
	code := archive.Bytes()
	opening := here.MustBatch(&events.ContestOpened{
		OfContest: of, Spec: SortSpec.Spec, Category: events.Latency, Machines: []string{"m 2"}, PerHour: 1, Commitment: sha256.Sum256(secret[:]),
		Judging: events.Judging{Bundle: events.Bundle{ID: "b"}, Archive: sha256.Sum256(packed), Plan: []events.Sample{{Point: events.Point{"N": "1", "L": "1"}, Seeds: []uint64{1}}}},
	})
	same("Append", `"events":1`, func(l ledger.API) (any, error) { return l.Append(ctx, opening) })
	same("ProveContest", `"complete":"all events`, func(l ledger.API) (any, error) { return l.ProveContest(ctx, s, of.Contest) })
	same("PrivateFiles", `"kind":"secret"`, func(l ledger.API) (any, error) { return l.PrivateFiles(ctx) })
	for hash, want := range map[events.Digest]string{sha256.Sum256(packed): `"H4sg`, {1}: "is not found"} {
		same("Private", want, func(l ledger.API) (any, error) { return l.Private(ctx, s.Project, hash) })
	}
	for _, try := range [][2]string{{"k", `"submission":1`}, {"k", `"submission":1`}, {"other", "is refused"}} {
		same("Submit", try[1], func(l ledger.API) (any, error) {
			return l.Submit(ctx, s.Project, ledger.Entry{Contest: of.Contest, Key: try[0], Archive: code})
		})
	}
	same("Queue", `"entrant":"tester"`, func(l ledger.API) (any, error) { return l.Queue(ctx, s, of.Contest) })
	q := ledger.JobQueue{Project: s.Project, Contest: of.Contest, Machine: "m 2"}
	same("TakeJob", `[true,false,true]`, func(l ledger.API) (any, error) {
		first, err := l.TakeJob(ctx, q)
		require.NoError(t, err)
		second, err := l.TakeJob(ctx, q)
		require.NoError(t, err)
		return []bool{first.Job != nil, second.Job != nil, l.RenewJob(ctx, q, ledger.Lease{Lease: first.Lease}) == nil}, nil
	})
	same("RenewJob", "is invalid", func(l ledger.API) (any, error) {
		return nil, l.RenewJob(ctx, q, ledger.Lease{Lease: "benchledger.log"})
	})
	for _, try := range [][2]string{{"first", `"events":1`}, {"second", "counts once"}} {
		report := here.MustBatch(&events.JobReported{
			OfContest: of, Job: events.Job{Entrant: "tester", Submission: 1, Machine: q.Machine, Round: 1}, JobResult: events.JobResult{State: events.JobUnbuilt, Note: try[0]},
		})
		same("ReportJob", try[1], func(l ledger.API) (any, error) { return l.ReportJob(ctx, q, report) })
	}
	same("CloseContest", `"events":1`, func(l ledger.API) (any, error) { return l.CloseContest(ctx, s.Project, of.Contest) })
	same("Contests", secret.String(), func(l ledger.API) (any, error) { return l.Contests(ctx, s) })
	same("Contest", `"final_seeds":[`, func(l ledger.API) (any, error) { return l.Contest(ctx, s, of.Contest) })
	same("Submissions", `"build-failed"`, func(l ledger.API) (any, error) {
		return l.Submissions(ctx, s, of.Contest, ledger.SubmissionFilter{Number: 1})
	})
	same("ContestStandings", `"final":true`, func(l ledger.API) (any, error) { return l.ContestStandings(ctx, s, of.Contest, ledger.SpecFilter{}) })
}
