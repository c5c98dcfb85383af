package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/dashboard"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
)

func (a *app) siteCommand() *cobra.Command {
	var runs uint16
	cmd := &cobra.Command{
		Use:   "site DIR",
		Short: "Write the dashboard as static pages",
		Long: `Write a project's dashboard as files that work under any path, such as on GitHub
Pages, or straight from the disk. A later call replaces and removes the files that
an earlier one wrote, and never any others.`,
		Example: `  benchledger site public
  benchledger site public --runs 0 --as-of 2026-01-31`,
		Args: between(1, 1), ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
	}
	cmd.Flags().Uint16Var(&runs, "runs", 100, "give pages to the latest `N` runs, or to all for 0; charts show every run")
	return a.question(cmd, func(ctx context.Context, s *session, args []string) (r report.Answer, err error) {
		projects, err := s.Projects(ctx, s.AsOf)
		if err != nil {
			return r, err
		}
		if !slices.Contains(projects, s.Project) { // CI would publish an empty site in place of the real one
			return r, fmt.Errorf("project %s has no events, so %s is left as it is", s.Project, args[0])
		}
		folder, err := openSiteFolder(args[0])
		if err != nil {
			return r, err
		}
		defer func() { err = errors.Join(err, folder.close()) }()
		if err := dashboard.New(s.API).Export(ctx, s.Scope, int(runs), folder.write); err != nil {
			return r, err
		}
		removed, err := folder.sweep()
		return report.Site{Folder: args[0], Files: len(folder.written), Removed: removed}.Answer(), err
	})
}
