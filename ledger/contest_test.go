package ledger_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

var spring = events.OfContest{Contest: "spring"}

// openSpring opens a contest with a submission of ann's. Its files are those of its project alone.
func openSpring(s *Store) *events.ContestOpened {
	secret, archive := sha256.Sum256([]byte(s.Scope.Project)), []byte("the bundle of "+s.Scope.Project)
	for _, file := range [][]byte{secret[:], archive} {
		_, err := s.PutPrivate(Background, s.Scope.Project, file)
		require.NoError(s.T, err)
	}
	opened := &events.ContestOpened{
		OfContest: spring, Spec: SortSpec.Spec, Category: events.Latency, Machines: []string{"m1", "m2"}, PerHour: 9, Commitment: sha256.Sum256(secret[:]),
		Judging: events.Judging{Bundle: events.Bundle{ID: "b1"}, Archive: sha256.Sum256(archive), Plan: Judged{Points: Cases("1")}.Start().Plan},
	}
	s.Add(SortSpec, opened)
	_, err := s.Submit(Background, s.Scope.Project, ledger.Entry{Contest: "spring", Entrant: "ann", Key: "k", Archive: []byte("code for " + s.Scope.Project)})
	require.NoError(s.T, err)
	return opened
}

func annsRun(key, machine, cpu string) []events.Event {
	run := Judged{Key: key, By: "ann", Machine: machine, Category: events.Latency, Points: Cases("1")}
	started := run.Start()
	started.Contest, started.Hardware = "spring", &events.Hardware{CPU: cpu, Cores: 1}
	return EventsOf(started, run.Cases(), run.Finish())
}

func annsReport(round uint64, result events.JobResult) *events.JobReported {
	return &events.JobReported{OfContest: spring, Job: events.Job{Entrant: "ann", Submission: 1, Machine: "m1", Round: round}, JobResult: result}
}

func judgedAs(run string) events.JobResult {
	return events.JobResult{State: events.JobJudged, Run: run}
}

func reportTo(l ledger.API, s *Store, items ...any) error {
	_, err := l.ReportJob(Background, ledger.JobQueue{Project: s.Scope.Project, Contest: "spring", Machine: "m1"}, s.MustBatch(items...))
	return err
}

func TestAJudgeAppendsNoRunBesideItsJob(t *testing.T) {
	s := NewStore(t)
	openSpring(s)
	judge := Team(t, s, ledger.Grant{Name: "bench", Role: ledger.RoleJudge})[0]
	stray := annsRun("stray", "m2", "made up")
	assert.ErrorIs(t, reportTo(judge, s, stray, annsReport(1, events.JobResult{State: events.JobUnbuilt})), ledger.ErrInvalid)
	assert.ErrorIs(t, reportTo(judge, s, stray, annsRun("r1", "m1", "a"), annsReport(1, judgedAs("r1"))), ledger.ErrInvalid)
	require.NoError(t, reportTo(judge, s, annsRun("r1", "m1", "a"), annsReport(1, judgedAs("r1"))))
	assert.ErrorIs(t, reportTo(judge, s, stray, annsReport(1, judgedAs("r1"))), ledger.ErrInvalid)
}

func TestAPublicHashOpensNoPrivateFile(t *testing.T) {
	s := NewStore(t)
	hidden, other := openSpring(s), s.In(t, "other")
	own := openSpring(other)
	team := Team(t, s, ledger.Grant{Name: "bench", Role: ledger.RoleJudge}, ledger.Grant{Name: "tenant", Role: ledger.RoleAdmin, Project: "other"})
	code := events.Digest(sha256.Sum256([]byte("code for " + s.Scope.Project)))
	for _, hash := range []events.Digest{hidden.Commitment, hidden.Archive, code} {
		assert.ErrorIs(t, reportTo(team[0], other, annsReport(1, events.JobResult{State: events.JobUnbuilt, Output: hash})), ledger.ErrForbidden)
		for _, naming := range []events.Body{
			&events.ContestRejudged{OfContest: spring, Round: 2, Judging: events.Judging{Bundle: own.Bundle, Archive: hash, Plan: own.Plan}},
			&events.SubmissionReceived{OfContest: spring, Entrant: "bo", Key: "k", Archive: hash},
		} {
			_, err := team[1].Append(Background, other.MustBatch(naming))
			assert.ErrorIs(t, err, ledger.ErrForbidden)
		}
	}
	failed := annsReport(1, events.JobResult{State: events.JobUnbuilt, Output: events.Digest{1}})
	assert.NoError(t, reportTo(team[0], s, failed))
	assert.ErrorIs(t, reportTo(team[0], other, failed), ledger.ErrForbidden)
	_, err := team[1].Append(Background, other.MustBatch(&events.ContestRejudged{OfContest: spring, Round: 2, Judging: own.Judging}))
	assert.NoError(t, err)
}

