package runners

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/child"
	"github.com/benchledger/benchledger/runners/internal/count"
	"github.com/benchledger/benchledger/runners/internal/driver"
	"github.com/benchledger/benchledger/runners/internal/profiles"
)

const (
	// mostExplained bounds the time that profiles take when everything has regressed.
	mostExplained = 3
	// profileWindows gives about 150 of Go's samples on each side.
	profileWindows = 15
)

// explanation is a benchmark that regressed, with a profile of each side.
type explanation struct {
	events.Cause
	profiles [2]*profiles.Profile
}

// explain profiles the first benchmarks that regressed. A profile that cannot be made is no reason to lose the rounds.
func (x *experiment) explain(ctx context.Context) {
	var regressed []*task
	for _, t := range x.tasks {
		if t.worse != nil && t.counted { // these come first, since they have their functions already
			regressed = slices.Insert(regressed, 0, t)
		} else if t.worse != nil && t.worse.Quantity.Unit == "s" {
			regressed = append(regressed, t)
		}
	}
	for _, t := range regressed {
		known := slices.ContainsFunc(x.explained, func(e explanation) bool { return e.WorkloadID == t.worse.WorkloadID })
		if known || len(x.explained) == mostExplained || ctx.Err() != nil {
			continue
		}
		x.status("profiling %s", t.title())
		var best explanation
		for _, profile := range []func(context.Context, *task) [2]*profiles.Profile{x.countedAlready, x.sample, x.countFunctions} {
			if pair := profile(ctx, t); pair[0] != nil && pair[1] != nil {
				found := explanation{profiles.Growth(pair[0], pair[1]), pair}
				if best.profiles[0] == nil || found.Functions != nil {
					best = found
				}
			}
			if best.Functions != nil {
				break
			}
		}
		if best.profiles[0] != nil {
			best.WorkloadID = t.worse.WorkloadID
			x.explained = append(x.explained, best)
		}
	}
}

func (x *experiment) countedAlready(_ context.Context, t *task) (pair [2]*profiles.Profile) {
	for _, a := range t.attempts {
		if len(a.functions) > 0 {
			pair[slices.Index(x.sides[:], a.side)] = profiles.FromCounts(a.functions)
		}
	}
	return pair
}

// sample takes processor profiles. Sides that can share a core do, so that a slow moment of the machine is in both.
func (x *experiment) sample(ctx context.Context, t *task) (pair [2]*profiles.Profile) {
	if t.isWhole() || !t.benchmarks[0].Profiles || t.iterations == 0 {
		return pair
	}
	iterations := profileWindows * t.iterations
	if t.iterations == 1 { // which may take much longer than a window
		iterations = max(1, iterationsIn(profileWindows*window, t.spent.Seconds()/float64(2*t.rounds)))
	}
	request := func(side int) driver.Request {
		r := driver.Request{Time: profileWindows * window, Iterations: iterations, Profile: filepath.Join(x.sides[side].out, "profile")}
		if t.together {
			r.Purpose = driver.Shared
		}
		return r
	}
	if t.together {
		_, _ = x.together(ctx, t, request) // the files tell
	}
	for side := range x.sides {
		if !t.together {
			_, _ = x.attempt(ctx, t, side, request(side), child.Run)
		}
		if file, err := os.ReadFile(request(side).Profile); err == nil && os.Remove(request(side).Profile) == nil {
			pair[side], _ = profiles.Read(file, float64(iterations))
		}
	}
	return pair
}

// countFunctions sees growth that is spread too thinly for samples. It needs Valgrind, and work that is fixed and brief.
func (x *experiment) countFunctions(ctx context.Context, t *task) (pair [2]*profiles.Profile) {
	fixed := t.counted || t.attempts[0].timed || (!t.isWhole() && t.benchmarks[0].Exact && t.benchmarks[1].Exact)
	valgrind, err := count.Valgrind()
	if err != nil || !fixed || t.spent > time.Duration(t.rounds)*2*time.Second {
		return pair
	}
	var totals [2]float64
	for side := range x.sides {
		counts, err := x.countSide(ctx, valgrind, t, side)
		if err != nil {
			return pair
		}
		pair[side], totals[side] = profiles.FromCounts(counts.Functions), counts.Total
	}
	if totals[1] < 1.01*totals[0] { // it is slower for another reason, such as the cache or a wait
		return [2]*profiles.Profile{}
	}
	return pair
}

// attachProfiles keeps them with the run, and returns the causes that they show.
func (x *experiment) attachProfiles() (causes []events.Cause) {
	for i, e := range x.explained {
		if e.Functions != nil {
			causes = append(causes, e.Cause)
		}
		for side, role := range []string{"baseline", "contender"} {
			if data, err := e.profiles[side].Bytes(events.MaxAttachedBytes / (2 * mostExplained)); err == nil {
				x.Attachments = append(x.Attachments, events.RunAttached{Name: profileName(i+1, e.Workload, role), Data: data})
			}
		}
	}
	return causes
}
