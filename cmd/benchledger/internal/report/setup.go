package report

import (
	"fmt"
	"path/filepath"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger/sheet"
)

// Build says what a binary was made from.
type Build struct {
	Version string `json:"version"`
	// Commit is empty where Go does not record one, as after 'go install' of a tag.
	Commit      string `json:"commit,omitzero"`
	Go          string `json:"go"`
	Platform    string `json:"platform"`
	StoreFormat int    `json:"store_format"`
}

func (b Build) String() string {
	source := b.Version
	if b.Commit != "" {
		source += fmt.Sprintf(", commit %.12s", b.Commit)
	}
	return fmt.Sprintf("%s, %s %s, store format %d", source, b.Go, b.Platform, b.StoreFormat)
}

// Answer is the version, as one line.
func (b Build) Answer() Answer {
	return Answer{JSON: b, page: oneLine("benchledger version %s", b), CSV: oneRow("version commit go platform store_format",
		sheet.Text(b.Version), sheet.Text(b.Commit), sheet.Text(b.Go), sheet.Text(b.Platform), sheet.Int(b.StoreFormat))}
}

// Starter is a bundle or a solution that was written to start from.
type Starter struct {
	Kind     string   `json:"kind"`
	Language string   `json:"language"`
	Files    []string `json:"files"`
}

// Answer lists the files, and says what to do next.
func (s Starter) Answer() Answer { return Answer{JSON: s, page: s.page, CSV: s.rows} }

func (s Starter) page(p *render.Page) {
	for _, file := range s.Files {
		p.Fact("wrote", file)
	}
	if s.Kind == "bundle" {
		p.Line(render.Faint, "'benchledger init solution' writes a solution that passes this bundle.")
	} else {
		p.Line(render.Faint, "'benchledger run BUNDLE SOLUTION' judges it.")
	}
}

func (s Starter) rows(c *sheet.Writer) {
	c.Header("file")
	for _, file := range s.Files {
		c.Row(sheet.Text(file))
	}
}

// Site is the dashboard written as files.
type Site struct {
	Folder  string `json:"folder"`
	Files   int    `json:"files"`
	Removed int    `json:"removed"`
}

// Answer says where the site begins.
func (s Site) Answer() Answer {
	return Answer{
		JSON: s, CSV: oneRow("folder files removed", sheet.Text(s.Folder), sheet.Int(s.Files), sheet.Int(s.Removed)),
		page: oneLine("Wrote %s; the first page is %s", figure.Count(s.Files, "file"), filepath.Join(s.Folder, "index.html")),
	}
}
