package series

import (
	"math"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
)

// Entry is a result without its samples.
type Entry struct {
	Series uint64
	// Index counts the origin's results from 0.
	Index int
	// IngestKey is empty for harness output; see [Origin.Ref].
	IngestKey string
	Traits
	typical float64
	// others has the other estimates and then the highest sample. Few readers want them, so they stay packed.
	others  packedFloats
	samples int
	// spread is that of [analysis.Spread]. It needs few digits.
	spread float32
}

// Traits are a result's status and how its quantity is to be judged.
type Traits struct {
	Status        events.Status
	Direction     events.Direction
	Deterministic bool
	// Condition marks what is stored and never compared.
	Condition bool
}

// Estimate returns the result's value under an estimator, if it has one.
func (e *Entry) Estimate(by analysis.Estimator) (float64, bool) {
	value := e.typical
	if by != analysis.Typical {
		value = e.others.at(int(by)-1, e.typical)
	}
	return value, !math.IsNaN(value)
}

// highest returns the highest included sample, if there is one.
func (e *Entry) highest() (float64, bool) {
	value := e.others.at(int(analysis.EstimatorCount)-1, e.typical)
	return value, !math.IsNaN(value)
}

// summaryDF is the degrees of freedom granted to a spread whose samples are not
// given. Harnesses that print only summaries take ten samples or more.
const summaryDF = 9

// Spread returns how widely the result's samples scatter, as a standard deviation,
// and its degrees of freedom. Those are 0 if the result does not say.
func (e *Entry) Spread() (deviation float64, df int) {
	switch {
	case e.spread < 0:
		return 0, 0
	case e.samples > 1:
		return float64(e.spread), e.samples - 1
	}
	return float64(e.spread), summaryDF
}

var (
	statuses = [8]events.Status{
		events.StatusSuccess, events.StatusPartial, events.StatusCensored, events.StatusError, events.StatusSkipped,
	}
	directions = [4]events.Direction{"", events.LowerIsBetter, events.HigherIsBetter}
)

// TraitsOf returns those of a measurement.
func TraitsOf(m *events.Measurement) Traits {
	deterministic := m.Quantity.Deterministic
	return Traits{m.Status, m.Quantity.Better(), deterministic != nil && *deterministic, m.Kind == events.Condition}
}

func (t Traits) pack() byte {
	b := byte(slices.Index(statuses[:], t.Status)) | byte(slices.Index(directions[:], t.Direction))<<3
	if t.Deterministic {
		b |= 1 << 5
	}
	if t.Condition {
		b |= 1 << 6
	}
	return b
}

func unpackTraits(b byte) Traits {
	return Traits{statuses[b&7], directions[b>>3&3], b&(1<<5) != 0, b&(1<<6) != 0}
}
