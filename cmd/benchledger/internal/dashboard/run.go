package dashboard

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/sheet"
	"github.com/benchledger/benchledger/projections/corrections"
	"github.com/benchledger/benchledger/projections/runs"
	"github.com/benchledger/benchledger/projections/verdicts"
)

type runPage struct {
	Run                          runRow
	Tabs                         []link
	Environment, Provenance, Log facts
	Attachments                  facts
	Warnings                     []string
	Bar                          string
	Beside                       *section
	Forms                        []*correction
	Corrections                  []correctionRow
	replays                      map[caseKey]string
	Points                       []pointRow
	Results                      []resultRow
	Detail                       *ledger.RunDetail
	// Changes are the worst that were announced, of Changed.
	Changes []changeRow
	Changed int
}

type caseKey struct {
	point string
	seed  uint64
}

type correctionRow struct {
	*corrections.Correction
	Form *correction
}

type pointRow struct {
	*verdicts.Point
	Board link
	Note  string
}

func (v *visit) runTabs(run *ledger.RunDetail) []link {
	tabs := []link{{"Run", v.link(to("run", "run", run.Key)), v.at.view == "run"}}
	if run.Kind == runs.Measured || run.Complete {
		tabs = append(tabs, link{"Comparison", v.link(to("compare", "run", run.Key)), v.at.view == "compare"})
	}
	return tabs
}

func runView(v *visit) (*model, error) {
	run, err := v.ledger.Run(v.ctx, v.scope, v.param("run"))
	if err != nil {
		return nil, err
	}
	p := &runPage{Run: v.runRow(&run.RunSummary), Tabs: v.runTabs(run), Detail: run}
	m := &model{Title: "Run " + render.Safe(run.Key), template: "run", section: "runs", Body: p, json: func() (any, error) { return run, nil }}
	if run.Kind == runs.Measured || run.Complete {
		m.csv = func(w *sheet.Writer) error { return v.ledger.Results(v.ctx, v.scope, run.Key, sheet.Results(w)) }
	}
	if v.at.format != asHTML {
		return m, nil
	}
	p.Run.Revision.URL = commitOf(run)
	p.Environment.add("Machine", run.Machine, "")
	p.Provenance.add("Started", report.Moment(run.StartedAt), "")
	if run.Kind == runs.Judged {
		p.judged(v, run)
	} else if err := p.measured(v, run); err != nil {
		return nil, err
	}
	p.offerCorrections(v, run)
	p.Log.add("Positions", fmt.Sprintf("%d to %d", run.Position, run.LastPosition), "")
	p.Log.add("Recorded", report.Moment(run.RecordedAt), "")
	p.Log.add("Author", run.Author, "")
	if v.site == nil {
		p.Log.add("Then", "The project just after this run", to("overview", "project", v.scope.Project, "as_of", strconv.FormatUint(run.LastPosition, 10)).url())
	}
	return m, nil
}

func (p *runPage) offerCorrections(v *visit, run *ledger.RunDetail) {
	if run.Kind == runs.Measured && run.Retraction == nil && !run.Paired {
		p.Forms = append(p.Forms, v.acceptForm(run.Key, run.Author, ""))
	}
	p.Forms = slices.DeleteFunc(append(p.Forms, v.retractForm(&run.RunSummary)), func(c *correction) bool { return c == nil })
	for i := range run.Corrections {
		p.Corrections = append(p.Corrections, correctionRow{&run.Corrections[i], v.revokeForm(&run.Corrections[i])})
	}
}

func (p *runPage) judged(v *visit, run *ledger.RunDetail) {
	if run.Hardware != nil {
		p.Environment.add("Hardware", run.Hardware.String(), "")
	}
	p.Environment.add("Image", run.Image, "")
	p.Environment.add("Category", string(run.Category), "")
	p.Environment.add("Timing", run.Timing, "")
	p.Environment.add("Clock", sheet.ClockText(run.Clock), "")
	p.Provenance.add("Reported by", run.Author, "")
	p.Provenance.add("Finished", report.Moment(run.FinishedAt), "")
	p.Provenance.add("Spec", run.Spec, "")
	p.Provenance.add("Implementation", run.Implementation, "")
	if run.Contest != "" {
		p.Provenance.add("Contest", run.Contest, v.entrantLink(run.Contest, run.Implementation).URL)
	}
	p.Provenance.add("Submission", run.Submission, "")
	p.Provenance.add("Bundle", run.Bundle.ID, "")
	if !run.Unbuilt { // or else the page leads with it
		p.Provenance.add("Note", run.Note, "")
		p.Bar = report.Bar(run)
	}
	p.replays = map[caseKey]string{}
	for _, c := range report.FailedCases(run) {
		p.replays[caseKey{c.Point, c.Seed}] = c.Replay
	}
	for i := range run.Points {
		point := &run.Points[i]
		row := pointRow{Point: point, Board: link{Text: point.Name}, Note: report.PointNote(point)}
		if run.Complete && !run.Replay && run.Retraction == nil {
			board := boardAddress(run.Spec, run.Machine, run.Category, run.Timing, point.Name)
			if run.Contest != "" { // its bundle sets the timing, so its boards name none
				board = board.with("contest", run.Contest, "timing", "")
			}
			row.Board.URL = v.link(board)
		}
		p.Points = append(p.Points, row)
	}
}

