package main

import (
	"context"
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
	found, err := s.History(ctx, s.Scope, ledger.SeriesFilter{Selector: series.Selector{Pattern: prefix + "*"}, Limit: completionLimit, Last: 1})
	for _, one := range found {
		names = append(names, events.Untoken(one.Workload.Name))
	}
	return names, err
}
