package series

import (
	"errors"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/internal/memo"
)

// Reader reads a project's series for one query, and remembers the rows that they share.
type Reader struct {
	*projections.View
	project string
	policy  policy
	// corrected says that the project has corrections, without which none is looked for.
	corrected bool

	settings    lazy[uint64, *Setting]
	machines    lazy[uint64, string]
	origins     lazy[uint64, *Origin]
	contexts    lazy[uint64, *events.Context]
	definitions lazy[uint64, *Definition]
	parameters  lazy[string, events.Object]
	named       lazy[string, []uint64]

	identities   lazy[uint64, [2]string]
	settingParts lazy[uint64, string]
	lines        lazy[uint64, string]
	variants     lazy[uint64, string]
	families     lazy[string, map[uint64][]uint64]
	contextFacts lazy[uint64, string]
	contextDiffs lazy[[2]uint64, []Difference]

	paired      lazy[uint64, map[uint64]bool]
	withdrawn   lazy[uint64, string]
	corrections lazy[uint64, []corrections.Correction]
	covered     lazy[uint64, map[events.Digest]bool]
	refs        lazy[uint64, events.SeriesRef]
	byRef       lazy[string, map[events.SeriesRef]uint64]
	linkage
}

// NewReader returns a reader of a project in a view.
func NewReader(v *projections.View, project string) *Reader {
	return &Reader{View: v, project: project, policy: newPolicy(corrections.Policy(v, project)), corrected: corrections.Any(v, project)}
}

// What a reader's own maps lack may be known from earlier queries.
var (
	sharedSettings    memo.Memo[uint64, *Setting]
	sharedMachines    memo.Memo[uint64, string]
	sharedLines       memo.Memo[uint64, string]
	sharedOrigins     memo.Memo[uint64, *Origin]
	sharedDefinitions memo.Memo[uint64, *Definition]
)

// lazy is a map that fills itself.
type lazy[K comparable, T any] map[K]T

func (m *lazy[K, T]) get(key K, load func() T) T {
	value, ok := (*m)[key]
	if ok {
		return value
	}
	if *m == nil {
		*m = lazy[K, T]{}
	}
	value = load()
	(*m)[key] = value
	return value
}

// needSized returns a fact that must exist, and the size of its row.
func needSized[T any](v *projections.View, key projections.Key) (*T, int) {
	row, ok := v.Fact(key)
	if !ok {
		return new(projections.Need[T](v, key)), 0 // which reports it
	}
	return new(projections.Decode[T](v, row)), len(row)
}

// Setting returns a setting by number.
func (r *Reader) Setting(number uint64) *Setting {
	return r.settings.get(number, func() *Setting {
		return sharedSettings.Get(r.View, number, number, func() (*Setting, int) { return needSized[Setting](r.View, settings.Key().Uint(number)) })
	})
}

// Machine returns the name of a setting's machine.
func (r *Reader) Machine(setting uint64) string {
	return r.machines.get(setting, func() string {
		return sharedMachines.Get(r.View, setting, setting, func() (string, int) {
			name := r.Setting(setting).Environment.Name()
			return name, len(name)
		})
	})
}

// Origin returns the origin at a position.
func (r *Reader) Origin(position uint64) *Origin {
	return r.origins.get(position, func() *Origin {
		return sharedOrigins.Get(r.View, position, position, func() (*Origin, int) { return needSized[Origin](r.View, origins.Key().Uint(position)) })
	})
}

// Context returns all of an origin's context.
func (r *Reader) Context(o *Origin) *events.Context {
	return r.contexts.get(o.Position, func() *events.Context {
		return new(projections.Need[events.Context](r.View, contexts.Key().Uint(o.Position)))
	})
}

// Definition returns a stored series by number.
func (r *Reader) Definition(number uint64) *Definition {
	return r.definitions.get(number, func() *Definition {
		if d, ok := sharedDefinitions.Find(r.View, number); ok {
			r.Spend(256 + 4*(len(d.Workload.Name)+len(d.Workload.Parameters.String())))
			return d
		}
		// Neighbours are mostly wanted together, and cost little once the seek is paid for.
		first := number / bandSize * bandSize
		table := len(definitions.Key())
		for row := range r.FactsFrom(definitions.Key().Uint(first), definitions.Key().Uint(first+bandSize)) {
			n, _ := row.Key[table:].CutUint()
			r.Spend(256 + 4*len(row.Value))
			r.definitions[n] = new(r.parseDefinition(row.Value))
			sharedDefinitions.Keep(r.View, n, row.Position, r.definitions[n], len(row.Value)+128) // with a fingerprint
		}
		if r.definitions[number] == nil {
			r.Fail(errors.New("a series' definition is missing"))
			return &Definition{}
		}
		return r.definitions[number]
	})
}

// Subject describes a stored series as people and policies know it.
func (r *Reader) Subject(number uint64) analysis.Subject {
	d := r.Definition(number)
	return analysis.Subject{
		Workload: analysis.Workload{Name: d.Workload.Name, Parameters: d.Workload.Parameters}, Quantity: d.Quantity,
		Place: analysis.Place{Suite: r.Setting(d.Setting).Subject.Name, Machine: r.Machine(d.Setting)},
	}
}

// Named returns the stored series of a workload name, oldest first.
func (r *Reader) Named(workload string) []uint64 {
	return r.named.get(workload, func() []uint64 {
		return r.scanNames(workload+"\x00", 0, func(string, uint64) bool { return true })
	})
}

// OriginsOf returns a run's origins, in order of arrival.
func (r *Reader) OriginsOf(run uint64) (found []*Origin) {
	for row := range r.Facts(runOrigins.Key().Uint(run)) {
		found = append(found, r.Origin(row.Position))
	}
	return found
}
