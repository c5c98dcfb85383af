package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/series"
)

func (a *app) completionCommand() *cobra.Command {
	shells := []string{"bash", "zsh", "fish", "powershell"}
	cmd := &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print a completion script for " + strings.Join(shells, ", "),
		Long:  "Print a script that completes commands, flags, runs, specs and benchmarks.\nSHELL is one of " + strings.Join(shells, ", ") + ".",
		Example: `  source <(benchledger completion bash)
  benchledger completion zsh > "${fpath[1]}/_benchledger"
  benchledger completion fish > ~/.config/fish/completions/benchledger.fish`,
		Args: between(1, 1), ValidArgs: shells,
	}
	return a.command(cmd, func(_ context.Context, args []string) error {
		switch root := cmd.Root(); args[0] {
		case "bash":
			return root.GenBashCompletionV2(a.stdout, true)
		case "zsh":
			return root.GenZshCompletion(a.stdout)
		case "fish":
			return root.GenFishCompletion(a.stdout, true)
		case "powershell":
			return root.GenPowerShellCompletionWithDesc(a.stdout)
		}
		return fmt.Errorf("there is no completion for %q; choose one of %s", args[0], strings.Join(shells, ", "))
	})
}

func completeFlag(cmd *cobra.Command, name string, complete cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(name, complete); err != nil {
		panic(err) // a misspelt flag, which any test of the command meets
	}
}

func fixedChoices[T ~string](choices ...T) cobra.CompletionFunc {
	var words []string
	for _, c := range choices {
		words = append(words, string(c))
	}
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

type lister func(ctx context.Context, s *session, prefix string) ([]string, error)

// completeArgs completes each argument from the ledger. It offers nothing
// rather than keep the shell waiting.
func (a *app) completeArgs(listers ...lister) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(listers) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), 900*time.Millisecond)
		defer cancel()
		a.stderr = io.Discard
		a.asOf, _ = ledger.ParseAsOf(a.asOfFlag) // the command itself will refuse a malformed one
		words, _ := ask(ctx, a, func(ctx context.Context, s *session) ([]string, error) { return listers[len(args)](ctx, s, prefix) })
		words = slices.DeleteFunc(words, func(w string) bool { return !strings.HasPrefix(w, prefix) || render.Safe(w) != w })
		return slices.Compact(words), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

const completionLimit = 200

func listRuns(ctx context.Context, s *session, _ string) ([]string, error) {
	found, err := s.Runs(ctx, s.Scope, ledger.RunFilter{Limit: completionLimit})
	keys := []string{events.LastRun}
	for _, run := range found {
		keys = append(keys, run.Key)
	}
	return keys, err
}

func listSpecs(ctx context.Context, s *session, _ string) (ids []string, err error) {
	found, err := s.Coverage(ctx, s.Scope, ledger.SpecFilter{})
	for _, c := range found {
		ids = append(ids, c.Spec)
	}
	return ids, err
}

func listWorkloads(ctx context.Context, s *session, prefix string) (names []string, err error) {
	found, err := s.History(ctx, s.Scope, ledger.SeriesFilter{Selector: series.Selector{Pattern: prefix + "*"}, Branch: series.AllBranches, Limit: completionLimit, Last: 1})
	for _, one := range found {
		names = append(names, events.Untoken(one.Workload.Name))
	}
	return names, err
}
