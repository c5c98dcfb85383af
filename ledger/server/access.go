package server

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/admission"
	"github.com/benchledger/benchledger/ledger/internal/wire"
)

const anonymous = "anonymous"

// caller is who sent a request. One who may do nothing has no role.
type caller struct {
	ledger.Grant
	// token is the id of the caller's token, if there is one.
	token string
	// visitor says that the role is only that of public reading.
	visitor bool
	// cookie says that the token came from a browser that has signed in.
	cookie bool
	// signedIn is that token's whole grant.
	signedIn ledger.Grant
	// owner says that the caller could open the store itself, so limits of size and time would guard nothing.
	owner bool
}

// sees reports whether the caller may know of a project.
func (c caller) sees(project string) bool { return c.Project == "" || c.Project == project }

// in is the caller as it reads a project. Outside that of its cookie's token, it is a visitor: another may have its name there.
func (c caller) in(project string) caller {
	c.visitor = c.visitor || (c.signedIn.Project != "" && c.signedIn.Project != project)
	return c
}

func (c caller) admission() admission.Caller {
	return admission.Caller{
		Author: c.Name, Project: c.Project, Restricted: c.Role != ledger.RoleAdmin, MayAccept: c.Accept, Judge: c.Role == ledger.RoleJudge, Visitor: c.visitor,
	}
}

// party says whose share a caller's requests come from. All who use an open server are one.
func (c caller) party(r *http.Request) party {
	switch {
	case c.token != "":
		return party{name: c.token}
	case c.owner:
		return party{name: "owner"}
	case c.Role == ledger.RoleAdmin:
		return party{name: "loopback"}
	}
	return party{name: peer(r), anonymous: true}
}

func bearer(r *http.Request) (secret string, given bool) {
	header := r.Header.Get("Authorization")
	if scheme, secret, _ := strings.Cut(header, " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(secret), true
	}
	return "", header != ""
}

// identify knows the callers of the public port. A token counts wherever it is given.
func (s *Server) identify(r *http.Request) (caller, error) {
	switch secret, given := bearer(r); {
	case given && secret == "":
		return caller{}, wire.Problemf(wire.Unauthorized, `the Authorization header must be "Bearer" and a token`)
	case given:
		t, err := s.authenticate(r, secret)
		return caller{Grant: t.Grant, token: t.ID}, err
	}
	needed, err := s.needsTokens(r.Context())
	if err != nil {
		return caller{}, err
	}
	if !needed {
		return trustLoopback(r)
	}
	who, err := s.signedIn(r)
	if err == nil && !who.cookie && s.options.PublicRead {
		who = caller{Grant: ledger.Grant{Name: anonymous, Role: ledger.RoleRead}, visitor: true}
	}
	return who, err
}

// needsTokens reports whether loopback is no longer trusted. The answer may change while the server runs.
func (s *Server) needsTokens(ctx context.Context) (bool, error) {
	if s.options.RequireTokens {
		return true, nil
	}
	return s.ledger.EverHadTokens(ctx)
}

// authenticate refuses a token that has crossed a network in the clear, so that no client is set up to keep doing that.
func (s *Server) authenticate(r *http.Request, secret string) (ledger.Token, error) {
	if !s.options.PlainHTTP && r.TLS == nil && !wire.IsLoopback(peer(r)) && r.Header.Get("X-Forwarded-Proto") != "https" {
		return ledger.Token{}, wire.Problemf(wire.Forbidden, "the token came from another computer without TLS, so others may have read it; "+
			"serve with --tls-cert, behind a proxy that sets X-Forwarded-Proto, or on a network that you trust with --plain-http")
	}
	return s.ledger.Authenticate(r.Context(), secret)
}

// peer returns the address at the other end of a request's connection, without its port.
func peer(r *http.Request) string { return (&url.URL{Host: r.RemoteAddr}).Hostname() }

// trustLoopback knows the callers of a server that asks for no token.
func trustLoopback(r *http.Request) (caller, error) {
	for header := range r.Header {
		if forwardingHeader.MatchString(header) {
			return caller{}, wire.Problemf(wire.Unauthorized, "a request that a proxy has forwarded needs a token; 'benchledger token create' makes one")
		}
	}
	if err := refuseWebPages(r); err != nil {
		return caller{}, err
	}
	author, err := statedAuthor(r)
	return caller{Grant: ledger.Grant{Name: author, Role: ledger.RoleAdmin}}, err
}

