package report

import (
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/projections/runs"
)

// Attachments are the files of a run, and the folder that they were written to, if any.
type Attachments struct {
	Run    string            `json:"run"`
	Files  []runs.Attachment `json:"attachments"`
	Folder string            `json:"folder,omitzero"`
}

// Answer lists them.
func (a Attachments) Answer() Answer { return Answer{JSON: a, page: a.page, CSV: a.rows} }

func (a Attachments) page(p *render.Page) {
	if len(a.Files) == 0 {
		p.Line(render.Plain, "Run %s has no attachments.", a.Run)
		return
	}
	table := p.Table("Name", ">Size", "SHA-256")
	for _, file := range a.Files {
		table.Row(render.Text(file.Name), render.Text(FileSize(file.Bytes)), render.Text(Revision(file.SHA256.String())))
	}
	if a.Folder != "" {
		p.Line(render.Plain, "Wrote %s to %s.", figure.Count(len(a.Files), "file"), a.Folder)
	}
}

func (a Attachments) rows(w *sheet.Writer) {
	w.Header("run name bytes sha256 position")
	for _, file := range a.Files {
		w.Row(sheet.Text(a.Run), sheet.Text(file.Name), sheet.Int(file.Bytes), sheet.Of(file.SHA256), sheet.Int(file.Position))
	}
}

// FileSize writes a number of bytes.
func FileSize(bytes int) string { return figure.Quantity(float64(bytes), "B") }
