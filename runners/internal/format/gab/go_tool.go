package gab

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/goname"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// The action writes a Go result line of several metrics in up to two ways: as
// one bench whose unit is the rest of the line, "ns/op\t 4 B/op", and as a bench
// for each metric, named "BenchmarkX - B/op". It may put " (PACKAGE)" after the
// name. A Go name holds no space, so none of this needs a guess.
var (
	goName  = regexp.MustCompile(`^(\S+)(?: \((\S+)\))?( - \S+)?$`)
	goExtra = regexp.MustCompile(`^\d+ times(?:\s+(\d+) procs)?$`)
)

// goState is what is known of the current run of benches of one workload.
type goState struct {
	workload events.Workload
	results  map[string]*harness.Result // by unit
	// combined holds the values of the last bench of several metrics, until each is seen again.
	combined map[string]float64
}

// addGo adds a bench as the go format would: it is one line, so one observation.
func (b *builder) addGo(in *bench) error {
	workload, perMetric, err := goWorkload(in)
	if err != nil {
		return err
	}
	fields := append([]string{plain(in.Value)}, strings.Fields(*in.Unit)...)
	if len(fields)%2 != 0 {
		return fmt.Errorf("the unit %.80q of %.80q is not one that go test prints", *in.Unit, in.Name)
	}
	s := &b.golang
	if s.workload != workload {
		*s = goState{workload, map[string]*harness.Result{}, map[string]float64{}}
	}
	for i := 0; i < len(fields); i += 2 {
		unit := units.GoMetric(fields[i+1])
		value, ok, err := b.value(in, fields[i], unit)
		if err != nil {
			return err
		}
		if seen, again := s.combined[unit.Original]; !ok || perMetric && again && seen == value {
			delete(s.combined, unit.Original)
			continue
		}
		if len(fields) > 2 {
			s.combined[unit.Original] = value
		}
		if err := b.observeGo(in, unit, value); err != nil {
			return err
		}
	}
	return nil
}

// observeGo takes neighbours of one name as the repetitions of -count.
func (b *builder) observeGo(in *bench, unit *units.Unit, value float64) (err error) {
	result := b.golang.results[unit.Original]
	if result == nil {
		if result, err = b.newResult(in, b.golang.workload, unit); err != nil {
			return err
		}
		result.Detail = &harness.Detail{}
		if result.Detail.Info, err = (info{Range: plain(in.Range), Extra: plain(in.Extra)}).object(); err != nil {
			return err
		}
		b.golang.results[unit.Original] = result
	} else if len(result.Values) == 1 {
		b.file.Warnf(in.line, "%.80q follows itself; read as the repetitions of go test -count", in.Name)
	}
	_, err = b.report.Observe(in.line, result.Workload, unit, value)
	return err
}

func goWorkload(in *bench) (w events.Workload, perMetric bool, err error) {
	name, p := in.Name, goname.Parameters{}
	if m := goName.FindStringSubmatch(name); m != nil {
		name, p.Package, perMetric = m[1], m[2], m[3] != ""
	}
	if m := goExtra.FindStringSubmatch(plain(in.Extra)); m != nil {
		// The action split the name by a rule of its own, so join it and split again.
		if m[1] != "" {
			name += "-" + m[1]
		}
		name, p.Procs = goname.Split(name)
	}
	w.Name = events.Token(name)
	w.Parameters, err = p.Object()
	return w, perMetric, err
}
