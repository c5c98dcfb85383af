package server

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/admission"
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
	// Grant is what the reader may do in the project by posting to "correct": the fields action (accept, retract or
	// revoke), project, run, series, position, reason and next.
	Grant ledger.Grant
}

// Page is an answer of [Pages].
type Page struct {
	Status int
	// Media is the type of Body, and Policy its Content-Security-Policy.
	Media, Policy string
	Body          []byte
	// FileName, unless it is empty, is the name to save it under.
	FileName string
}

// withPages adds the routes for browsers. They are no part of the API, or of its description.
func withPages(api []route) []route {
	page := func(method, path string, light bool, answer func(*call) error) route {
		bind := func(c *call) (wire.Params, func() error) { return nil, func() error { return answer(c) } }
		return route{method: method, path: path, light: light, page: true, handler: handler{bind: bind}}
	}
	form := func(path string, answer func(*call) error) route {
		r := page(http.MethodPost, path, false, answer)
		r.takes, r.maxBody = []content{{media: "application/x-www-form-urlencoded"}}, maxForm
		return r
	}
	return append(slices.DeleteFunc(api, func(r route) bool { return r.path == "/" }),
		page(http.MethodGet, "/assets/{file}", true, getAsset),
		form("/sign-in", signIn),
		form("/correct", postCorrection),
		page(http.MethodPost, "/sign-out", true, signOut),
		page(http.MethodGet, "/{page}", false, getPage))
}

func (c *call) visit(name string) Visit {
	v := Visit{Name: name, Query: c.request.URL.Query(), Project: c.caller.Project, Confined: c.caller.Project != ""}
	v.CanSignIn, _ = c.needsTokens(c.ctx) // without an answer, there is only a link less
	v.Grant = c.caller.Grant
	if c.caller.cookie {
		v.SignedIn, v.Grant = c.caller.Name, c.caller.signedIn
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
	if err == nil && project == "" && v.Grant.Project != "" { // it could read them all, and starts at home
		project, err = c.homeProject(v.Grant.Project)
	}
	if err != nil {
		return c.refuse(v, err)
	}
	if v.Grant.Project != "" && v.Grant.Project != project {
		v.Grant = ledger.Grant{}
	}
	c.ctx = admission.WithCaller(c.ctx, c.caller.in(project).admission())
	v.Project, c.scope.Project = project, project
	page, err := await(c, func() (Page, error) { return c.options.Pages.Page(c.ctx, v) })
	if err != nil {
		return c.refuse(v, err)
	}
	return c.sendPage(page)
}

// homeProject returns a project if the ledger has no other.
func (c *call) homeProject(home string) (string, error) {
	all, err := c.ledger.Projects(c.ctx, ledger.AsOf{})
	if !slices.Equal(all, []string{home}) {
		return "", err
	}
	return home, err
}

func getAsset(c *call) error {
	page, err := c.options.Pages.Asset(c.values["file"])
	if err != nil {
		return err
	}
	return c.sendPage(page)
}

func (c *call) refuse(v Visit, cause error) error {
	p := c.problemFor(cause)
	page, err := c.options.Pages.Refusal(v, &p)
	if err != nil {
		return err
	}
	c.setProblemHeaders(&p)
	return c.sendPage(page)
}

func (c *call) sendPage(p Page) error {
	c.out.Header().Set("Content-Security-Policy", p.Policy)
	c.out.Header().Set("Referrer-Policy", "same-origin")
	if p.FileName != "" {
		c.out.Header().Set("Content-Disposition", mime.FormatMediaType("inline", map[string]string{"filename": p.FileName}))
	}
	c.begin(p.Status, p.Media)
	_, err := c.out.Write(p.Body)
	return err
}

const (
	signedInSeconds = 30 * 24 * 60 * 60
	maxForm         = 64 << 10
)

// cookieName differs for each address, since a browser sends a host's cookies to all of its ports.
func cookieName(r *http.Request) string {
	sum := sha256.Sum256([]byte(r.Host))
	return fmt.Sprintf("benchledger-%x", sum[:4])
}

// signedIn knows a browser by its cookie. The browser sends that unasked, so here it counts only in a request that
// changes nothing, and only for the role read. Where anyone may read every project, so may it.
func (s *Server) signedIn(r *http.Request) (caller, error) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		return caller{}, nil
	}
	who, err := s.cookieOwner(r)
	if who.cookie {
		who.Role, who.Accept = ledger.RoleRead, false
	}
	if s.options.PublicRead {
		who.Project = ""
	}
	return who, err
}

// cookieOwner has all the rights of the cookie's token. One that is no longer good leaves the browser a stranger, who can sign in again.
func (s *Server) cookieOwner(r *http.Request) (who caller, _ error) {
	cookies := r.CookiesNamed(cookieName(r))
	if len(cookies) == 0 {
		return who, nil
	}
	t, err := s.authenticate(r, cookies[0].Value)
	if errors.Is(err, ledger.ErrUnauthorized) {
		return who, nil
	}
	return caller{Grant: t.Grant, signedIn: t.Grant, token: t.ID, cookie: true}, err
}

var pageName = regexp.MustCompile(`^[a-z.]*$`)

// nextOf reads the page that signing in leads to. Anything but one of ours is the first page.
func nextOf(next string) (name string, query url.Values) {
	name, text, _ := strings.Cut(next, "?")
	query, err := url.ParseQuery(text)
	if err != nil || !pageName.MatchString(name) || strings.HasPrefix(name, ".") {
		return "", nil
	}
	return name, query
}

func signIn(c *call) error {
	form, _ := url.ParseQuery(string(c.body)) // what is malformed holds no token
	v, secret := c.visit("sign-in"), strings.TrimSpace(form.Get("token"))
	v.Query = url.Values{"next": {form.Get("next")}}
	if err := c.fromOurPage(); err != nil {
		return c.refuse(v, err)
	}
	if _, err := c.authenticate(c.request, secret); errors.Is(err, ledger.ErrUnauthorized) {
		return c.refuse(v, wire.Problemf(wire.Unauthorized, "the token is unknown or revoked"))
	} else if err != nil {
		return c.refuse(v, err)
	}
	c.setCookie(secret, signedInSeconds, form.Get("next"))
	return nil
}

func signOut(c *call) error {
	if err := c.fromOurPage(); err != nil {
		return c.refuse(c.visit(""), err)
	}
	c.setCookie("", -1, "")
	return nil
}

func (c *call) fromOurPage() error {
	if new(http.CrossOriginProtection).Check(c.request) != nil {
		return wire.Problemf(wire.ForeignOrigin, "signing in and out works only from this server's own pages")
	}
	return nil
}

// setCookie also leads on to a page. The cookie has no path, so behind a proxy it stays under the server's own.
func (c *call) setCookie(secret string, seconds int, next string) {
	r := c.request
	http.SetCookie(c.out, &http.Cookie{
		Name: cookieName(r), Value: secret, MaxAge: seconds, HttpOnly: true,
		SameSite: http.SameSiteLaxMode, // so that a link in a pull request works
		Secure:   r.TLS != nil || strings.HasPrefix(r.Header.Get("Origin"), "https://"),
	})
	c.leadTo(next)
}

func (c *call) leadTo(next string) {
	name, query := nextOf(next)
	c.out.Header().Set("Location", strings.TrimSuffix("./"+name+"?"+query.Encode(), "?"))
	c.begin(http.StatusSeeOther, "text/plain")
}
