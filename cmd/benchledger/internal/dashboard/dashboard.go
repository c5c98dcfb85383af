// Package dashboard shows a ledger as web pages, served or written as files.
//
// An [address] names a view and a format. A view is a function of a [visit], which
// holds every query to one position in the log; it returns a model, from which come
// the page, and the same as JSON, CSV or SVG. Views link through [visit.link] alone,
// so [Dashboard.Export] finds a whole site by following the links from its first page.
//
// Labels, names and the data behind the JSON and CSV links come from package report, so a page says what a command says.
package dashboard

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path"
	"strings"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/server"
)

// Ledger is what the pages read.
type Ledger interface {
	ledger.Reader
	ledger.Comparer
	ledger.Watcher
	Damage() *ledger.Damage
}

// Dashboard is the pages of a ledger. It is safe for concurrent use.
type Dashboard struct {
	ledger      Ledger
	news        news
	comparisons *cache
}

var _ server.Pages = (*Dashboard)(nil)

// New returns the dashboard of a ledger.
func New(l Ledger) *Dashboard { return &Dashboard{ledger: l, comparisons: newCache()} }

// views has what each name shows.
var views = map[string]func(*visit) (*model, error){
	"overview": overview, "search": search, "series": seriesView, "runs": runList, "run": runView,
	"compare": comparisonView, "standings": standingsView, "badge": badge,
}

// Page answers a request.
func (d *Dashboard) Page(ctx context.Context, request server.Visit) (server.Page, error) {
	name, extension, _ := strings.Cut(request.Name, ".")
	v := &visit{Dashboard: d, ctx: ctx, request: request, at: address{name, format(extension), request.Query}}
	if name == "sign-in" && request.CanSignIn {
		return v.signIn(http.StatusOK, "")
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
		if request.Name != "sign-in" {
			return v.signIn(p.Status, "")
		}
		return v.signIn(p.Status, p.Detail)
	}
	v.scope.Project = request.Project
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
