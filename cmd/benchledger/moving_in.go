package main

import (
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/runners"
)

// continuations returns the commands that carry on the suites of an imported history.
func (a *app) continuations(imports []runners.Import, machine string) (commands []string) {
	command := func(words ...string) { commands = append(commands, a.hints().line(words...)) }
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
