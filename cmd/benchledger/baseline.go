package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
)

func (a *app) baselineCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "baseline",
		Short: "Pin a run under a name, and gate later results against it",
		Long: `A baseline is a level that stays where it was put, so it catches the slow drift
that a comparison with recent history lets through. It is a run pinned in the
ledger, or a file of Flyology_Bench or of any harness.`,
		Example: `  benchledger baseline save v1.4
  benchledger baseline check v1.4 new.txt --threshold 5 --policy fail-closed`,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("%q is not a baseline command; choose save, list, export or check", args[0])
			}
			return errors.New("give a baseline command: save, list, export or check")
		},
	}
	cmd.AddCommand(a.baselineSaveCommand(), a.baselineListCommand(), a.baselineExportCommand(), a.baselineCheckCommand())
	return cmd
}

// savedBaseline is the answer of "baseline save".
type savedBaseline struct {
	appended
	Name string `json:"name"`
	// Replaced is the run that the name pinned before, if that is another.
	Replaced string `json:"replaced,omitzero"`
}

func (a *app) baselineSaveCommand() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:   "save NAME [RUN]",
		Short: "Pin a run under a name",
		Long: `Pin a run, by default the last, under a name. Saving a name again moves it, and
the log keeps who moved it and when. Nothing else changes a baseline.`,
		Example: `  benchledger baseline save v1.4
  benchledger baseline save main 3fa9 --reason "new allocator"`,
		Args: between(1, 2), ValidArgsFunction: a.completeArgs(listBaselines, listRuns),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "say why, in `TEXT` that the log keeps")
	return a.command(cmd, func(ctx context.Context, args []string) error {
		answer, err := ask(ctx, a, func(ctx context.Context, s *session) (savedBaseline, error) {
			return s.saveBaseline(ctx, args[0], argument(args, 1, events.LastRun), reason)
		})
		if err != nil {
			return err
		}
		a.warn(answer.Warnings)
		o := answer.output(answer.page)
		o.json = answer
		return a.print(o)
	})
}

func (s *session) saveBaseline(ctx context.Context, name, ref, reason string) (answer savedBaseline, err error) {
	run, err := s.findRun(ctx, ref)
	if err != nil {
		return answer, err
	}
	before, err := s.Baselines(ctx, s.Scope)
	if err != nil {
		return answer, err
	}
	for _, old := range before {
		if old.Name == name && old.Run != run.Key {
			answer.Replaced = old.Run
		}
	}
	done, err := s.apply(ctx, &proposal{event: &events.BaselineSaved{Name: name, Run: run.Key, Reason: reason}, runs: []string{run.Key}}, false)
	if err != nil {
		return answer, err
	}
	answer.appended, answer.Name = done.appended, name
	samples, err := s.BaselineSamples(ctx, s.Scope, name)
	if err != nil {
		return answer, err
	}
	var flawed []string
	for _, one := range samples.Series {
		if flaw := one.Flaw(); flaw != "" {
			flawed = append(flawed, one.Name+" "+flaw)
		}
	}
	if flawed != nil {
		answer.Warnings = append(answer.Warnings,
			fmt.Sprintf("%d of the run's %s cannot serve as a baseline: %s", len(flawed), render.Count(len(samples.Series), "series"), flawed[0]))
	}
	return answer, nil
}

func (b *savedBaseline) page(p *render.Page) {
	switch {
	case b.Recorded == 0:
		p.Line(render.Plain, "Nothing to do: %s already pins run %s.", b.Name, b.Runs[0])
	case b.Replaced != "":
		p.Line(render.Plain, "Moved %s from run %s to run %s at position %d.", b.Name, b.Replaced, b.Runs[0], b.Position)
	default:
		p.Line(render.Plain, "Pinned run %s as %s at position %d.", b.Runs[0], b.Name, b.Position)
	}
}

type baselineList struct {
	Baselines []ledger.Baseline `json:"baselines"`
}

func (a *app) baselineListCommand() *cobra.Command {
	return a.query(&cobra.Command{
		Use:   "list",
		Short: "List the pinned runs and their ages",
		Example: `  benchledger baseline list
  benchledger baseline list --as-of 2026-01-05`,
	}, func(ctx context.Context, _ []string) error {
		found, err := ask(ctx, a, func(ctx context.Context, s *session) ([]ledger.Baseline, error) { return s.Baselines(ctx, s.Scope) })
		if err != nil {
			return err
		}
		list := &baselineList{found}
		return a.print(output{list, list.page, baselineColumns, list.rows})
	})
}

const baselineColumns = "name run revision machine started_at saved_at author reason position retracted"

func (l *baselineList) rows(c *render.CSV) {
	for _, b := range l.Baselines {
		run := &b.Pinned
		c.Row(render.String(b.Name), render.String(b.Run), render.String(cmp.Or(run.Revision.Key, run.Submission)), render.String(run.Machine),
			render.String(run.StartedAt.String()), render.String(b.SavedAt.String()), render.String(b.Author), render.String(b.Reason),
			render.Int(b.Position), render.Bool(run.Retraction != nil))
	}
}

func (l *baselineList) page(p *render.Page) {
	if len(l.Baselines) == 0 {
		p.Line(render.Plain, "No baselines. 'benchledger baseline save NAME' pins the last run.")
	}
	table := p.Table("Name", "Run", "Revision", ">Age", "Saved (UTC)", "By", "State", "Reason")
	for _, b := range l.Baselines {
		var state render.Cell
		if b.Pinned.Retraction != nil {
			state = render.Text("retracted").In(render.Bad)
		}
		table.Row(render.Text(b.Name), render.Text(b.Run), render.Text(revisionText(cmp.Or(b.Pinned.Revision.Key, b.Pinned.Submission), b.Pinned.Tree)),
			render.Text(baselineAgeText(baselineAge(b.Pinned.StartedAt))), render.Text(when(b.SavedAt)), render.Text(b.Author), state, render.Text(b.Reason))
	}
}

// baselineAge counts from the measuring: pinning an old run again does not make it fresh.
func baselineAge(measured events.Time) time.Duration { return max(0, time.Since(measured.Std())) }

func baselineAgeText(age time.Duration) string {
	switch hours := int(age.Hours()); {
	case hours >= 48:
		return fmt.Sprintf("%d days", hours/24)
	case hours >= 1:
		return render.Count(hours, "hour")
	case age < time.Minute:
		return "under a minute"
	}
	return render.Count(int(age.Minutes()), "minute")
}

func listBaselines(ctx context.Context, s *session, _ string) (names []string, err error) {
	found, err := s.Baselines(ctx, s.Scope)
	for _, b := range found {
		names = append(names, b.Name)
	}
	return names, err
}

// completeSides offers the names of baselines, and files where none fits.
func (a *app) completeSides(listers ...lister) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		names, _ := a.completeArgs(listers...)(cmd, args, prefix)
		return names, cobra.ShellCompDirectiveDefault
	}
}