// forwardingHeader matches the names by which proxies and tunnels tell of the client behind them.
var forwardingHeader = regexp.MustCompile(`(?i)forwarded|^via$|(real|client|connecting|remote|originating)-(ip|addr)|^x-(envoy|original)-`)

// refuseWebPages guards a server that asks for no token. Any page in the user's
// browser can send it a request, which then has the page's Origin; and a page whose
// own name is made to resolve to loopback has that name as the Host.
func refuseWebPages(r *http.Request) error {
	if !wire.IsLoopback((&url.URL{Host: r.Host}).Hostname()) {
		return wire.Problemf(wire.ForeignOrigin, "a server that asks for no token answers only as localhost, not as %.80q; behind a proxy, make a token", r.Host)
	}
	if origin := r.Header.Get("Origin"); origin != "" && origin != "http://"+r.Host && origin != "https://"+r.Host {
		return wire.Problemf(wire.ForeignOrigin, "a server that asks for no token does not answer the web pages of %.80q", origin)
	}
	return nil
}

func statedAuthor(r *http.Request) (string, error) {
	author, err := url.PathUnescape(cmp.Or(r.Header.Get(wire.AuthorHeader), anonymous))
	if err == nil {
		err = ledger.Grant{Name: author, Role: ledger.RoleAdmin}.Check()
	}
	if err != nil {
		return "", wire.Problemf(wire.Invalid, "%s is not a percent-encoded name of an author", wire.AuthorHeader)
	}
	return author, nil
}

// authorise holds the caller to the route's row.
func (c *call) authorise() error {
	r, who := c.route, c.caller
	_, inProject := c.values["project"]
	switch {
	case r.role == "":
		return nil
	case who.cookie && r.role != ledger.RoleRead:
		return wire.Problemf(wire.Unauthorized, "signing in is for the pages; this needs a token with the role %s in the Authorization header", r.role)
	case who.Role == "" || (who.visitor && r.method != http.MethodGet) || (who.visitor && r.role != ledger.RoleRead):
		return wire.Problemf(wire.Unauthorized, "this needs a token with the role %s", r.role)
	case inProject && !who.sees(c.scope.Project):
		return c.otherProject(c.scope.Project)
	case !inProject && !r.confined && who.Project != "":
		return wire.Problemf(wire.Forbidden, "this concerns every project, and the token is for project %s", who.Project)
	}
	return c.require(r.role)
}

func (c *call) require(role ledger.Role) error {
	if !c.caller.Role.Allows(role) {
		return wire.Problemf(wire.Forbidden, "this needs the role %s, and the token has the role %s", role, c.caller.Role)
	}
	return nil
}

func (c *call) otherProject(project string) error {
	return wire.Problemf(wire.Forbidden, "the token is for project %s, not %s", c.caller.Project, project)
}

// confine narrows a choice of project, which may be empty, to the token's.
func (c *call) confine(project string) (string, error) {
	project = projectNamed(project)
	if project != "" && !c.caller.sees(project) {
		return "", c.otherProject(project)
	}
	return cmp.Or(project, c.caller.Project), nil
}

// visible keeps from a token for one project the cause of damage, which may name another's run.
func (c *call) visible(d *ledger.Damage) *ledger.Damage {
	if d == nil || c.caller.Project == "" {
		return d
	}
	return &ledger.Damage{Position: d.Position, Sequence: d.Sequence, Cause: "ask whoever runs the server"}
}

// recheckCaller fails if the caller would now be turned away: its token has been revoked, or tokens have come into force.
func (c *call) recheckCaller() error {
	who, err := c.identify(c.request)
	if err == nil && (who.token != c.caller.token || who.Role != c.caller.Role) { // a cookie's token lapses without an error
		return wire.Problemf(wire.Unauthorized, "the token is revoked, or the server has begun to ask for one")
	}
	if err != nil && ledger.ProblemOf(err).Code == wire.Unauthorized {
		return err
	}
	return nil
}

// recheckEvery is how long a caller is taken to be who it was found to be.
const recheckEvery = time.Second

// endWhenUnauthorized ends a lasting request's context once its caller would be turned away.
func (c *call) endWhenUnauthorized(ctx context.Context, end context.CancelCauseFunc) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(recheckEvery):
		}
		if err := c.recheckCaller(); err != nil {
			end(err)
		}
	}
}
