package main

import (
	"regexp"
	"slices"
	"strings"
)

// hints writes the command lines that output suggests, for a POSIX shell. They repeat
// the flags that chose the ledger and the project, or they would act on others.
type hints struct{ flags []string }

func (a *app) hints() (h hints) {
	for _, flag := range [][2]string{{"--store", a.storeFlag}, {"--server", a.serverFlag}, {"--server-ca", a.serverCAFlag}, {"--project", a.projectFlag}} {
		if flag[1] != "" {
			h.flags = append(h.flags, flag[:]...)
		}
	}
	return h
}

func (h hints) line(words ...string) string { return shellLine(slices.Concat(words, h.flags)) }

// onRun is a line whose first operand is a run's key, which may look like a flag.
func (h hints) onRun(command string, flags []string, operands ...string) string {
	if strings.HasPrefix(operands[0], "-") {
		return shellLine(slices.Concat([]string{command}, flags, h.flags, []string{"--"}, operands))
	}
	return h.line(slices.Concat([]string{command}, operands, flags)...)
}

// accept names the series by its fingerprint, since a name may stand for several.
func (h hints) accept(run, fingerprint string) string {
	return h.onRun("accept", []string{"--reason", "expected change"}, run, fingerprint[:12])
}

func shellLine(arguments []string) string {
	words := []string{"benchledger"}
	for _, argument := range arguments {
		words = append(words, shellWord(argument))
	}
	return strings.Join(words, " ")
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellWord quotes text for a POSIX shell.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
