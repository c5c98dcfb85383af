package dashboard

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/chart"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/events/figure"
	"github.com/benchledger/benchledger/ledger/server"
	"github.com/benchledger/benchledger/ledger/sheet"
)

// model is what a view found. It comes in the formats whose fields are set.
type model struct {
	Title string
	// Body is what the template is given. section is the part of the menu that it belongs to.
	Body              any
	template, section string
	// Fuller is the URL of the same page with what takes long, which its script puts in its place.
	Fuller string
	// subject says what the page's files hold, if its title does not say all. self is the page's address in full, if the visit's may be less.
	subject string
	self    *address

	json func() (any, error)
	csv  func(*sheet.Writer) error
	svg  func() []byte
	// badge is the address of the page's badge, if it has one.
	badge *address
}

// offerData gives the model the JSON and the CSV of a command's answer, which is fetched only if one of them is asked for.
func (m *model) offerData(fetch func() (report.Answer, error)) *model {
	m.json = func() (any, error) {
		answer, err := fetch()
		return answer.JSON, err
	}
	m.csv = func(w *sheet.Writer) error {
		answer, err := fetch()
		if err == nil {
			answer.CSV(w)
		}
		return err
	}
	return m
}

// pagePolicy is also in each page, as a site has no headers. Forms and frames are the server's concern alone.
const pagePolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'self'"

// filePolicy allows a chart's own style sheet, and nothing else.
var filePolicy = func() string {
	sum := sha256.Sum256([]byte(chart.CSS))
	return "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}()

//go:embed assets templates
var files embed.FS

var assetMedia = map[string]string{".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

var assets = sync.OnceValue(func() map[string][]byte {
	all := map[string][]byte{"chart.css": []byte(chart.CSS)}
	entries, _ := fs.ReadDir(files, "assets") // what is embedded can be read
	for _, entry := range entries {
		all[entry.Name()], _ = files.ReadFile("assets/" + entry.Name())
	}
	return all
})

// templates are parsed on first use, which spares every other command the time.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(functions).ParseFS(files, "templates/*.html"))
})

func (v *visit) answer(m *model) (page server.Page, err error) {
	page = server.Page{Status: http.StatusOK, Policy: filePolicy}
	var body bytes.Buffer
	switch f := v.at.format; {
	case f == asHTML && m.template != "":
		page.Media, page.Policy, err = "text/html", pagePolicy+"; frame-ancestors 'none'", v.writePage(&body, m)
	case f == asJSON && m.json != nil:
		var value any
		value, err = m.json()
		if err == nil {
			page.Media, err = "application/json", json.MarshalWrite(&body, value, json.Deterministic(true))
		}
	case f == asCSV && m.csv != nil:
		w := sheet.NewWriter(&body)
		page.Media, err = "text/csv", cmp.Or(m.csv(w), w.Flush())
	case f == asSVG && m.svg != nil:
		page.Media = "image/svg+xml"
		body.Write(m.svg())
	default:
		err = notFoundf("there is no such page in that format")
	}
	if v.at.format != asHTML && m.Title != "" {
		page.FileName = v.fileName(m, v.at.format)
	}
	page.Body = body.Bytes()
	return page, err
}

func (v *visit) fileName(m *model, f format) string {
	words := notInSlug.ReplaceAllString(strings.ToLower(events.Untoken(v.scope.Project)+" "+cmp.Or(m.subject, m.Title)), "-")
	return cmp.Or(strings.Trim(words[:min(len(words), 100)], "-"), v.at.view) + "." + string(f)
}

// download is a link to a file, and the name to save it under.
type download struct {
	link
	Name string
}

// frame is what surrounds every page.
type frame struct {
	*model
	Content template.HTML
	Policy  string
	Assets  string

	Home, Project link
	Menu          []link
	Data          []download
	// Embeds are images for a README.
	Embeds []link

	Position uint64
	// Past is the moment that was asked for. Present leads back from it, and Permalink stays at this position.
	Past, Present, Permalink string
	// Travel is the form that goes to another moment.
	Travel *form
	// Events is the stream to follow, if the page is live. Self is the address to load it from again.
	Events, Self string

	Behind, Searching bool
	Damage            string
	Request           server.Visit
	// Next is where signing in leads.
	Next string
}

// form asks for an address, with some of its parameters left to fields.
type form struct {
	Action string
	Hidden url.Values
}

// formFor returns nil in a site, where nothing answers forms.
func (v *visit) formFor(a address, field string) *form {
	if v.site != nil {
		return nil
	}
	return &form{a.view, a.with("project", v.scope.Project, "as_of", v.past).with(field, "").query}
}

