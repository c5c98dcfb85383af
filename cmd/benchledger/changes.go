package main

import (
	"context"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/projections/changes"
)

func (a *app) changesCommand() *cobra.Command {
	options := changes.Options{MinEffect: changes.UsualMinEffect}
	limit := limitValue(-1)
	cmd := &cobra.Command{
		Use:   "changes [PATTERN]",
		Short: "Find where series moved to a new level",
		Long: `Search the whole history of series for steps and drifts, passing over spikes.
Each finding has the range of commits that brought it, and the command that accepts it.
The command reports, and exits 0 whatever it finds.

` + patternHelp,
		Example: `  benchledger changes
  benchledger changes 'BenchmarkDecode/*' --quantity wall-time --min-effect 5%
  benchledger changes --branch release-2 -o markdown`,
		Args: between(0, 1), ValidArgsFunction: a.completeArgs(listWorkloads),
	}
	registerSelector(cmd, &options.Selector)
	f := cmd.Flags()
	f.StringVar(&options.Branch, "branch", "", "follow the branch `NAME` (default: the repository's default branch)")
	f.Var((*effectValue)(&options.MinEffect), "min-effect", "pass over changes of less than `PERCENT`")
	f.Var(&limit, "limit", "list at most N changes, or all for 0 (default: 100 as text, all as JSON or CSV)")
	return a.query(cmd, func(ctx context.Context, args []string) error {
		options.Pattern = argument(args, 0, "")
		found, err := ask(ctx, a, func(ctx context.Context, s *session) (*changes.Report, error) {
			return s.Changes(ctx, s.Scope, options)
		})
		if err != nil {
			return err
		}
		if found.Matched == 0 && options.Pattern != "" {
			return noSeries(options.Pattern)
		}
		list := report.ListChanges(found, a.limitFor(limit, 100), a.hints())
		answer, gaps := list.Answer(), list.Gaps()
		if !a.format.ForPeople() {
			for _, gap := range gaps {
				a.say("note", "%s", gap)
			}
		}
		return a.print(answer)
	})
}

// effectValue is a flag for a relative size, written as 5% or 0.05.
type effectValue float64

func (e *effectValue) String() string { return strconv.FormatFloat(float64(*e)*100, 'g', 6, 64) + "%" }
func (*effectValue) Type() string     { return "PERCENT" }

func (e *effectValue) Set(s string) error {
	effect, err := parseEffect(s)
	*e = effectValue(effect)
	return err
}

// parseEffect reads "5%" or 0.05. A bare 5 is far likelier to mean 5% than 500%, which would silence every finding, so it is refused.
func parseEffect(text string) (float64, error) {
	number, isPercent := strings.CutSuffix(strings.TrimSpace(text), "%")
	number = strings.TrimSpace(number)
	if isPercent {
		number += "e-2"
	}
	value, err := strconv.ParseFloat(number, 64)
	if err != nil || !(value >= 0) || math.IsInf(value, 0) || (!isPercent && value >= 1) {
		return 0, errors.New("give a percentage such as 5%, or a ratio below 1 such as 0.05")
	}
	return value, nil
}
