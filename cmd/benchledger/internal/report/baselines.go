package report

import (
	"fmt"
	"slices"
	"time"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/projections/analysis/bootstrap"
	"github.com/benchledger/benchledger/runners/baselinefile"
)

// Baselines lists the pinned runs.
func Baselines(all []ledger.Baseline) Answer {
	return list("baselines", all, baselinesPage, ledger.BaselinesCSV)
}

func baselinesPage(p *render.Page, all []ledger.Baseline) {
	if len(all) == 0 {
		p.Line(render.Plain, "No baselines. 'benchledger baseline save NAME' pins the last run.")
	}
	table := p.Table("Name", "Run", "Revision", ">Age", "Saved (UTC)", "By", "State", "Reason")
	for _, b := range all {
		var state render.Cell
		if b.Pinned.Retraction != nil {
			state = render.Text("retracted").In(render.Bad)
		}
		table.Row(render.Text(b.Name), render.Text(b.Run), render.Text(RunCheckout(&b.Pinned)),
			render.Text(baselineAgeText(baselineAge(b.Pinned.StartedAt))), render.Text(Minute(b.SavedAt)), render.Text(b.Author), state, render.Text(b.Reason))
	}
}

// baselineAge counts from the measuring: pinning an old run again does not make it fresh.
func baselineAge(measured events.Time) time.Duration { return max(0, time.Since(measured.Std())) }

func baselineAgeText(age time.Duration) string {
	switch hours := int(age.Hours()); {
	case hours >= 48:
		return fmt.Sprintf("%d days", hours/24)
	case hours >= 1:
		return figure.Count(hours, "hour")
	case age < time.Minute:
		return "under a minute"
	}
	return figure.Count(int(age.Minutes()), "minute")
}

type savedBaseline struct {
	Appended
	Name     string `json:"name"`
	Replaced string `json:"replaced,omitzero"`
}

// SavedBaseline is a run that was pinned. replaced is the run that the name pinned before, if that is another.
func SavedBaseline(done Appended, name, replaced string, samples []*bootstrap.Series) Answer {
	flawed := slices.DeleteFunc(slices.Clone(samples), func(one *bootstrap.Series) bool { return one.Flaw() == "" })
	if len(flawed) > 0 {
		done.Warnings = append(done.Warnings, fmt.Sprintf("%d of the run's %s cannot serve as a baseline: %s %s",
			len(flawed), figure.Count(len(samples), "series"), flawed[0].Name, flawed[0].Flaw()))
	}
	b := &savedBaseline{done, name, replaced}
	return done.answer(b, b.page)
}

func (b *savedBaseline) page(p *render.Page) {
	switch {
	case b.Recorded == 0:
		p.Line(render.Plain, "Nothing to do: %s already pins run %s.", b.Name, b.Runs[0])
	case b.Replaced != "":
		p.Line(render.Plain, "Moved %s from run %s to run %s at position %d.", b.Name, b.Replaced, b.Runs[0], b.Position)
	default:
		p.Line(render.Plain, "Pinned run %s as %s at position %d.", b.Runs[0], b.Name, b.Position)
	}
}

// ExportedBaseline is a baseline file that was written.
func ExportedBaseline(path string, f *baselinefile.File) Answer {
	return Answer{
		JSON: struct {
			Path        string `json:"path"`
			Name        string `json:"name"`
			Fingerprint string `json:"fingerprint"`
			Samples     int    `json:"samples"`
		}{path, f.Name, f.Fingerprint, len(f.Samples)},
		page: oneLine("Wrote %s of %s to %s.", figure.Count(len(f.Samples), "sample"), f.Name, path),
		CSV:  oneRow("path name fingerprint samples", sheet.Text(path), sheet.Text(f.Name), sheet.Text(f.Fingerprint), sheet.Int(len(f.Samples))),
	}
}
