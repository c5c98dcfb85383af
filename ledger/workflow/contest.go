package workflow

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/contests"
	"github.com/benchledger/benchledger/runners/bundle"
)

// Operator is what running a contest needs of a ledger.
type Operator interface {
	Appender
	DryRun(ctx context.Context, b *events.Batch) (ledger.Receipt, error)
	PutPrivate(ctx context.Context, project string, data []byte) (events.Digest, error)
}

// PackedBundle is a bundle that is ready for a contest.
type PackedBundle struct {
	archive []byte
	spec    events.SpecDeclared
	judging events.Judging
}

// PackBundle reads the bundle in a folder, without the paths in exclude.
func PackBundle(dir string, exclude ...string) (*PackedBundle, error) {
	b, err := bundle.Open(dir)
	if err != nil {
		return nil, err
	}
	var p PackedBundle
	p.archive, p.spec, p.judging, err = b.Pack(exclude...)
	p.judging.Archive = hashOf(p.archive)
	return &p, err
}

// UsualPerHour is how many submissions an entrant may make in an hour, unless the operator says otherwise.
const UsualPerHour = 60

// OpenContest pins a contest, and commits to new final seeds. The rules give its name, machines, category, deadline and rate.
func OpenContest(ctx context.Context, l Operator, project string, rules events.ContestOpened, b *PackedBundle) (ledger.Receipt, error) {
	var secret events.Digest
	_, _ = rand.Read(secret[:]) // it never fails
	rules.Spec, rules.Judging, rules.Commitment = b.spec.Spec, b.judging, hashOf(secret[:])
	rules.Category, rules.PerHour = cmp.Or(rules.Category, events.Latency), cmp.Or(rules.PerHour, UsualPerHour)
	return appendWithFiles(ctx, l, project, [][]byte{secret[:], b.archive}, &b.spec, &rules)
}

// Rejudge has every submission judged again, under a mended bundle or, if that is nil, the same one.
func Rejudge(ctx context.Context, l Operator, c *contests.Contest, b *PackedBundle, reason string) (ledger.Receipt, error) {
	event := &events.ContestRejudged{OfContest: c.OfContest, Round: c.Round + 1, Judging: c.Judging, Reason: reason}
	if b == nil {
		return appendWithFiles(ctx, l, c.Project, nil, event)
	}
	if b.spec.Spec != c.Spec {
		return ledger.Receipt{}, fmt.Errorf("the bundle judges %s, and contest %s is of %s", b.spec.Spec, c.Contest, c.Spec)
	}
	event.Judging = b.judging
	return appendWithFiles(ctx, l, c.Project, [][]byte{b.archive}, &b.spec, event)
}

// Publish lets every reader see the code of a closed contest.
func Publish(ctx context.Context, l Operator, c *contests.Contest) (ledger.Receipt, error) {
	return appendWithFiles(ctx, l, c.Project, nil, &events.ContestPublished{OfContest: c.OfContest})
}

// appendWithFiles stores the files first, so that the log never names one that is not there.
func appendWithFiles(ctx context.Context, l Operator, project string, files [][]byte, bodies ...events.Body) (ledger.Receipt, error) {
	b, err := batchOf(project, bodies...)
	if err == nil {
		_, err = l.DryRun(ctx, b)
	}
	for i := 0; err == nil && i < len(files); i++ {
		_, err = l.PutPrivate(ctx, project, files[i])
	}
	if err != nil {
		return ledger.Receipt{}, err
	}
	return l.Append(ctx, b)
}

// Disqualify proposes that an entrant leaves a contest's ranking.
func Disqualify(project, contest, entrant, reason string) *Proposal {
	return &Proposal{Project: project, Event: &events.EntrantDisqualified{OfContest: events.OfContest{Contest: contest}, Entrant: entrant, Reason: reason}}
}

func hashOf(data []byte) events.Digest { return sha256.Sum256(data) }

func batchOf(project string, bodies ...events.Body) (*events.Batch, error) {
	b := events.NewBatch()
	for _, body := range bodies {
		if err := b.Add(events.Event{Project: project, Body: body}); err != nil {
			return nil, err
		}
	}
	return b, nil
}
