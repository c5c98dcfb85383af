package main

import (
	"regexp"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/runners"
)

// continuations returns the commands that carry on the suites of an imported history.
func (a *app) continuations(imports []runners.Import, machine string) (commands []string) {
	command := func(words ...string) {
		for _, flag := range [][2]string{{"--store", a.storeFlag}, {"--project", a.projectFlag}} {
			if flag[1] != "" {
				words = append(words[:1:1], append(flag[:], words[1:]...)...)
			}
		}
		for i, word := range words {
			words[i] = shellWord(word)
		}
		commands = append(commands, "benchledger "+strings.Join(words, " "))
	}
	record := func(suite string) {
		if machine == "" {
			command("record", "--suite", suite, "FILE")
		} else {
			command("record", "--suite", suite, "--machine", machine, "FILE")
		}
	}
	for _, i := range imports {
		switch i.Match {
		case runners.SameSeries:
			record(i.Suite)
		case runners.SameNames: // a suite of their own is what tells the new series from the old
			record(i.Suite + "/" + i.Tool)
			command("link", "--from-suite", i.Suite, "--to-suite", i.Suite+"/"+i.Tool, "--reason", "moved in")
		case runners.OtherNames:
			record(i.Suite)
			command("link", "--suite", i.Suite, "OLD_NAME", "NEW_NAME", "--reason", "moved in")
		}
	}
	return commands
}

func describeContinuing(p *render.Page, commands []string, machine string) {
	if len(commands) == 0 {
		return
	}
	p.Line(render.Bold, "To continue this history, record the harness's own output:")
	for _, command := range commands {
		p.Line(render.Plain, "  %s", command)
	}
	if machine == "" {
		p.Line(render.Plain, "It is filed under GitHub's hosted Linux runners. To continue elsewhere, import and record with one --machine NAME.")
	}
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellWord quotes text for a POSIX shell.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
