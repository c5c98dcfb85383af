package report

import (
	"slices"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/ledger/workflow"
)

// Pulled is what was stored from a branch.
func Pulled(done workflow.Pulled, branch string) Answer {
	page := func(p *render.Page) {
		switch {
		case done.Commit == "":
			p.Line(render.Plain, "There is no %s; 'benchledger push' makes it.", branch)
		case done.Events > 0:
			p.Line(render.Plain, "Pulled %s of %s, in %s, from %s.", figure.Count(done.Events, "event"), figure.Count(len(done.Runs), "run"), figure.Count(done.Files, "file"), branch)
			p.Fact("project", done.Project)
		default:
			p.Line(render.Plain, "Nothing new was pulled from %s.", branch)
		}
		someLines(p, render.Bad, done.Unread, func(u workflow.Unread) string { return "Not stored: " + u.File })
		someLines(p, render.Bad, done.Lost, func(file string) string { return "Removed or changed: " + file })
	}
	return Answer{JSON: done, page: page, CSV: oneRow("commit files events runs unread lost", sheet.Text(done.Commit),
		sheet.Int(done.Files), sheet.Int(done.Events), sheet.Int(len(done.Runs)), sheet.Int(len(done.Unread)), sheet.Int(len(done.Lost)))}
}

// Pushed is what was published on a branch, and what was kept back.
func Pushed(done workflow.Pushed, branch string) Answer {
	page := func(p *render.Page) {
		if done.Pulled.Events > 0 {
			p.Line(render.Plain, "Pulled %s first.", figure.Count(done.Pulled.Events, "event"))
		}
		if done.Files == 0 {
			p.Line(render.Plain, "Nothing to push to %s.", branch)
		} else {
			p.Line(render.Plain, "Pushed %s to %s: %s and %s.", figure.Count(done.Events, "event"), branch,
				figure.Count(len(done.Runs), "run"), figure.Count(done.Corrections, "correction"))
			someLines(p, render.Plain, done.Runs, func(run string) string { return "Published: run " + run })
		}
		var private, refused []string
		for _, k := range done.Kept {
			list := &private
			if k.Refused {
				list = &refused
			}
			if line := "Kept back: " + strings.TrimSuffix(k.Cause, ".") + "."; !slices.Contains(*list, line) {
				*list = append(*list, line)
			}
		}
		someLines(p, render.Bad, refused, func(line string) string { return line })
		someLines(p, render.Plain, private, func(line string) string { return line })
	}
	return Answer{JSON: done, page: page, CSV: oneRow("commit files bytes events runs corrections kept", sheet.Text(done.Commit),
		sheet.Int(done.Files), sheet.Int(done.Bytes), sheet.Int(done.Events), sheet.Int(len(done.Runs)), sheet.Int(done.Corrections), sheet.Int(len(done.Kept)))}
}
