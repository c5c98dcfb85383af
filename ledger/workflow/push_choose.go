package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/runners/git"
)

type runRef struct{ project, key string }

// unsent is a batch of the log that the branch lacks.
type unsent struct {
	position            uint64
	leaves              []byte
	heads               []events.ID
	events, corrections int
	projects            []string
	// brings are the runs that it has results of, and names all that it speaks of.
	brings, names []runRef
	// scratch says why one of those runs is private, and paired names a run of two sides that confirms no other.
	scratch, paired string
	// needsMore says that it may rest on more than those runs, as a link or a revocation does.
	needsMore bool
	ancestry  []events.Record
	kept      *Kept
}

// outgoing is those batches, in the order of the log.
type outgoing struct {
	batches []*unsent
	// held has the ids that the branch has, and keptRuns the batch that keeps each run back.
	held     idSet
	keptRuns map[runRef]*Kept
}

// outgoing finds what the branch lacks, and decides what to keep back.
func (x *exchange) outgoing(ctx context.Context, o PushOptions) (*outgoing, error) {
	out := &outgoing{held: idsIn(x.notes.Files), keptRuns: map[runRef]*Kept{}}
	filter := ledger.LogFilter{AsOf: ledger.AtPosition(x.notes.Position), Project: o.Only}
	if x.notes.Only == "" || x.notes.Only == o.Only {
		filter.After = x.notes.Through
	}
	if filter.After == x.notes.Position {
		return out, nil
	}
	if err := x.WithLedger(ctx, func(ctx context.Context, l ledger.API) error { return out.read(ctx, l, filter) }); err != nil {
		return nil, err
	}
	once := idsIn(x.notes.Lost) // what was public goes back, whatever it is of
	public := x.projects()
	if !x.Adopt || len(public) == 0 {
		public = append(public, x.Project)
	}
	for _, b := range out.batches {
		if cause := b.private(public, o.All && b.position > o.After); cause != "" && !once.hasAny(b.heads) {
			out.keep(b, cause, false)
		}
	}
	// The ledger has taken the branch and these batches together, so any other will. That is in
	// doubt only if it refused a file, or if a batch may need one that stays here.
	doubt := slices.ContainsFunc(x.pulled.Unread, func(u Unread) bool { return errors.Is(u.err, ledger.ErrRefused) })
	contradicts, anyKept := doubt, false
	for _, b := range out.batches {
		out.follow(b)
		anyKept = anyKept || b.kept != nil
		doubt = doubt || (anyKept && b.kept == nil && b.needsMore)
	}
	if doubt && slices.ContainsFunc(out.batches, func(b *unsent) bool { return b.kept == nil }) {
		return out, x.rehearse(ctx, out, contradicts)
	}
	return out, nil
}

// private says why a batch is not for publishing, or returns "". A store may serve several repositories, and a developer's experiments.
func (b *unsent) private(public []string, all bool) string {
	switch other := slices.IndexFunc(b.projects, func(project string) bool { return !slices.Contains(public, project) }); {
	case other >= 0:
		return fmt.Sprintf("project %s is not the branch's; --project %[1]s publishes it", b.projects[other])
	case all:
		return ""
	case b.scratch != "":
		return b.scratch + "; --all publishes it"
	case b.paired != "":
		return "run " + b.paired + " compares two sides; --all publishes it"
	}
	return ""
}

func (out *outgoing) read(ctx context.Context, l ledger.API, filter ledger.LogFilter) error {
	b, held := &unsent{}, false
	return l.Log(ctx, filter, func(r *events.Record) error {
		held = held || out.held[r.ID]
		if !held {
			b.add(r)
		}
		if r.BatchSize > 0 {
			if !held {
				out.batches = append(out.batches, b)
			}
			b, held = &unsent{}, false
		}
		return nil
	})
}

func (b *unsent) add(r *events.Record) {
	b.position, b.events, b.leaves = cmp.Or(b.position, r.Position), b.events+1, events.AppendLeaf(b.leaves, r.Leaf, r.BatchSize > 0)
	if !slices.Contains(b.projects, r.Project) {
		b.projects = append(b.projects, r.Project)
	}
	name := func(key string) {
		if ref := (runRef{r.Project, key}); key != "" && (len(b.names) == 0 || b.names[len(b.names)-1] != ref) {
			b.names = append(b.names, ref)
		}
	}
	if e, ok := r.Body.(events.RunEvent); ok {
		key, _ := e.InRun()
		name(key)
	}
	switch e := r.Body.(type) {
	case *events.Result:
		return
	case *events.Context:
		if what := scratchOf(e); what != "" && len(b.brings) > 0 {
			b.scratch = cmp.Or(b.scratch, "run "+b.brings[len(b.brings)-1].key+" is of "+what)
		}
		return
	case *events.PartOpened:
		b.brings = append(b.brings, runRef{r.Project, e.Run})
		if e.Pairing != nil {
			b.paired = e.Run
		}
	case *events.RunStarted:
		b.brings, b.needsMore = append(b.brings, runRef{r.Project, e.Run}), true
	case *events.AncestryDeclared:
		b.ancestry = append(b.ancestry, events.Record{Event: r.Event})
	case *events.RunConfirmed:
		name(e.By)
		if b.paired == e.By {
			b.paired = ""
		}
	case *events.BaselineSaved:
		name(e.Run)
	case events.Correction:
		run := corrections.Of(r, e).Run
		name(run)
		b.corrections, b.needsMore = b.corrections+1, b.needsMore || run == ""
	case *events.CorrectionRevoked:
		b.corrections, b.needsMore = b.corrections+1, true
	case events.RunEvent:
	default:
		b.needsMore = true
	}
	b.heads = append(b.heads, r.ID)
}

