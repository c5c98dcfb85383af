package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/runners"
)

// Appended is what every command that writes reports.
type Appended struct {
	Runs       []string `json:"runs"`
	Recorded   int      `json:"recorded"`
	Duplicates int      `json:"duplicates"`
	Position   uint64   `json:"position"`
	Warnings   []string `json:"warnings"`
	// Refused has a message for each benchx document that was not stored.
	Refused []string `json:"refused,omitempty"`
	// Continue has the commands that carry on an imported history.
	Continue []string `json:"continue,omitempty"`
}

// OfEvents counts a receipt in events, where a recording is counted in results.
func OfEvents(r ledger.Receipt) Appended {
	return Appended{Runs: r.Runs, Recorded: r.Events, Duplicates: r.DuplicateEvents, Position: r.Position, Warnings: r.Warnings}
}

// answer is for whole, which is r or embeds it.
func (r *Appended) answer(whole any, page func(*render.Page)) Answer {
	return Answer{JSON: whole, Warnings: r.Warnings, page: page, CSV: oneRow("runs recorded duplicates position",
		sheet.Text(strings.Join(r.Runs, " ")), sheet.Int(r.Recorded), sheet.Int(r.Duplicates), sheet.Int(r.Position))}
}

// Events is events that were appended as they were given.
func Events(receipt ledger.Receipt) Answer {
	r := OfEvents(receipt)
	recorded := figure.Count(r.Recorded, "event")
	switch {
	case r.Recorded == 0:
		return r.answer(r, oneLine("Nothing new: the ledger already has the %s.", figure.Count(r.Duplicates, "event")))
	case r.Duplicates == 0:
		return r.answer(r, oneLine("Appended %s, up to position %d.", recorded, r.Position))
	}
	return r.answer(r, oneLine("Appended %s, up to position %d; the ledger already had the other %d.", recorded, r.Position, r.Duplicates))
}

// Recording is what was read of a harness's output, without the results themselves.
type Recording struct {
	Runs    []runners.Run
	Imports []runners.Import
	// Machine is the one that the user named, if any.
	Machine string
}

// Answer says what became of the recording in the ledger at where, which is a store or a URL.
func (read Recording) Answer(receipt ledger.Receipt, where string, h Hints) Answer {
	r := &Appended{
		Runs: receipt.Runs, Recorded: receipt.Results, Duplicates: receipt.DuplicateResults, Position: receipt.Position,
		Warnings: receipt.Warnings, Continue: continuations(read.Imports, read.Machine, h),
	}
	for _, refusal := range receipt.Refused {
		r.Refused = append(r.Refused, refusal.Error())
	}
	return r.answer(r, func(p *render.Page) {
		describeRecording(p, r, read.Runs, where)
		describeContinuing(p, r.Continue, read.Machine)
	})
}

func describeRecording(p *render.Page, r *Appended, read []runners.Run, where string) {
	what := figure.Count(len(r.Runs), "run")
	if len(r.Runs) == 1 {
		what = "run " + r.Runs[0]
	}
	switch {
	case r.Recorded > 0 && r.Duplicates > 0:
		p.Line(render.Bold, "Recorded %s; the ledger already had the other %d in %s.", figure.Count(r.Recorded, "new result"), r.Duplicates, what)
	case r.Recorded > 0:
		p.Line(render.Bold, "Recorded %s as %s.", figure.Count(r.Recorded, "result"), what)
	case r.Duplicates > 0:
		p.Line(render.Bold, "Nothing new: the ledger already has the %s of %s.", figure.Count(r.Duplicates, "result"), what)
	}
	if len(r.Refused) > 0 {
		p.Line(render.Bad, "Refused %s.", figure.Count(len(r.Refused), "result"))
	}
	var projects, suites []string
	var failed, skipped int
	for _, run := range read {
		failed, skipped = failed+run.Failed, skipped+run.Skipped
		projects, suites = append(projects, events.Untoken(run.Project)), append(suites, events.Untoken(run.Suite))
	}
	p.Fact("project", distinct(projects))
	p.Fact("suite", distinct(suites))
	if len(read) == 1 {
		p.Fact("revision", Checkout(read[0].Revision, read[0].Tree))
		if read[0].Tree == events.Dirty {
			p.Fact("note", "the checkout has uncommitted changes, so later runs are not compared with this one")
		}
	}
	if failed > 0 {
		p.Fact("failed", figure.Count(failed, "result"))
	}
	if skipped > 0 {
		p.Fact("skipped", figure.Count(skipped, "result"))
	}
	p.Fact("ledger", fmt.Sprintf("%s, position %d", where, r.Position))
}

func distinct(names []string) string {
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ", ")
}

// continuations returns the commands that carry on the suites of an imported history.
func continuations(imports []runners.Import, machine string, h Hints) (commands []string) {
	command := func(words ...string) { commands = append(commands, h.Line(words...)) }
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
