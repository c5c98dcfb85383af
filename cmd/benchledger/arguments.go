package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// argument returns args[i], or fallback if there is none.
func argument(args []string, i int, fallback string) string {
	if i < len(args) {
		return args[i]
	}
	return fallback
}

// between is cobra.RangeArgs with a message that shows the usage.
func between(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("an argument is missing: %s", cmd.UseLine())
		case len(args) > most:
			return fmt.Errorf("unexpected argument %q: %s", args[most], cmd.UseLine())
		}
		return nil
	}
}

// refuseEmpty catches a variable that was not set. Taken as absent, it would choose
// another ledger, drop a sandbox or widen a correction to every series.
// What follows "--" is another program's business.
func refuseEmpty(cmd *cobra.Command, args []string) (err error) {
	empty := func(value string) bool { return strings.TrimSpace(value) == "" }
	cmd.Flags().Visit(func(f *pflag.Flag) {
		values := []string{f.Value.String()}
		if list, ok := f.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		if len(values) == 0 || slices.ContainsFunc(values, empty) {
			err = fmt.Errorf("--%s is empty; give it a value, or leave it out", f.Name)
		}
	})
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args = args[:dash]
	}
	if i := slices.IndexFunc(args, empty); i >= 0 {
		return fmt.Errorf("argument %d is empty: %s", i+1, cmd.UseLine())
	}
	return err
}