// Replay returns the line that tries a case again, or "" if it passed.
func (p *runPage) Replay(point string, seed uint64) string { return p.replays[caseKey{point, seed}] }

// metrics shortens digests as it would a commit's id. The JSON has them whole.
func metrics(all events.Object) string {
	var words []string
	for _, m := range all.Members() {
		text := m.Text()
		if report.IsCommit(text) {
			text = report.Revision(text)
		}
		words = append(words, m.Name+"="+text)
	}
	return strings.Join(words, ", ")
}

func (p *runPage) measured(v *visit, run *ledger.RunDetail) (err error) {
	// A run of keyed results may have a context for each. Its JSON has them all.
	const mostContexts = 16
	for _, c := range run.Contexts[:min(len(run.Contexts), mostContexts)] {
		for _, m := range slices.Concat(c.Environment.Identity.Members(), c.Environment.System.Members()) {
			if m.Text() != run.Machine {
				p.Environment.add(render.Safe(m.Name), m.Text(), "")
			}
		}
		p.Environment.add("Configuration", report.Members(c.Subject.Configuration.Members()), "")
		p.Environment.add("Protocol", report.Members(c.Protocol.Members()), "")
		p.addProvenance(c)
	}
	for _, file := range run.Attachments {
		p.Attachments.add(report.FileSize(file.Bytes), file.Name, v.download(run.Key, file.Name))
	}
	p.Results, err = v.listResults(run)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(run.Checks, func(c runs.Check) bool { return c.ConfirmedBy != "" }) { // comparing any other would only cost time
		c, err := v.compare(run.Key, verdictsOnly)
		if err != nil {
			return err
		}
		p.Beside = v.section(c.beside)
	}
	if err := v.catchUp(); err != nil || run.Retraction != nil {
		return err
	}
	changes := v.announced(run.Key)
	p.Changed = len(changes)
	p.Changes, err = v.changeRows(largest(changes))
	if !onDefaultLine(&run.Run) { // the sparklines would not show these changes
		for i := range p.Changes {
			p.Changes[i].Spark = ""
		}
	}
	return err
}

// download is empty in a site, which only names attachments: they are large, and may not be meant for the public.
func (v *visit) download(run, name string) string {
	if v.site != nil {
		return ""
	}
	return "api/v1/projects/" + url.PathEscape(v.scope.Project) + "/runs/" + url.PathEscape(run) + "/attachments/" + url.PathEscape(name)
}

func (p *runPage) addProvenance(c *events.Context) {
	f := &p.Provenance
	f.add("Suite", events.Untoken(c.Subject.Name), "")
	f.add("Revision", events.Untoken(c.Revision.Key), report.CommitURL(c.Source.URI, c.Revision.Key))
	f.add("Commit", cmp.Or(c.Commit, &events.Commit{}).Subject, "")
	f.add("Checkout", string(c.Provenance.SubjectDirty), "")
	f.add("Branch", c.Placement.Branch, "")
	if base := c.Placement.Base; base != nil {
		f.add("Base", base.Branch+" "+base.Revision, report.CommitURL(c.Source.URI, base.Revision))
	}
	f.add("Source", events.SafeURL(c.Source.URI), report.ExternalURL(c.Source.URI))
	f.add("Labels", report.Members(c.Provenance.Labels.Members()), "")
	f.add("Producer", c.Producer.Name+" "+c.Producer.Version, "")
	f.add("File", events.Untoken(strings.TrimPrefix(c.Provenance.SourcePayloadURI, "file:")), report.ExternalURL(c.Provenance.SourcePayloadURI))
	f.add("File's SHA-256", c.Provenance.SourcePayloadSHA256, "")
	f.add("CI job", c.Provenance.CIURI, report.ExternalURL(c.Provenance.CIURI))
	for _, warning := range c.Warnings {
		if !slices.Contains(p.Warnings, warning) {
			p.Warnings = append(p.Warnings, warning)
		}
	}
}
