package torture

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
)

const project = "torture"

// run is made-up Go benchmark output, whose samples follow from its seed.
type run struct {
	key              string
	seed             uint64
	results, samples int
}

func (r run) each(visit func(result int, nanoseconds float64)) {
	rng := rand.New(rand.NewPCG(r.seed, 0))
	for i := range r.results {
		for range r.samples {
			visit(i, float64(1e12+rng.Int64N(1e12)))
		}
	}
}

func (r run) text() string {
	var text strings.Builder
	r.each(func(i int, ns float64) { fmt.Fprintf(&text, "BenchmarkW%d 1 %.0f ns/op\n", i, ns) })
	return text.String()
}

func (r run) record() []string { return []string{"record", "-", "--run", r.key, "--machine", "m"} }

// model is what a store has been sent, and which of it was acknowledged.
type model struct {
	store string

	mu           sync.Mutex
	rng          *rand.Rand
	sent         map[string]run
	acknowledged map[string]bool
}

func newModel(store string, seed uint64) *model {
	return &model{store: store, rng: rand.New(rand.NewPCG(seed, 0)), sent: map[string]run{}, acknowledged: map[string]bool{}}
}

// Sizes of run: one entry, and several fragments with a closing entry.
var (
	small = run{results: 20, samples: 5}
	large = run{results: 300, samples: 350}
)

func (m *model) next(size run) run {
	m.mu.Lock()
	defer m.mu.Unlock()
	size.key, size.seed = fmt.Sprint("r", len(m.sent)+1), m.rng.Uint64()
	m.sent[size.key] = size
	return size
}

func (m *model) acknowledge(r run) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.acknowledged[r.key] = true
}

// check fails unless a store verifies, and has each acknowledged run once, whole and
// as it was sent, and of the others all or nothing. Those that it has count as
// acknowledged from then on, since someone has now seen them.
func (m *model) check(ctx context.Context) (err error) {
	if !ledger.Exists(m.store) && len(m.acknowledged) == 0 {
		return nil
	}
	l, err := ledger.Open(ctx, m.store, ledger.Options{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	if v, err := l.Verify(ctx, ledger.VerifyOptions{Projections: true}); err != nil || !v.OK {
		return errors.Join(err, fmt.Errorf("it does not verify: %+v %s", v, fmt.Sprint(v.Damage)))
	}
	logged, err := m.readLog(ctx, l)
	if err != nil {
		return err
	}
	listed, err := l.Runs(ctx, ledger.Scope{Project: project}, ledger.RunFilter{})
	if err != nil || len(listed) != len(logged) {
		return errors.Join(err, fmt.Errorf("%d runs are listed, and %d are in the log", len(listed), len(logged)))
	}
	for _, r := range listed {
		if !r.Complete || r.Counts.Results != m.sent[r.Key].results {
			return fmt.Errorf("a partial batch is visible: run %s has %d results", r.Key, r.Counts.Results)
		}
		m.acknowledged[r.Key] = true
	}
	for key := range m.acknowledged {
		if logged[key] == nil {
			return fmt.Errorf("run %s was acknowledged, and is lost", key)
		}
	}
	return nil
}

// readLog returns each run's samples, having compared them with those that were sent.
func (m *model) readLog(ctx context.Context, l *ledger.Ledger) (map[string][]float64, error) {
	logged, key := map[string][]float64{}, ""
	err := l.Log(ctx, ledger.LogFilter{}, func(r *events.Record) error {
		switch e := r.Body.(type) {
		case *events.PartOpened:
			key = e.Run
			if logged[key] != nil {
				return fmt.Errorf("run %s is doubled", key)
			}
		case *events.Result:
			logged[key] = append(logged[key], e.Measurement.Observations.Values...)
		}
		return nil
	})
	for key, values := range logged {
		sent, same := 0, true
		m.sent[key].each(func(_ int, ns float64) {
			same = same && sent < len(values) && math.Round(values[sent]*1e9) == ns
			sent++
		})
		if !same || sent != len(values) {
			return nil, errors.Join(err, fmt.Errorf("run %s has %d samples in the log, which are not the %d that were sent", key, len(values), sent))
		}
	}
	return logged, err
}
