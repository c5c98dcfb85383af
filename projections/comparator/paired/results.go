package paired

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/projections/series"
)

// attempt is a result as the series projection and the log have it together.
type attempt struct {
	ref    events.ResultRef
	origin *series.Origin
	series uint64
	traits series.Traits
	value  float64
	// doc has no samples, and is nil for a superseded result.
	doc *events.Document
	// withdrawn says that a correction took the result out. unusable says why it
	// is no evidence, for that or any other reason.
	withdrawn bool
	unusable  string
	position
	// side is the value of the varying coordinate as JSON, or empty.
	side string
}

// position is when in its run an attempt was made.
type position struct {
	// round is JSON, or empty. The numbers are NaN where there is none.
	round             string
	roundNumber, slot float64
	// together says that the sides shared a core.
	together bool
}

func positionOf(procedure events.Object) position {
	number := func(m events.Member) float64 {
		if v, err := strconv.ParseFloat(m.JSON, 64); err == nil {
			return v
		}
		return math.NaN()
	}
	p := position{roundNumber: math.NaN(), slot: math.NaN()}
	for _, m := range procedure.Members() {
		switch {
		case m.Name == "round" && m.JSON != "null":
			p.round, p.roundNumber = m.JSON, number(m)
		case m.Name == "schedule":
			p.together = comparator.TakenTogether(procedure)
		case m.Name == "slot":
			p.slot = number(m)
		}
	}
	return p
}

func (p position) roundName() string { return events.Member{JSON: p.round}.Text() }

// readRun returns a run's results in an order that arrival does not affect.
func readRun(r *series.Reader, run uint64, by analysis.Estimator, documents Documents) ([]*attempt, error) {
	byRef := map[events.ResultRef]*attempt{}
	for _, o := range r.OriginsOf(run) {
		for e := range r.Entries(o, nil) {
			result := &attempt{ref: o.Ref(e), origin: o, series: e.Series, traits: e.Traits, unusable: r.Excluded(o, e.Series)}
			value, estimated := e.Estimate(by)
			result.value = value
			switch {
			case result.unusable != "":
				result.withdrawn = true
			case e.Status != events.StatusSuccess:
				result.unusable = "status " + string(e.Status)
			case !estimated:
				result.unusable = "no estimate"
			}
			// A shard that is sent again, as it was before a retry, repeats its keys.
			if byRef[result.ref] == nil || result.unusable != series.Superseded {
				byRef[result.ref] = result
			}
		}
	}
	positions := map[events.Object]position{}
	err := documents(func(d *events.Document) error {
		result := byRef[events.ResultRef{Producer: d.Producer.Name, IngestKey: d.IngestKey}]
		if result == nil {
			r.Fail(fmt.Errorf("the result %s is in no series", d.IngestKey))
			return projections.ErrDamaged
		}
		if _, ok := positions[d.Procedure]; !ok {
			positions[d.Procedure] = positionOf(d.Procedure)
		}
		d.Measurement.Observations, d.Measurement.Summaries = events.Observations{}, nil
		result.doc, result.position = d, positions[d.Procedure]
		return nil
	})
	results := make([]*attempt, 0, len(byRef))
	for _, result := range byRef {
		results = append(results, result)
	}
	slices.SortFunc(results, func(a, b *attempt) int {
		if by := cmp.Or(cmp.Compare(a.roundNumber, b.roundNumber), cmp.Compare(a.round, b.round), cmp.Compare(a.slot, b.slot)); by != 0 {
			return by
		}
		x, y := a.ref, b.ref
		return cmp.Or(cmp.Compare(len(x.IngestKey), len(y.IngestKey)), cmp.Compare(x.IngestKey, y.IngestKey), cmp.Compare(x.Producer, y.Producer))
	})
	return results, err
}

// distinct returns the values that results have, sorted and without the empty one.
func distinct(results []*attempt, of func(*attempt) string) (values []string) {
	seen := map[string]bool{"": true}
	for _, r := range results {
		if value := of(r); !seen[value] {
			seen[value], values = true, append(values, value)
		}
	}
	slices.Sort(values)
	return values
}

func resultsWhere(results []*attempt, keep func(*attempt) bool) []*attempt {
	return slices.DeleteFunc(slices.Clone(results), func(r *attempt) bool { return !keep(r) })
}
