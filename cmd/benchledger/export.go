package main

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events/atomicfile"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/export"
)

func (a *app) exportCommand() *cobra.Command {
	var o export.Options
	cmd := &cobra.Command{
		Use:   "export FILE",
		Short: "Write a project's results as Parquet or CSV",
		Long: `Write a project's results as one table, for DuckDB, pandas or a spreadsheet. FILE ends
in .parquet or .csv, and is replaced only once the table is whole. Values are in base
units, and retracted results are marked.

With --after, the table has every row of each run that is new or has changed since, as
by a further shard or a retraction. A run's rows with the highest as_of are the ones that count.`,
		Example: `  benchledger export results.parquet
  benchledger export --samples samples.csv
  benchledger export --after 1200 more.parquet`,
		Args: between(1, 1),
	}
	cmd.Flags().BoolVar(&o.Samples, "samples", false, "write a row for each sample, and not for each result")
	cmd.Flags().Uint64Var(&o.After, "after", 0, "only the runs that changed after this `POSITION`, which the last export printed")
	return a.query(cmd, func(ctx context.Context, args []string) (err error) {
		file := args[0]
		if o.Format, err = export.FormatOf(file); err != nil {
			return err
		}
		return a.answer(ctx, func(ctx context.Context, s *session) (report.Answer, error) {
			projects, err := s.Projects(ctx, ledger.AsOf{})
			if err == nil && !slices.Contains(projects, s.Project) { // a slip must not replace a table with an empty one
				err = fmt.Errorf("project %s has nothing to export", s.Project)
			}
			if err != nil {
				return report.Answer{}, err
			}
			var summary export.Summary
			err = writeWhole(file, func(out io.Writer) (err error) {
				summary, err = export.Write(ctx, s, s.Scope, o, out)
				return err
			})
			return report.Exported(file, summary), err
		})
	})
}

// writeWhole replaces a file, or what a link leads to, only if write succeeds. The new one is no more open to others than the old.
func writeWhole(name string, write func(io.Writer) error) error {
	path, _ := filepath.EvalSymlinks(name) // it need not exist
	path = cmp.Or(path, name)
	mode := fs.FileMode(0o666)
	if old, err := os.Stat(path); err == nil {
		if !old.Mode().IsRegular() {
			return fmt.Errorf("%s is not an ordinary file", name)
		}
		mode = old.Mode().Perm()
	}
	temp := filepath.Join(filepath.Dir(path), ".benchledger-"+rand.Text()[:8]+".partial")
	err := atomicfile.Write(path, temp, mode, func(file *os.File) error {
		out := bufio.NewWriterSize(file, 256<<10)
		return cmp.Or(write(out), out.Flush())
	})
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == temp {
		return fmt.Errorf("cannot write %s: %w", name, failure.Err)
	}
	return err
}
