package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/projections/analysis/bootstrap"
	"github.com/benchledger/benchledger/projections/analysis/pattern"
	"github.com/benchledger/benchledger/runners"
)

// sideFlags say how to read a side, which of its series to take, and what to call them.
type sideFlags struct {
	harness           harnessFlags
	pattern, quantity string
	name, fingerprint string
}

func (s *sideFlags) register(cmd *cobra.Command, whose string) {
	f := cmd.Flags()
	f.StringVar(&s.pattern, "benchmark", "", "only the benchmarks that match `PATTERN`: a name, a part of one, or a glob")
	f.StringVar(&s.quantity, "quantity", "", "only the quantity `NAME`, such as wall-time")
	f.StringVar(&s.name, "name", "", "the `NAME` of "+whose+" benchmark (default: its own)")
	f.StringVar(&s.fingerprint, "fingerprint", "", "the `TEXT` that identifies "+whose+" environment (default: its own, or its machine)")
	f.StringVar(&s.harness.options.Format, "format", "", "read harness output as `NAME` (default: detected)")
	f.StringVar(&s.harness.options.Machine, "machine", "", "the `NAME` of the machine that harness output came from, as for record")
	completeFlag(cmd, "format", fixedChoices(runners.Formats()...))
}

// reader refuses bad flags at once, so that no file is blamed for them.
func (s *sideFlags) reader(ctx context.Context, a *app) (*sideReader, error) {
	if strings.ContainsAny(s.name+s.fingerprint, "\n\r") {
		return nil, errors.New("--name and --fingerprint cannot hold a line break")
	}
	options, err := s.harness.resolve(ctx, a)
	for name, way := range options.Directions {
		if way != events.LowerIsBetter && way != events.HigherIsBetter {
			return nil, fmt.Errorf("--direction: give %.80s=lower or %.80[1]s=higher", name)
		}
	}
	return &sideReader{a, options}, err
}

// pick returns the series that --benchmark and --quantity select. A whole name wins over a part of one.
func (s *sideFlags) pick(all []*bootstrap.Series) []*bootstrap.Series {
	all = seriesWhere(all, func(one *bootstrap.Series) bool {
		return s.quantity == "" || s.quantity == events.Untoken(one.Quantity)
	})
	p := pattern.Parse(s.pattern)
	return pattern.Best(all, func(one *bootstrap.Series) pattern.Fit {
		if one.Name == s.pattern { // as reports print it, with its quantity
			return pattern.Exact
		}
		return p.Fit(one.Workload.Name, func() events.Object { return one.Workload.Parameters })
	})
}

func noneSelected(all []*bootstrap.Series, arg string) error {
	return fmt.Errorf("no series of %s is selected; it has %s", arg, seriesExamples(all))
}

// pickOne narrows the selection to one series, preferring that called --name and then the wall time.
func (s *sideFlags) pickOne(all []*bootstrap.Series, arg string) (*bootstrap.Series, error) {
	picked := s.pick(all)
	if len(picked) == 0 {
		return nil, noneSelected(all, arg)
	}
	for _, prefer := range []func(*bootstrap.Series) bool{
		func(one *bootstrap.Series) bool {
			return one.Name == s.name || events.Untoken(one.Workload.Name) == s.name
		},
		func(one *bootstrap.Series) bool { return one.Quantity == bootstrap.WallTime },
	} {
		if preferred := seriesWhere(picked, prefer); len(preferred) > 0 {
			picked = preferred
		}
	}
	if len(picked) > 1 {
		return nil, fmt.Errorf("%s has %s; choose one with --benchmark or --quantity", arg, seriesExamples(picked))
	}
	return picked[0], nil
}

func seriesWhere(all []*bootstrap.Series, keep func(*bootstrap.Series) bool) []*bootstrap.Series {
	return slices.DeleteFunc(slices.Clone(all), func(one *bootstrap.Series) bool { return !keep(one) })
}

func seriesExamples(all []*bootstrap.Series) string {
	const most = 5
	text, separator := figure.Count(len(all), "series"), ": "
	for _, one := range all[:min(len(all), most)] {
		text, separator = fmt.Sprintf("%s%s%.300q", text, separator, one.Name), ", "
	}
	if len(all) > most {
		text += ", …"
	}
	return text
}