func (v *visit) writePage(out io.Writer, m *model) error {
	f := frame{model: m, Policy: pagePolicy, Assets: "assets/", Position: v.position, Past: v.past, Behind: v.behind, Searching: v.searching, Request: v.request}
	f.Home.URL = to("./", "as_of", v.past).url()
	if v.scope.Project != "" {
		f.Project = link{Text: name(v.scope.Project), URL: v.link(to("overview"))}
		for _, item := range v.sections() {
			f.Menu = append(f.Menu, link{item[0], v.link(to(item[1])), item[1] == m.section})
		}
	}
	v.offer(&f)
	if v.site != nil {
		f.Assets, f.Home.URL = "", f.Project.URL
	} else {
		f.Next = address{view: v.request.Name, query: v.request.Query}.url()
	}
	if v.site == nil && views[v.at.view] != nil {
		at := *cmp.Or(m.self, &v.at)
		f.Self, f.Travel = v.link(at), v.formFor(at, "as_of")
		f.Present, f.Permalink = at.with("project", v.scope.Project, "as_of", "").url(), at.with("project", v.scope.Project, "as_of", strconv.FormatUint(v.position, 10)).url()
		if v.past == "" {
			f.Events = to("api/v1/watch", "project", v.scope.Project).url()
		}
	}
	if v.request.Name == "sign-in" || v.request.Name == "correct" {
		f.Next = v.request.Query.Get("next")
	}
	if d := v.ledger.Damage(); d != nil && views[v.at.view] != nil {
		f.Damage = fmt.Sprint("The log is damaged at position ", d.Position) // its cause may name another project
	}
	var content bytes.Buffer
	if err := templates().ExecuteTemplate(&content, m.template, f); err != nil {
		return err
	}
	f.Content = template.HTML(content.String())
	return templates().ExecuteTemplate(out, "frame", f)
}

// sections lists the menu's titles and views.
func (v *visit) sections() [][2]string {
	all := [][2]string{{"Overview", "overview"}, {"Changes", "changes"}, {"Series", "search"}, {"Runs", "runs"}, {"Standings", "standings"}}
	if v.ctx == nil { // a refusal asks the ledger nothing
		return all
	}
	if held, _ := v.ledger.Contests(v.ctx, v.scope); len(held) > 0 { // without an answer, there is only a link less
		all = append(all, [2]string{"Contest", "contest"})
	}
	return all
}

// offer links to the page's other formats. Its data is whole, whatever part of it the page shows.
func (v *visit) offer(f *frame) {
	shown := cmp.Or(f.self, &v.at).with("page", "", "before", "", "limit", "", "why", "", "decide", "")
	add := func(exists bool, text string, a address) {
		if exists {
			f.Data = append(f.Data, download{link{Text: text, URL: v.link(a)}, v.fileName(f.model, a.format)})
		}
	}
	add(f.json != nil, "JSON", shown.with("last", "").as(asJSON))
	add(f.csv != nil, "CSV", shown.with("last", "").as(asCSV))
	add(f.svg != nil, "SVG", shown.as(asSVG))
	if f.badge != nil {
		f.Embeds = append(f.Embeds, link{Text: "Badge", URL: v.link(f.badge.as(asSVG))})
	}
	if f.svg != nil {
		f.Embeds = append(f.Embeds, link{Text: "Chart", URL: v.link(shown.as(asSVG))})
	}
}

var functions = template.FuncMap{
	"name": name, "safe": render.Safe, "lines": safeLines, "change": figure.Change, "percent": figure.Percent, "quantity": figure.Quantity,
	"count": figure.Count[int], "figure": optional, "moment": report.Moment, "when": report.Minute, "join": strings.Join, "key": chart.Key,
	"class": chart.Class, "label": report.Label, "verdict": report.Verdict, "caseVerdict": report.CaseVerdict, "state": report.State,
	"pointState": report.PointState, "correction": sheet.CorrectionText, "checkout": report.Checkout, "metrics": metrics, "decision": decisionTag,
	"tone":     tone,
	"position": func(p uint64) string { return strings.Fields(figure.Count(p, "event"))[0] },
}

// tone is the class of a cell of a report.
func tone(s render.Style) string {
	switch s {
	case render.Plain:
		return ""
	case render.Bold:
		return "strong"
	case render.Code:
		return "mono"
	default:
		return chart.Class(s)
	}
}

// safeLines is [render.Safe] for text that keeps its lines.
func safeLines(text string) string {
	lines := strings.Split(strings.TrimRight(strings.ReplaceAll(text, "\t", "  "), "\r\n"), "\n")
	for i, line := range lines {
		lines[i] = render.Safe(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}

// optional writes a value that may be absent.
func optional(v *float64, unit string) string {
	if v == nil {
		return "–"
	}
	return figure.Quantity(*v, unit)
}

// tally counts verdicts, worst first.
func tally(changes []*change) []render.Cell {
	return report.Tally(changes, func(c *change) render.Cell { return report.Label(c.Verdict) })
}

// fact is a line of a description list.
type fact struct {
	Name string
	link
}

type facts []fact

// add passes over what is empty, or there already.
func (f *facts) add(name, text, url string) {
	if one := (fact{name, link{Text: render.Safe(strings.TrimSpace(text)), URL: url}}); one.Text != "" && !slices.Contains(*f, one) {
		*f = append(*f, one)
	}
}
