package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events/atomicfile"
)

func (a *app) attachmentsCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "attachments RUN",
		Short: "List the files kept with a run, or write them out",
		Long: `List the profiles and other files that are kept with a run. With --out they are
written to a folder, in place of any files of the same names.`,
		Example: `  benchledger attachments last
  benchledger attachments last --out profiles`,
		Args: between(1, 1), ValidArgsFunction: a.completeArgs(listRuns),
	}
	cmd.Flags().StringVar(&out, "out", "", "write the files into `DIR`, which is made if there is none")
	completeFlag(cmd, "out", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
	return a.question(cmd, func(ctx context.Context, s *session, args []string) (none report.Answer, _ error) {
		run, err := s.findRun(ctx, args[0])
		if err != nil {
			return none, err
		}
		for i := 0; out != "" && i < len(run.Attachments); i++ {
			if err := s.writeAttachment(ctx, run.Key, run.Attachments[i].Name, out); err != nil {
				return none, err
			}
		}
		return report.Attachments{Run: run.Key, Files: run.Attachments, Folder: out}.Answer(), nil
	})
}

// writeAttachment does not trust a server's names, and replaces a link instead of writing through it.
func (s *session) writeAttachment(ctx context.Context, run, name, dir string) error {
	if !filepath.IsLocal(name) || filepath.Base(name) != name {
		return fmt.Errorf("the attachment %.200q cannot be a file's name on this system", name)
	}
	data, err := s.Attachment(ctx, s.Scope, run, name)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return atomicfile.Replace(filepath.Join(dir, name), filepath.Join(dir, "."+name+".part"), data, 0o666)
}
