package report

import (
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/ledger/sheet"
)

// Pipeline is a CI configuration that was written.
type Pipeline struct {
	File    string `json:"file"`
	Service string `json:"service"`
	Harness string `json:"harness,omitzero"`
	// Command is empty if benchledger.toml names it.
	Command string `json:"command,omitzero"`
	Pages   bool   `json:"pages"`
}

// Answer says what to do next.
func (w Pipeline) Answer() Answer {
	rows := oneRow("file service harness command pages", sheet.Text(w.File), sheet.Text(w.Service), sheet.Text(w.Harness), sheet.Text(w.Command), sheet.Bool(w.Pages))
	return Answer{JSON: w, CSV: rows, page: func(p *render.Page) {
		p.Fact("wrote", w.File)
		p.Fact("harness", w.Harness)
		p.Fact("command", w.Command)
		p.Line(render.Plain, "See that it installs what your benchmarks need, and commit it.")
		if w.Service == "gitlab" {
			p.Line(render.Plain, "For the comment and the history, set GITLAB_TOKEN to a project access token with the scope api and the role Developer.")
		} else if w.Pages {
			p.Line(render.Plain, `For the dashboard, choose "GitHub Actions" as the source of Pages in the repository's settings.`)
		}
	}}
}
