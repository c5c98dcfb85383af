package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis/bootstrap"
	"github.com/benchledger/benchledger/runners/baselinefile"
)

func (a *app) baselineExportCommand() *cobra.Command {
	var flags sideFlags
	cmd := &cobra.Command{
		Use:   "export [SOURCE [FILE]]",
		Short: "Write one benchmark's times as a Flyology baseline file",
		Long: `Write one benchmark's times as a version 2 baseline file of Flyology_Bench.
SOURCE is a file, a baseline's name or a run, by default the last. FILE is
replaced atomically; without it, the baseline goes to standard output.`,
		Example: `  benchledger baseline export v1.4 decode.baseline --benchmark BenchmarkDecode
  benchledger baseline export old-v1.baseline new-v2.baseline`,
		Args: between(0, 2), ValidArgsFunction: a.completeSides(listBaselines),
	}
	flags.register(cmd, "the exported")
	return a.query(cmd, func(ctx context.Context, args []string) error {
		reader, err := flags.reader(ctx, a)
		if err != nil {
			return err
		}
		source := argument(args, 0, events.LastRun)
		side, err := reader.measurement(ctx, source)
		if err != nil {
			return err
		}
		one, err := flags.pickOne(side.Series, source)
		switch {
		case err != nil:
			return err
		case one.Flaw() != "":
			return fmt.Errorf("%s %s", one.Name, one.Flaw())
		case one.Unit != bootstrap.Nanoseconds || one.Direction == events.HigherIsBetter:
			return fmt.Errorf("%s is not a time per operation, which is all that a baseline file holds; 'benchledger baseline save' pins any quantity", one.Name)
		}
		return a.writeBaselineFile(argument(args, 1, "-"), &baselinefile.File{
			Name: cmp.Or(flags.name, one.Name), Fingerprint: cmp.Or(flags.fingerprint, one.Fingerprint),
			Clock: cmp.Or(one.Clock, baselinefile.UnknownClock), Samples: one.Samples,
		})
	})
}

func (a *app) writeBaselineFile(path string, f *baselinefile.File) error {
	data, err := f.Marshal()
	switch {
	case err != nil:
		return fmt.Errorf("cannot export %.80q: %w", f.Name, err)
	case path == "-" && a.format != report.Text:
		return fmt.Errorf("a baseline file has no %s form; leave out -o, or name a FILE to write", a.format)
	case path == "-":
		if text := f.Name + f.Fingerprint + f.Clock; isTerminal(a.stdout) && render.Safe(text) != text {
			return fmt.Errorf("%.80q holds characters that a terminal would act on; name a FILE to write", f.Name)
		}
		_, err = a.stdout.Write(data)
		return err
	}
	if err := f.Save(path); err != nil {
		return err
	}
	return a.print(report.ExportedBaseline(path, f))
}
