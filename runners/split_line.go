package runners

import (
	"regexp"
	"strings"

	"github.com/benchledger/benchledger/runners/internal/child"
)

// literalWord is one that a shell would take as it is, once its quotes are gone.
const literalWord = `(?:[\w@%+=:,./^-]|'[^']*'|"[^"$\x60\\]*")+`

var (
	literalWords = regexp.MustCompile(literalWord)
	literalLine  = regexp.MustCompile(`^[\w./-]+(?: +` + literalWord + `)*$`)
	quoted       = regexp.MustCompile(`'([^']*)'|"([^"]*)"`)
)

// SplitLine returns the arguments that run a line of shell. One that needs no shell gets none, so that a driver can know it.
func SplitLine(line string) (argv []string) {
	line = strings.TrimSpace(line)
	if strings.Contains(line, "\n") && child.ShellName == "sh" { // or only the last line's failure would count
		return []string{child.ShellName, "-e", child.ShellFlag, line}
	} else if line != "" && !literalLine.MatchString(line) {
		return []string{child.ShellName, child.ShellFlag, line}
	}
	for _, word := range literalWords.FindAllString(line, -1) {
		argv = append(argv, quoted.ReplaceAllString(word, "$1$2"))
	}
	return argv
}
