package main

import (
	"context"
	"os/exec"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/runners/bundle"
)

func (a *app) initCommand() *cobra.Command {
	var language string
	cmd := &cobra.Command{
		Use:   "init bundle|solution [DIR]",
		Short: "Write a testing bundle, a solution or a CI workflow to start from",
		Long: `Write a working testing bundle for a dot product, or a solution that passes it in
every category. DIR is by default "bundle" or "solution". Nothing is overwritten.
"init ci" writes a workflow that gates pull requests.`,
		Example: `  benchledger init bundle
  benchledger init solution my-solution --language go
  benchledger run bundle my-solution`,
		Args: between(1, 2),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return []string{"bundle", "solution"}, cobra.ShellCompDirectiveNoFileComp
			}
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
	}
	cmd.Flags().StringVar(&language, "language", "", "`python|go` (default: python, unless only Go is installed)")
	completeFlag(cmd, "language", fixedChoices(bundle.StarterLanguages()...))
	cmd.AddCommand(a.initCICommand())
	return a.command(cmd, func(_ context.Context, args []string) error {
		written := report.Starter{Kind: args[0], Language: language}
		if language == "" {
			written.Language = installedLanguage()
		}
		dir := argument(args, 1, written.Kind)
		names, err := bundle.WriteStarter(written.Kind, written.Language, dir)
		if err != nil {
			return err
		}
		for _, name := range names {
			written.Files = append(written.Files, filepath.Join(dir, name))
		}
		return a.print(written.Answer())
	})
}

func installedLanguage() string {
	_, noPython := exec.LookPath("python3")
	if _, noGo := exec.LookPath("go"); noPython != nil && noGo == nil {
		return "go"
	}
	return "python"
}
