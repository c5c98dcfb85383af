// Command benchledger records benchmark results in an append-only ledger and
// answers questions about them.
//
// There is a file for each command, which holds its help, its flags and its calls. Every command goes the same way:
//
//  1. It reads its flags, and its input (input.go), while the ledger is still closed.
//  2. [app.locate] finds the store or the server, and the project.
//  3. [ask], or [app.withLedger] for work that is no query, opens the ledger, makes the calls and closes it again.
//  4. Package report turns the result into an answer, and [app.print] writes it in the format that was asked for.
//  5. An error that is an [exitStatus] ends the program silently. Any other is printed, and the status is 2.
//
// So the store is never held while a pipe is slow.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/ledger"
)

// Exit statuses.
const (
	exitRejected  = 1
	exitError     = 2
	exitUndecided = 3
)

// exitStatus ends a command that has already said why.
type exitStatus int

func (e exitStatus) Error() string { return fmt.Sprint("exit status ", int(e)) }

func exitIf(condition bool, status exitStatus) error {
	if condition {
		return status
	}
	return nil
}

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200) // most commands end before memory matters
	}
	eraseEnviron()
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	os.Exit(a.execute(os.Args[1:]))
}

func (a *app) execute(args []string) int {
	root := a.root()
	if len(args) > 0 && args[0] == "--version" { // cobra's own answer ignores -o
		args = append([]string{"version"}, args[1:]...)
	}
	root.SetArgs(args)
	cmd, err := root.ExecuteC()
	var status exitStatus
	switch {
	case err == nil:
		return 0
	case errors.As(err, &status):
		return int(status)
	case a.started:
		a.say("error", "%v", err)
	default: // cobra's messages about usage span lines
		for line := range strings.Lines("error: " + strings.TrimSpace(err.Error())) {
			fmt.Fprintln(a.stderr, render.Safe(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  ")))
		}
		fmt.Fprintf(a.stderr, "Run '%s --help' for usage.\n", cmd.CommandPath())
	}
	if errors.As(err, new(*ledger.Damage)) {
		fmt.Fprintln(a.stderr, damageAdvice)
	}
	return exitError
}

const damageAdvice = "Nothing more is written until the log is whole. 'benchledger verify' lists what is damaged, " +
	"'benchledger restore DIR' mends it from a backup, and 'benchledger salvage NEW' saves the rest into a new ledger."

func (a *app) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "benchledger",
		Short: "An append-only ledger for benchmark results",
		Long: `benchledger keeps benchmark results in an append-only, hash-chained log, and
derives history, comparisons, verdicts and standings from it.

RUN is a run key, a unique prefix of one, or "last". "-" is standard input.
Exit status: 0 done, 1 judged and rejected, 2 wrong usage or any other error,
3 could not judge.`,
		Example: `  go test -run '^$' -bench . -benchmem -count 10 ./... > bench.txt
  benchledger record bench.txt
  benchledger check -- go test -run '^$' -bench . -benchmem -count 10 ./...
  benchledger history Decode`,
		Version:       thisBuild().String(),
		SilenceErrors: true, SilenceUsage: true,
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	a.globalFlags(root)
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Record", []*cobra.Command{a.recordCommand(), a.convertCommand(), a.appendCommand(), a.pullCommand(), a.pushCommand()}},
		{"Run", []*cobra.Command{a.runCommand(), a.initCommand(), a.abCommand(), a.backfillCommand(), a.bisectCommand()}},
		{"Contests", []*cobra.Command{a.contestCommand(), a.submitCommand(), a.judgeCommand(), a.disqualifyCommand()}},
		{"Ask", []*cobra.Command{
			a.runsCommand(), a.showCommand(), a.resultsCommand(), a.exportCommand(), a.attachmentsCommand(), a.seriesCommand(),
			a.historyCommand(), a.verdictsCommand(), a.coverageCommand(), a.standingsCommand(),
		}},
		{"Compare", []*cobra.Command{a.compareCommand(), a.checkCommand(), a.ciCommand(), a.diffCommand(), a.baselineCommand(), a.changesCommand()}},
		{"Correct", []*cobra.Command{
			a.acceptCommand(), a.resetCommand(), a.linkCommand(), a.retractCommand(), a.identityCommand(),
			a.correctionsCommand(), a.revokeCommand(),
		}},
		{"Serve and audit", []*cobra.Command{
			a.serveCommand(), a.watchCommand(), a.tokenCommand(), a.siteCommand(), a.logCommand(), a.verifyCommand(), a.rebuildCommand(),
			a.checkpointCommand(), a.proveCommand(), a.backupCommand(), a.restoreCommand(), a.salvageCommand(),
		}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	root.SetHelpCommand(helpCommand())
	root.AddCommand(a.completionCommand(), a.versionCommand())
	return root
}
