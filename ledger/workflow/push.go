package workflow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/runners/git"
)

// PushOptions say what a push publishes.
type PushOptions struct {
	// Only, unless it is empty, leaves out the other projects.
	Only string
	// All publishes private runs too: those of uncommitted code, of branches other than the default one, and of two sides.
	All bool
	// After limits All to what follows a position of the log.
	After uint64
}

// Pushed is what a push published, and what it kept back.
type Pushed struct {
	// Commit is the branch's afterwards, or empty if there is still no such branch.
	Commit string `json:"commit,omitzero"`
	Files  int    `json:"files"`
	Bytes  int    `json:"bytes"`
	Events int    `json:"events"`
	// Runs are those of which results were published, and Corrections counts corrections and revocations.
	Runs        []string `json:"runs"`
	Corrections int      `json:"corrections"`
	Kept        []Kept   `json:"kept"`
	// Pulled is what was stored first. Its warnings are the push's.
	Pulled Pulled `json:"pulled"`
}

// Kept is a batch that was not published.
type Kept struct {
	// Position is that of its first event.
	Position uint64   `json:"position"`
	Runs     []string `json:"runs"`
	Cause    string   `json:"cause"`
	// Refused says that it contradicts the branch. Otherwise it is private, or needs what is.
	Refused bool `json:"refused"`
}

// Refused reports whether something was kept back that was meant to be published.
func (p *Pushed) Refused() bool {
	return slices.ContainsFunc(p.Kept, func(k Kept) bool { return k.Refused })
}

// Push adds the batches that the branch lacks to it, in one commit. It pulls first, and so learns what
// the branch has and whether the two contradict each other. If another push comes first, it starts again.
func Push(ctx context.Context, b *Branch, o PushOptions) (Pushed, error) {
	x, err := b.open(ctx)
	if err != nil {
		return Pushed{}, err
	}
	const patience, triesWithoutProgress = 10 * time.Minute, 8
	pauses := &backoff.ExponentialBackOff{InitialInterval: 200 * time.Millisecond, RandomizationFactor: 1, Multiplier: 1.5, MaxInterval: 5 * time.Second}
	tries := map[string]int{} // on top of each commit
	pushed, err := backoff.Retry(ctx, func() (Pushed, error) {
		pushed, err := x.push(ctx, o)
		tries[x.mirror.Tip]++
		if !errors.Is(err, git.ErrRace) || tries[x.mirror.Tip] == triesWithoutProgress {
			return pushed, backoff.Permanent(err)
		}
		return pushed, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(patience))
	if errors.Is(err, git.ErrRace) {
		err = fmt.Errorf("gave up pushing to %s, and nothing is lost; push again: %w", x.Remote, err)
	}
	pushed.Pulled = x.pulled
	return pushed, cmp.Or(err, x.mirror.Close())
}

// furniture is what a branch may hold before its first push.
var furniture = regexp.MustCompile(`(?i)^(\.|readme|license|` + jsonFolder + `|` + packedFolder + `)`)

func (x *exchange) push(ctx context.Context, o PushOptions) (pushed Pushed, err error) {
	if err := x.pull(ctx); err != nil {
		return pushed, err
	}
	if i := slices.IndexFunc(x.all, func(f git.File) bool { return !furniture.MatchString(f.Path) }); i >= 0 && len(x.notes.Files) == 0 {
		return pushed, fmt.Errorf("%s holds %s and no ledger; choose another with --branch", x.Remote, x.all[i].Path)
	}
	out, err := x.outgoing(ctx, o)
	if err != nil {
		return pushed, err
	}
	pushed, files, noted := out.pack(x.files)
	if len(files) > 0 {
		added, err := x.mirror.Add(ctx, pushed.subject(), files)
		if err != nil {
			return Pushed{}, err
		}
		for i, f := range added {
			noted[i].Blob = f.Blob
			x.notes.Files[f.Path] = noted[i]
		}
	}
	x.settleLosses(o, pushed.Refused())
	pushed.Commit, x.notes.Tip, x.notes.Only, x.notes.Through = x.mirror.Tip, x.mirror.Tip, o.Only, x.notes.Position
	if len(pushed.Kept) > 0 {
		x.notes.Through = pushed.Kept[0].Position - 1
	}
	return pushed, x.saveNotes()
}

// settleLosses forgets the lost files whose events a push has put back.
func (x *exchange) settleLosses(o PushOptions, refused bool) {
	maps.DeleteFunc(x.notes.Lost, func(_ string, f notedFile) bool {
		return !refused && !slices.ContainsFunc(f.Projects, func(project string) bool { return o.Only != "" && project != o.Only })
	})
	if len(x.notes.Lost) > 0 {
		x.warn("%s. This push has not put all their events back", x.loss())
	} else if len(x.pulled.Lost) > 0 {
		x.warn("%s. This push has put their events back", x.loss())
	}
}

// subject names no run, since hosts act on words in a commit's message.
func (p *Pushed) subject() string {
	return fmt.Sprintf("Add %s of %s [skip ci]\n", figure.Count(p.Events, "event"), figure.Count(len(p.Runs), "run"))
}