func scratchOf(c *events.Context) string {
	switch {
	case c.Provenance.SubjectDirty == events.Dirty:
		return "uncommitted code"
	case !c.Placement.Landed():
		return "a branch other than the default one"
	}
	return ""
}

func (out *outgoing) keep(b *unsent, cause string, refused bool) {
	b.kept = &Kept{Position: b.position, Runs: keys(b.names), Cause: cause, Refused: refused}
	for _, run := range b.brings {
		out.keptRuns[run] = b.kept
	}
}

// follow keeps back what speaks of a run that is kept back. The branch may have another run of that key.
func (out *outgoing) follow(b *unsent) {
	for _, run := range b.names {
		if k := out.keptRuns[run]; k != nil && b.kept == nil {
			out.keep(b, k.Cause, k.Refused)
		}
	}
}

func keys(runs []runRef) (keys []string) {
	for _, run := range runs {
		keys = append(keys, run.key)
	}
	return distinct(keys)
}

// rehearse pulls the branch into a new ledger, adds the outgoing batches, and keeps back those that it refuses.
func (x *exchange) rehearse(ctx context.Context, out *outgoing, contradicts bool) (err error) {
	dir, err := os.MkdirTemp("", "benchledger-push-")
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, os.RemoveAll(dir)) }()
	l, err := ledger.Open(ctx, dir, ledger.Options{Create: true})
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, l.Close()) }()
	if _, err := x.load(ctx, l, x.files); err != nil {
		return err
	}
	for _, b := range out.batches {
		out.follow(b)
		if b.kept != nil {
			continue
		}
		batches, err := events.ReadLeaves(b.leaves, "")
		if err == nil {
			_, err = l.Append(ctx, batches...)
		}
		if refusal, ok := errors.AsType[*events.InputError](err); ok {
			out.keep(b, "on the branch, "+refusal.Err.Error(), contradicts)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// pack makes the files that follow the branch's, and the notes on each.
func (out *outgoing) pack(existing []git.File) (pushed Pushed, files []git.NewFile, noted []notedFile) {
	number := 0
	if len(existing) > 0 {
		number = numberOf(existing[len(existing)-1])
	}
	var sent, waiting []*unsent
	for _, b := range out.batches {
		if b.kept != nil {
			pushed.Kept, waiting = append(pushed.Kept, *b.kept), append(waiting, out.ancestryOf(b)...)
			continue
		}
		if len(b.brings) > 0 {
			other := func(commits *unsent) bool { return !slices.Contains(b.projects, commits.projects[0]) }
			sent = append(sent, slices.DeleteFunc(slices.Clone(waiting), other)...)
			waiting = slices.DeleteFunc(waiting, func(commits *unsent) bool { return !other(commits) })
		}
		sent = append(sent, b)
	}
	var file unsent
	for i, b := range sent {
		pushed.Events, pushed.Corrections, pushed.Runs = pushed.Events+b.events, pushed.Corrections+b.corrections, append(pushed.Runs, keys(b.brings)...)
		file.leaves, file.heads = append(file.leaves, b.leaves...), append(file.heads, b.heads...)
		file.projects = distinct(append(file.projects, b.projects...))
		if i == len(sent)-1 || len(file.leaves)+len(sent[i+1].leaves) > packedTarget {
			f := packFile(number+len(files)+1, file.leaves)
			noted = append(noted, notedFile{Heads: file.heads, Projects: file.projects})
			files, pushed.Bytes, file = append(files, f), pushed.Bytes+len(f.Data), unsent{}
		}
	}
	pushed.Files, pushed.Runs = len(files), distinct(pushed.Runs)
	return pushed, files, noted
}

// ancestryOf makes batches of the commits that a batch declares. A log has each commit once, so a later run
// needs them though the batch is kept back. They get ids of their own, lest the batch be taken for published.
func (out *outgoing) ancestryOf(b *unsent) (batches []*unsent) {
	var encoder events.Encoder
	for _, r := range b.ancestry {
		r.ID += "-commits"
		r.Batch, r.BatchSize = string(r.ID), 1
		if !out.held[r.ID] && r.Validate() == nil && encoder.Encode(&r) == nil {
			own := &unsent{}
			own.add(&r)
			batches = append(batches, own)
		}
	}
	return batches
}