func TestARejudgeReplacesARetractedRunAndAMachine(t *testing.T) {
	s := NewStore(t)
	opened := openSpring(s)
	waiting := func() int {
		standings, err := s.ContestStandings(Background, s.Scope, "spring", ledger.SpecFilter{Machine: "m1"})
		require.NoError(t, err)
		return standings.Waiting
	}
	require.NoError(t, reportTo(s.Ledger, s, annsRun("r1", "m1", "old"), annsReport(1, judgedAs("r1"))))
	assert.Equal(t, 0, waiting())
	s.Add(Retract("r1"))
	assert.Equal(t, 1, waiting())

	s.Refuses("contest rejudge", annsRun("r2", "m1", "new"))
	s.Add(&events.ContestRejudged{OfContest: spring, Round: 2, Judging: opened.Judging})
	require.NoError(t, reportTo(s.Ledger, s, annsRun("r2", "m1", "new"), annsReport(2, judgedAs("r2"))))
	assert.Equal(t, 0, waiting())
}

func lostPrivateFiles(s *Store) int {
	v, err := s.Verify(Background, ledger.VerifyOptions{})
	require.NoError(s.T, err)
	return len(v.LostFiles)
}

// cutShort ends each reading of the log with an error.
type cutShort struct{ *ledger.Ledger }

func (l cutShort) Entries(ctx context.Context, after uint64, visit func([]byte) error) error {
	return errors.Join(l.Ledger.Entries(ctx, after, visit), io.ErrUnexpectedEOF)
}

func TestABackupThatIsCutShortHasTheFilesThatItNames(t *testing.T) {
	s, backup := NewStore(t), filepath.Join(t.TempDir(), "backup")
	openSpring(s)
	_, err := ledger.Backup(Background, cutShort{s.Ledger}, backup, ledger.Options{})
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	restored, err := ledger.Restore(Background, backup, t.TempDir(), ledger.Options{})
	require.NoError(t, err)
	assert.Equal(t, 3, restored.Files)
}

func TestAMergedContestStaysWithItsOwnLedger(t *testing.T) {
	s, mirror := NewStore(t), NewStore(t)
	opened := openSpring(s)
	mirror.Clock.Store(s.Clock.Load())
	mirror.Merge(s)
	assert.Zero(t, lostPrivateFiles(mirror))
	backup := filepath.Join(t.TempDir(), "backup")
	_, err := ledger.Backup(Background, mirror.Ledger, backup, ledger.Options{})
	require.NoError(t, err)
	_, err = ledger.Restore(Background, backup, t.TempDir(), ledger.Options{})
	require.NoError(t, err)
	_, err = mirror.Submit(Background, s.Scope.Project, ledger.Entry{Contest: "spring", Key: "k", Archive: []byte("nobody would judge it")})
	assert.ErrorContains(t, err, "merged from another ledger")
	_, err = mirror.TakeJob(Background, ledger.JobQueue{Project: s.Scope.Project, Contest: "spring", Machine: "m1"})
	assert.ErrorContains(t, err, "merged from another ledger")

	require.NoError(t, os.RemoveAll(s.Path("private")))
	assert.Equal(t, 3, lostPrivateFiles(s), "its own ledger must have them")
	_, err = s.Private(Background, s.Scope.Project, opened.Archive)
	assert.ErrorIs(t, err, ledger.ErrNotFound, "a judge does not wait for it")
}

func TestAStoreThatMovesIntoAnotherTakesItsContestAlong(t *testing.T) {
	from, to := NewStore(t), NewStore(t)
	openSpring(from)
	from.MustClose()
	to.MustClose()
	require.NoError(t, ledger.Move(Background, from.Dir, to.Dir, ledger.Options{}))
	to.Open()
	_, err := to.CloseContest(Background, to.Scope.Project, "spring")
	require.NoError(t, err)
	files, err := to.PrivateFiles(Background)
	require.NoError(t, err)
	assert.Len(t, files, 3)
	assert.Zero(t, lostPrivateFiles(to))
}

func TestAContestWhoseRunsWouldBeRefusedDoesNotOpen(t *testing.T) {
	s := NewStore(t)
	opened, other := openSpring(s), s.In(t, "other")
	other.Add(Measured{Key: "m"}.With(Edit(Timed("w", 1), func(r *events.Result) { r.Measurement.Quantity.Unit = "ms" })).Events())
	other.Refuses(`has the unit "ms"`, SortSpec, opened)
}
