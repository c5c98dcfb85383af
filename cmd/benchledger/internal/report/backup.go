package report

import (
	"fmt"
	"path/filepath"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/projections/corrections"
)

// BackedUp is what was added to the backup in dir.
func BackedUp(done ledger.BackedUp, dir string) Answer {
	page := func(p *render.Page) {
		if done.NewSegments == 0 {
			p.Line(render.Plain, "The backup in %s is up to date, with %s.", dir, figure.Count(done.Events, "event"))
		} else {
			p.Line(render.Plain, "Backed up %s in %s; %s now holds %s.", figure.Count(done.NewEvents, "new event"),
				figure.Count(done.NewSegments, "segment"), dir, figure.Count(done.Events, "event"))
		}
		if done.NewFiles > 0 {
			p.Line(render.Plain, "It also got %s of contests, which hold code and secrets.", figure.Count(done.NewFiles, "private file"))
		}
		p.Fact("head", done.Head.String())
	}
	return Answer{JSON: done, page: page, CSV: oneRow("events head new_events new_segments new_bytes",
		sheet.Int(done.Events), sheet.Of(done.Head), sheet.Int(done.NewEvents), sheet.Int(done.NewSegments), sheet.Int(done.NewBytes))}
}

// BackupCheck is a check of a backup.
func BackupCheck(v ledger.BackupVerification) Answer {
	var problem string
	if !v.OK {
		problem = v.Faults[0].String()
	}
	return Answer{JSON: v, CSV: soundness(v.OK, v.Events, v.Head, problem), page: func(p *render.Page) {
		if v.OK {
			p.Line(render.Good, "The backup is sound: %s in %s.", figure.Count(v.Events, "event"), figure.Count(v.Segments, "segment"))
			p.Fact("head", v.Head.String())
			return
		}
		someLines(p, render.Bad, v.Faults, func(f ledger.BackupFault) string { return "The backup is damaged: " + f.String() + "." })
		someLines(p, render.Bad, v.Lost, unreadable)
		p.Line(render.Plain, "'benchledger backup DIR' mends it from a sound ledger, and 'benchledger salvage NEW --backup DIR' saves what is left of it.")
	}}
}

// Restored is what a backup gave a store.
func Restored(done ledger.Restored, store string) Answer {
	page := func(p *render.Page) {
		total := figure.Count(done.Events, "event")
		switch {
		case done.EndUnknown:
			p.Line(render.Plain, "Mended the log, which now holds %s. The files at fault are kept in its folder damaged.", total)
			p.Line(render.Warn, endUnknown)
		case done.Mended:
			p.Line(render.Good, "Mended the log with %s from the backup. It is whole again, with %s.", figure.Count(done.Restored, "event"), total)
		case done.Restored > 0:
			p.Line(render.Good, "Restored %s into %s, which now holds %s.", figure.Count(done.Restored, "event"), store, total)
		case done.Files == 0:
			p.Line(render.Plain, "Nothing to restore: the ledger has all that the backup has, and holds %s.", total)
		}
		if done.Files > 0 {
			p.Line(render.Good, "Restored %s of contests.", figure.Count(done.Files, "private file"))
		}
		p.Fact("head", done.Head.String())
	}
	return Answer{JSON: done, page: page, CSV: oneRow("events head restored mended",
		sheet.Int(done.Events), sheet.Of(done.Head), sheet.Int(done.Restored), sheet.Bool(done.Mended))}
}

const endUnknown = "The file head is gone, so nothing shows where the old log ended: later events may be lost."

// Salvaged is what was saved into a new ledger, and what was lost.
func Salvaged(done *ledger.Salvaged, into string) Answer {
	return Answer{JSON: done, page: func(p *render.Page) { describeSalvage(p, done, into) }, CSV: func(w *sheet.Writer) {
		w.Header("first last fate cause")
		for _, s := range done.Lost {
			w.Row(sheet.Int(s.First), sheet.Int(s.Last), sheet.Text("lost"))
		}
		for _, s := range done.LeftOut {
			w.Row(sheet.Int(s.First), sheet.Int(s.Last), sheet.Text("left-out"), sheet.Text(s.Cause))
		}
	}}
}

func describeSalvage(p *render.Page, done *ledger.Salvaged, into string) {
	switch intact := len(done.Lost)+len(done.LeftOut)+len(done.LostFiles) == 0; {
	case intact && done.EndUnknown:
		p.Line(render.Plain, "Saved %s into %s.", figure.Count(done.Events, "event"), into)
	case intact:
		p.Line(render.Good, "Nothing was lost: %s holds all %s.", into, figure.Count(done.Events, "event"))
	default:
		p.Line(render.Plain, "Saved %s into %s. Those up to position %d are as they were; later ones have new positions.", figure.Count(done.Events, "event"), into, done.Exact)
		someLines(p, render.Bad, done.Lost, func(s ledger.Span) string { return "Lost: " + positions(s) + "." })
		someLines(p, render.Bad, done.LeftOut, func(s ledger.LeftOut) string { return "Left out: " + positions(s.Span) + ": " + s.Cause + "." })
		someLines(p, render.Bad, done.LostFiles, lostFile)
		someLines(p, render.Plain, done.Runs, func(r ledger.LostRun) string {
			if r.Saved == 0 {
				return fmt.Sprintf("Run %s of project %s is gone.", r.Run, r.Project)
			}
			return fmt.Sprintf("Run %s of project %s has %d of its %d events.", r.Run, r.Project, r.Saved, r.Events)
		})
		someLines(p, render.Plain, done.Corrections, func(c corrections.Correction) string {
			if c.Revoked != nil {
				return fmt.Sprintf("The %s at position %d counts again: its revocation is gone.", c.Type, c.Position)
			}
			return fmt.Sprintf("The %s at position %d, by %s, is gone: %s", c.Type, c.Position, c.Author, c.Reason)
		})
		if !done.Named {
			p.Line(render.Plain, "No projections cover all of the old log, so not all that was lost can be named.")
		}
		p.Line(render.Plain, "This list is kept in %s.", filepath.Join(into, "salvage.json"))
	}
	if done.EndUnknown {
		p.Line(render.Warn, endUnknown)
	}
	p.Fact("head", done.Head.String())
}

// positions words a span, such as "positions 12-16 (5 events)".
func positions(s ledger.Span) string {
	if s.Len() == 1 {
		return fmt.Sprint("position ", s)
	}
	return fmt.Sprintf("positions %s (%s)", s, figure.Count(s.Len(), "event"))
}

// someLines prints the first few of a list.
func someLines[T any](p *render.Page, style render.Style, items []T, line func(T) string) {
	const shown = 20
	for _, item := range items[:min(len(items), shown)] {
		p.Line(style, "%s", line(item))
	}
	if len(items) > shown {
		p.Line(render.Plain, "And %d more, which -o json lists.", len(items)-shown)
	}
}
