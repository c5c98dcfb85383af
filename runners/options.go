package runners

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/benchledger/benchledger/events"
)

// Options say how to read harness output. All are optional, and what they say
// overrides what a file says. Names may hold white space; see [events.Token].
type Options struct {
	// Format is one of [Formats]. By default each input's is detected.
	Format string
	// Project is a token, by default "default". It overrides a benchx document's
	// own only if ProjectGiven says that the user chose it.
	Project      string
	ProjectGiven bool
	// Run is the run's key, a token. By default it derives from the run's content.
	Run string
	// Suite is the subject's name, by default the project.
	Suite string
	// Machine replaces the machine's identity.
	Machine string
	// Revision is anything that git resolves, or any other name. By default it is the checkout's.
	Revision string
	// Base names what the results are judged against: its merge base with the
	// revision. By default only a pull request has one.
	Base  string
	Shard events.Shard
	// Time is when the benchmarks ran. It also orders a revision that git does not know.
	Time   time.Time
	Labels map[string]string
	// Partial says that a subset of the suite was run on purpose.
	Partial bool
	// Directions says which way is better, by a unit as written or a quantity's name.
	Directions map[string]events.Direction
	// Plan is a FlagGems case list. A planned case with no result becomes an
	// error, and a result outside the plan is refused.
	Plan *Input
	// CaseIDs narrows the plan, for a replay. It implies Partial.
	CaseIDs []string
	// Attach has the paths of files to keep with the last run.
	Attach []string
	// Counted, if set, joins the results of the one command that printed the input.
	Counted *Counted

	// Unplaced says that the results will join no history, so git is not asked.
	Unplaced bool
	// Foreign says that the input comes from another computer, as an upload does. Nothing
	// is taken from this one's checkout, environment or hardware.
	Foreign bool
	// Dir is where git is asked, by default the current folder.
	Dir string
	// Getenv finds the CI job, by default with [os.Getenv].
	Getenv func(string) string
	// Now is the time of a pipe, by default [time.Now].
	Now func() time.Time
	// Version is the producer's, by default "devel".
	Version string
	// Progress is told the bytes read so far from all inputs, before decompression.
	Progress func(bytesRead int64)
	// Spend is told about how much memory each result takes as it is read. Its error ends the reading.
	Spend func(bytes int) error

	// backfill says that the output tells of past commits, and not of the checkout.
	backfill string
}

// ParseTime reads an [Options.Time] as users write it. The empty string is the zero time.
func ParseTime(s string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339Nano, "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05 -0700", "2006-01-02T15:04:05", time.DateTime, time.DateOnly} {
		if t, err := time.Parse(layout, s); err == nil || s == "" {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("--time: %q is not a time such as 2026-01-05T10:00:00Z or a date such as 2026-01-05", s)
}

func (o Options) withDefaults() Options {
	o.Project, o.Version = cmp.Or(o.Project, "default"), cmp.Or(o.Version, "devel")
	if o.Foreign {
		o.Getenv = func(string) string { return "" }
	} else if o.Getenv == nil {
		o.Getenv = os.Getenv
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	return o
}
