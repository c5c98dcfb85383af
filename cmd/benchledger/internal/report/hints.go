package report

import (
	"regexp"
	"slices"
	"strings"
)

// Hints writes the command lines that output suggests, for a POSIX shell. They repeat
// the flags that chose the ledger and the project, or they would act on others.
type Hints []string

// Line is a command with its arguments.
func (h Hints) Line(words ...string) string { return shellLine(slices.Concat(words, h)) }

// OnRun is a line whose first operand is a run's key, which may look like a flag.
func (h Hints) OnRun(command string, flags []string, operands ...string) string {
	if strings.HasPrefix(operands[0], "-") {
		return shellLine(slices.Concat([]string{command}, flags, h, []string{"--"}, operands))
	}
	return h.Line(slices.Concat([]string{command}, operands, flags)...)
}

// accept names the series by its fingerprint, since a name may stand for several.
func (h Hints) accept(run, fingerprint string) string {
	return h.OnRun("accept", []string{"--reason", "expected change"}, run, fingerprint[:12])
}

func shellLine(arguments []string) string {
	words := []string{"benchledger"}
	for _, argument := range arguments {
		if !plainWord.MatchString(argument) {
			argument = "'" + strings.ReplaceAll(argument, "'", `'\''`) + "'"
		}
		words = append(words, argument)
	}
	return strings.Join(words, " ")
}

// plainWord needs no quotes in a POSIX shell.
var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)
