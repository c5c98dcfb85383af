// Package dashboard shows a ledger as web pages, served or written as files.
//
// An [address] names a view and a format. A view is a function of a [visit], which
// holds every query to one position in the log; it returns a model, from which come
// the page, and the same as JSON, CSV or SVG. Views link through [visit.link] alone,
// so [Export] finds a whole site by following the links from its first page.
//
// Labels, names and the data behind the JSON and CSV links come from package report, so a page says what a command says.
package dashboard

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/render"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/server"
	"github.com/benchledger/benchledger/projections/standings"
)

// Ledger is what the pages read.
type Ledger interface {
	ledger.Reader
	ledger.Comparer
	ledger.Watcher
	ledger.ContestReader
	Private(ctx context.Context, project string, hash events.Digest) ([]byte, error)
	Damage() *ledger.Damage
}

// Served is a ledger whose pages do not wait for verdicts.
type Served interface {
	Ledger
	FeedLag(ctx context.Context) (uint64, error)
}

// Dashboard is the pages of a ledger. It is safe for concurrent use.
type Dashboard struct {
	ledger      Ledger
	feedLag     func(context.Context) (uint64, error) // nil for a site
	changes     changeIndex
	searches    *searches
	comparisons *cache
	standings   *lru.Cache[boardsKey, []standings.Board]
}

var _ server.Pages = (*Dashboard)(nil)

// New returns the dashboard of a ledger.
func New(l Served) *Dashboard {
	d := newDashboard(l)
	d.feedLag = l.FeedLag
	return d
}

func newDashboard(l Ledger) *Dashboard {
	boards, _ := lru.New[boardsKey, []standings.Board](64) // the size is valid
	return &Dashboard{ledger: l, searches: newSearches(), comparisons: newCache(), standings: boards}
}

// views has what each name shows.
var views = map[string]func(*visit) (*model, error){
	"overview": overview, "changes": changesView, "search": search, "series": seriesView, "runs": runList, "run": runView,
	"compare": comparisonView, "standings": standingsView, "badge": badge, "contest": contestView, "entrant": entrantView,
}

// Page answers a request.
func (d *Dashboard) Page(ctx context.Context, request server.Visit) (server.Page, error) {
	name, extension, _ := strings.Cut(request.Name, ".")
	v := &visit{Dashboard: d, ctx: ctx, request: request, at: address{name, format(extension), request.Query}}
	if name == "sign-in" && request.CanSignIn {
		return v.signIn(http.StatusOK, "")
	}
	if request.Name == "reader.json" {
		return v.answer(&model{json: func() (any, error) { return request.SignedIn, nil }})
	}
	if err := v.begin(); err != nil {
		return server.Page{}, err
	}
	if request.Name == "position.json" {
		return v.answer(&model{json: func() (any, error) { return v.position, nil }})
	}
	return v.show()
}

// Refusal explains why a request has no answer.
func (d *Dashboard) Refusal(request server.Visit, p *ledger.Problem) (server.Page, error) {
	v := &visit{Dashboard: d, request: request, at: address{view: "refusal"}}
	if p.Status == http.StatusUnauthorized {
		if request.Name != "sign-in" && request.Name != "correct" {
			return v.signIn(p.Status, "")
		}
		return v.signIn(p.Status, p.Detail)
	}
	v.scope.Project = request.Project
	if _, err := ledger.ParseAsOf(v.asOfText()); err == nil {
		v.past = v.asOfText()
	}
	page, err := v.answer(&model{Title: http.StatusText(p.Status), template: "refusal", Body: p.Detail})
	page.Status = p.Status
	return page, err
}

func (v *visit) signIn(status int, complaint string) (server.Page, error) {
	v.at = address{view: "sign-in"}
	page, err := v.answer(&model{Title: "Sign in", template: "sign-in", Body: complaint})
	page.Status = status
	return page, err
}

// Asset returns a style sheet, a script or an icon.
func (*Dashboard) Asset(name string) (server.Page, error) {
	body, ok := assets()[name]
	if !ok {
		return server.Page{}, notFoundf("there is no such asset")
	}
	return server.Page{Status: http.StatusOK, Media: assetMedia[path.Ext(name)], Policy: filePolicy, Body: body}, nil
}

// kindError has a message of its own, and a kind from which the server takes the status.
type kindError struct {
	error
	kind error
}

