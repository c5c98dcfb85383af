package server

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/wire"
)

// Pages shows a ledger to people, at / and at the names beside it that the API leaves free.
type Pages interface {
	// Page answers a caller who may read the visit's project.
	Page(context.Context, Visit) (Page, error)
	// Refusal explains a problem. For status 401, it has a form that posts "token" and "next" to sign-in.
	Refusal(Visit, *ledger.Problem) (Page, error)
	// Asset answers anyone who asks for a file in /assets.
	Asset(name string) (Page, error)
}

// Visit is a request for a page.
type Visit struct {
	// Name is the path without its slash.
	Name  string
	Query url.Values
	// Project is the query's "project", or else the token's. If Confined, the page must show nothing of any other.
	Project  string
	Confined bool
	// SignedIn is the name on the token that the browser signed in with, if any.
	SignedIn  string
	CanSignIn bool
}

// Page is an answer of [Pages].
type Page struct {
	Status int
	// Media is the type of Body, and Policy its Content-Security-Policy.
	Media, Policy string
	Body          []byte
}

// withPages adds the routes for browsers. They are no part of the API, or of its description.
func withPages(api []route) []route {
	page := func(method, path string, light bool, answer func(*call) error) route {
		bind := func(c *call) (wire.Params, func() error) { return nil, func() error { return answer(c) } }
		return route{method: method, path: path, light: light, page: true, handler: handler{bind: bind}}
	}
	form := page(http.MethodPost, "/sign-in", false, signIn)
	form.takes, form.maxBody = []content{{media: "application/x-www-form-urlencoded"}}, maxSignInForm
	return append(slices.DeleteFunc(api, func(r route) bool { return r.path == "/" }),
		page(http.MethodGet, "/assets/{file}", true, getAsset),
		form,
		page(http.MethodPost, "/sign-out", true, signOut),
		page(http.MethodGet, "/{page}", false, getPage))
}

func (c *call) visit(name string) Visit {
	v := Visit{Name: name, Query: c.request.URL.Query(), Project: c.caller.Project, Confined: c.caller.Project != ""}
	v.CanSignIn, _ = c.needsTokens(c.ctx) // without an answer, there is only a link less
	if c.caller.cookie {
		v.SignedIn = c.caller.Name
	}
	return v
}

func getPage(c *call) error {
	v := c.visit(c.values["page"])
	if c.caller.Role == "" {
		if v.Name == "sign-in" { // nothing has gone wrong yet
			v.Name, v.Query = nextOf(v.Query.Get("next"))
		}
		return c.refuse(v, wire.Problemf(wire.Unauthorized, "this needs a token with the role %s", ledger.RoleRead))
	}
	project, err := c.confine(v.Query.Get("project"))
	if err != nil {
		return c.refuse(v, err)
	}
	v.Project, c.scope.Project = project, project
	page, err := await(c, func() (Page, error) { return c.options.Pages.Page(c.ctx, v) })
	if err != nil {
		return c.refuse(v, err)
	}
	return c.sendPage(page)
}

func getAsset(c *call) error {
	page, err := c.options.Pages.Asset(c.values["file"])
	if err != nil {
		return err
	}
	return c.sendPage(page)
}

func (c *call) refuse(v Visit, cause error) error {
	p := c.disclose(cause)
	page, err := c.options.Pages.Refusal(v, &p)
	if err != nil {
		return err
	}
	c.advise(&p, cause)
	return c.sendPage(page)
}

func (c *call) sendPage(p Page) error {
	c.out.Header().Set("Content-Security-Policy", p.Policy)
	c.out.Header().Set("Referrer-Policy", "same-origin")
	c.begin(p.Status, p.Media)
	_, err := c.out.Write(p.Body)
	return err
}
