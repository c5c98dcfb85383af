package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/bundle"
)

// runFlags say which cases to run, and how.
type runFlags struct {
	selection      bundle.Selection
	options        bundle.Options
	list           bool
	out            string
	seeds, minTime string
}

func (f *runFlags) register(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &f.options
	flags.StringVar(&o.Machine, "machine", "", "this machine's `NAME` (default: its CPU, cores and GPU)")
	flags.StringVar(&o.Implementation, "implementation", "", "the `NAME` in the standings (default: that of the solution's folder)")
	flags.StringVar(&o.Run, "run", "", "the run's `KEY` (default: a random one)")
	flags.StringVar(&o.Wrap, "wrap", "", "put this `CMD` in front of the solution and its build; $SOLUTION_ROOT holds all that they need")
	flags.StringSliceVar(&o.PassEnv, "pass-env", nil, "also give the solution and the bundle's commands the variable `NAME`; repeatable (adds to $BENCHLEDGER_PASS_ENV)")
	flags.StringSliceVar(&f.selection.Points, "point", nil, "run the point `NAME`, such as N1024-L2, in place of the bundle's; repeatable")
	flags.StringVar(&f.seeds, "seeds", "", "run this `LIST` of seeds, such as 1-5,9, in place of the bundle's; only those can win a rank")
	flags.BoolVar(&f.list, "list-cases", false, "print the plan as a FlagGems case list, and run nothing; SOLUTION may be left out")
	flags.StringVar(&f.out, "out", "", "with --list-cases, also write the list over `FILE`")
	flags.StringArrayVar(&f.selection.CaseIDs, "case-id", nil, "replay only the case with this `ID`; repeatable")
	flags.StringVar((*string)(&o.Category), "category", "", "have benchledger keep the time, as `latency|offline` (default: the solution does)")
	flags.StringVar(&f.minTime, "min-test-time", "", "repeat a case's operation for this `DURATION`, such as 2s; a bare number is milliseconds")
	flags.IntSliceVar(&o.Timing.DataCount, "data-count", nil, "offline: the `COUNTS` of samples, one for all arguments or one for each; 0 leaves it to the bundle")
	completeFlag(cmd, "category", fixedChoices(events.Latency, events.Offline))
}

// check finds the errors of usage, and reads the flags that are not plain.
func (f *runFlags) check(cmd *cobra.Command, args []string) (err error) {
	given, category, ids := cmd.Flags().Changed, f.options.Category, f.selection.CaseIDs
	switch {
	case f.list && given("case-id"):
		return errors.New("--list-cases and --case-id cannot be used together: list first, and then replay")
	case given("out") && !f.list:
		return errors.New("--out is the file for --list-cases")
	case given("category") && category != events.Latency && category != events.Offline:
		return fmt.Errorf("--category: %q is not latency or offline", category)
	case given("min-test-time") && category == "":
		return errors.New("--min-test-time needs --category latency or offline")
	case given("data-count") && category != events.Offline:
		return errors.New("--data-count needs --category offline")
	}
	f.options.PassEnv = append(f.options.PassEnv, strings.Fields(strings.ReplaceAll(os.Getenv("BENCHLEDGER_PASS_ENV"), ",", " "))...)
	for i, id := range ids {
		if slices.Contains(ids[:i], id) {
			return fmt.Errorf("--case-id: %q is given twice", id)
		}
	}
	if given("seeds") {
		f.selection.Seeds, err = bundle.ParseSeeds(f.seeds)
		if err != nil {
			return fmt.Errorf("--seeds: %w", err)
		}
	}
	if given("min-test-time") {
		if _, err := strconv.ParseFloat(f.minTime, 64); err == nil {
			f.minTime += "ms"
		}
		d, err := time.ParseDuration(f.minTime)
		if err != nil {
			return fmt.Errorf("--min-test-time: %q is not a time such as 500ms or 2s", f.minTime)
		}
		f.options.Timing.MinTime = &d
	}
	if f.list {
		return between(1, 2)(cmd, args)
	}
	return between(2, 2)(cmd, args)
}