func (e kindError) Is(target error) bool { return errors.Is(e.kind, target) }

func notFoundf(format string, args ...any) error {
	return kindError{fmt.Errorf(format, args...), ledger.ErrNotFound}
}

func invalidf(format string, args ...any) error {
	return kindError{fmt.Errorf(format, args...), ledger.ErrInvalid}
}

// visit is one request for a page or a file, and what has been settled about it.
type visit struct {
	*Dashboard
	ctx     context.Context
	request server.Visit
	at      address
	// site is set when the answer is a file.
	site *site

	// scope is at position, so that all of a page is of one moment. past is the moment that was asked for, if any.
	scope    ledger.Scope
	position uint64
	past     string
	projects []string
	// behind says that the page lacks verdict events which are still being derived.
	behind bool
	// searching says likewise that it lacks the latest changes.
	searching bool
}

// asOfText takes a position with its digits grouped, as pages print it.
func (v *visit) asOfText() string {
	return strings.TrimSpace(strings.ReplaceAll(v.request.Query.Get("as_of"), ",", ""))
}

// hints name the project unless a command would find it by itself.
func (v *visit) hints() report.Hints {
	if len(v.projects) == 1 && !v.request.Confined {
		return nil
	}
	return report.Hints{"--project", events.Untoken(v.scope.Project)}
}

// begin chooses the position in the log and the project.
func (v *visit) begin() (err error) {
	v.past = v.asOfText()
	asOf, err := ledger.ParseAsOf(v.past)
	if err != nil {
		return invalidf("%v", err)
	}
	v.position, err = v.ledger.Position(v.ctx, asOf)
	if err != nil {
		return err
	}
	v.scope = ledger.Scope{Project: v.request.Project, AsOf: ledger.AtPosition(v.position)}
	if v.request.Confined {
		v.projects = []string{v.scope.Project}
		return nil
	}
	// Those of the present, so that a project has a past from before it began.
	v.projects, err = v.ledger.Projects(v.ctx, ledger.AsOf{})
	if err != nil {
		return err
	}
	if v.scope.Project == "" && len(v.projects) == 1 {
		v.scope.Project = v.projects[0]
	}
	if v.scope.Project != "" && !slices.Contains(v.projects, v.scope.Project) {
		return notFoundf("there is no project %.100q", v.scope.Project)
	}
	return nil
}

func (v *visit) show() (server.Page, error) {
	if v.at.view == "" {
		v.at.view = "overview"
	}
	view := views[v.at.view]
	switch {
	case view == nil:
		return server.Page{}, notFoundf("there is no such page")
	case v.scope.Project == "" && v.at.format != asHTML && v.at.view != "overview" && v.at.view != "badge":
		return server.Page{}, invalidf("give project, since the ledger does not have just one")
	case v.scope.Project == "":
		view = projectList
	}
	m, err := view(v)
	if err != nil {
		return server.Page{}, err
	}
	return v.answer(m)
}

func (v *visit) param(name string) string { return v.at.query.Get(name) }

// number reads a parameter that counts something.
func (v *visit) number(name string, fallback int) (int, error) {
	if v.param(name) == "" {
		return fallback, nil
	}
	n, err := strconv.ParseUint(v.param(name), 10, strconv.IntSize-8)
	if err != nil {
		return 0, invalidf("%s must be a whole number, and not %.40q", name, v.param(name))
	}
	return int(n), nil
}

// link returns the URL of an address, in this project and at this moment. It is empty for what a site leaves out.
func (v *visit) link(a address) string {
	if v.site != nil {
		return v.site.link(a)
	}
	return a.with("project", v.scope.Project, "as_of", v.past).url()
}

// link is text that leads to URL, unless that is empty.
type link struct {
	Text, URL string
	Current   bool
}

func (v *visit) runLink(view, key string) link {
	if key == "" {
		return link{}
	}
	return link{Text: render.Safe(key), URL: v.link(to(view, "run", key))}
}

// name is a token, for people.
func name(token string) string { return render.Safe(events.Untoken(token)) }

func projectList(v *visit) (*model, error) {
	var links []link
	for _, project := range v.projects {
		links = append(links, link{Text: name(project), URL: to("overview", "project", project, "as_of", v.past).url()})
	}
	if links == nil {
		return &model{Title: "An empty ledger", template: "empty"}, nil
	}
	return &model{Title: "Projects", template: "projects", Body: links}, nil
}
