package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners"
)

// harnessFlags are the flags of the commands that read harness output.
type harnessFlags struct {
	options            runners.Options
	shard, time        string
	plan, instrument   string
	labels, directions []string
}

func (h *harnessFlags) register(cmd *cobra.Command) {
	h.registerReading(cmd)
	cmd.Flags().StringArrayVar(&h.options.Attach, "attach", nil, "keep `FILE`, such as a profile, with the run; the command may write it; repeatable")
	h.registerInstrument(cmd)
}

func (h *harnessFlags) registerInstrument(cmd *cobra.Command) {
	h.instrument = "time"
	cmd.Flags().Var(choiceOf(&h.instrument, "time", events.Instructions), "instrument", "also count a command's instructions, with the processor's counters or Valgrind")
	completeFlag(cmd, "instrument", fixedChoices("time", events.Instructions))
}

func (h *harnessFlags) counts() bool { return h.instrument == events.Instructions }

// registerReading adds the flags that also suit a command which stores nothing.
func (h *harnessFlags) registerReading(cmd *cobra.Command) {
	h.registerRun(cmd, runners.Formats())
	f, o := cmd.Flags(), &h.options
	f.StringVar(&h.shard, "shard", "", "the input is part `I/N` of one run")
	f.StringVar(&o.Revision, "revision", "", "the `REVISION` that was measured (default: the checkout's)")
	f.StringVar(&o.Base, "base", "", "judge against the merge base with `REF` (default: a pull request's target, on GitHub and GitLab)")
	f.StringVar(&h.time, "time", "", "the `TIME` of the run, as RFC 3339 or a date (default: the file's)")
	f.BoolVar(&o.Partial, "partial", false, "only part of the suite was run, on purpose")
	f.StringVar(&h.plan, "plan", "", "hold FlagGems results to the `CASE_LIST`: a planned case with no result is an error")
	f.StringArrayVar(&o.CaseIDs, "case-id", nil, "narrow the plan to the case `ID`; repeatable")
}

// registerRun adds the flags that also suit a command which does its own measuring.
func (h *harnessFlags) registerRun(cmd *cobra.Command, formats []string) {
	h.registerSeries(cmd, formats)
	cmd.Flags().StringVar(&h.options.Run, "run", "", "the run's `KEY` (default: a hash of what was measured)")
}

// registerSeries adds the flags that also suit a command which makes many runs.
func (h *harnessFlags) registerSeries(cmd *cobra.Command, formats []string) {
	f, o := cmd.Flags(), &h.options
	f.StringVar(&o.Format, "format", "", "read the results as `NAME`: "+strings.Join(formats, ", ")+" (default: detected)")
	f.StringVar(&o.Suite, "suite", "", "the suite's `NAME` (default: the project)")
	f.StringVar(&o.Machine, "machine", "", "the machine's `NAME` (default: its OS, architecture and CPU)")
	f.StringArrayVar(&h.labels, "label", nil, "keep `KEY=VALUE` with the results; repeatable")
	f.StringArrayVar(&h.directions, "direction", nil, "say which way is better, as `UNIT=lower|higher`; a quantity's name will do too; repeatable")
	completeFlag(cmd, "format", fixedChoices(formats...))
}

func (h *harnessFlags) resolve(ctx context.Context, a *app) (o runners.Options, err error) {
	p, err := a.locate(ctx)
	if err != nil {
		return o, err
	}
	if h.counts() {
		if err := runners.CanCount(); err != nil {
			return o, fmt.Errorf("--instrument: %w", err)
		}
	}
	o = h.options
	o.Project, o.ProjectGiven, o.Version = p.project, a.projectFlag != "", version()
	if h.shard != "" {
		o.Shard, err = events.ParseShard(h.shard)
		if err != nil {
			return o, fmt.Errorf("--shard: %w", err)
		}
	}
	o.Time, err = runners.ParseTime(h.time)
	if err != nil {
		return o, err
	}
	if h.plan != "" {
		plan, err := runners.FileInput(h.plan)
		if err != nil {
			return o, err
		}
		o.Plan = &plan
	}
	if err := runners.CheckAttachments(o.Attach); err != nil {
		return o, err
	}
	o.Directions, err = parseDirections(h.directions)
	if err != nil {
		return o, err
	}
	o.Labels, err = parsePairs("--label", h.labels)
	for key, value := range o.Labels {
		o.Labels[key] = events.SafeName(value)
	}
	return o, err
}

func parseDirections(flags []string) (map[string]events.Direction, error) {
	pairs, err := parsePairs("--direction", flags)
	return runners.ParseDirections(pairs), err
}

func parsePairs(flag string, pairs []string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if !ok || key == "" {
			return nil, fmt.Errorf("%s: %q is not KEY=VALUE", flag, events.SafeText(pair))
		}
		if earlier, twice := values[key]; twice && earlier != value {
			return nil, fmt.Errorf("%s: %s is given twice", flag, key)
		}
		values[key] = value
	}
	return values, nil
}
