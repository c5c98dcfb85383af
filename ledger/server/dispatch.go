package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"mime"
	"net/http"
	"net/url"
	"runtime/debug"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/klauspost/compress/gzhttp"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/admission"
	"github.com/benchledger/benchledger/ledger/internal/wire"
)

// call is a request that is being answered.
type call struct {
	*Server
	ctx      context.Context
	request  *http.Request
	out      http.ResponseWriter
	control  *http.ResponseController
	identify func(*http.Request) (caller, error)

	route *route
	// allowed lists the methods that the path takes, if the request has another.
	allowed []string
	// values has the path's wildcards, and scope its project and the as_of parameter.
	values map[string]string
	scope  ledger.Scope
	caller caller
	body   []byte

	// party is whom the limits charge for what the call has held.
	party     party
	held      holdings
	allowance allowance
	// abandoned is closed by work that outlived the call.
	abandoned chan struct{}
	// sent is the media type of the answer, once it has begun.
	sent    string
	problem *wire.Problem
}

func (s *Server) dispatch(p *port, w http.ResponseWriter, r *http.Request) {
	started := time.Now()
	out := &response{ResponseWriter: w, control: http.NewResponseController(w), status: http.StatusOK}
	c := &call{Server: s, ctx: r.Context(), request: r, control: out.control, identify: p.identify}
	defer connectionOf(r.Context()).enter()
	defer c.release()
	defer func() { c.report(out.status, time.Since(started)) }()
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	if r.ContentLength != 0 { // net/http reads on in a body that we refuse
		_ = c.control.SetReadDeadline(started.Add(stall)) // on a dead connection, the read fails by itself
	}
	unrouted := c.match()
	var answer http.Handler = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		c.out = w
		if err := c.serve(unrouted); err != nil {
			c.fail(err)
		}
	})
	switch {
	case unrouted != nil || c.route.lasting:
	case !c.route.light:
		answer = compress(answer)
	default:
		select {
		case s.limits.lightCompressors <- struct{}{}:
			defer func() { <-s.limits.lightCompressors }()
			answer = compress(answer)
		default:
		}
	}
	answer.ServeHTTP(out, r)
}

// The options are valid.
var compress, _ = gzhttp.NewWrapper(gzhttp.EnableZstd(false), gzhttp.CompressionLevel(2))

// match finds the route. Unlike [http.ServeMux] it cleans no path, since a run's key may be "/" or "..".
func (c *call) match() (unrouted error) {
	segments := strings.Split(c.request.URL.EscapedPath(), "/")
	method := c.request.Method
	if method == http.MethodHead {
		method = http.MethodGet
	}
	for i := range c.routes {
		r := &c.routes[i]
		values, ok := r.match(segments)
		if ok && slices.Contains(r.methods(), method) {
			c.route, c.values, c.scope.Project = r, values, projectNamed(values["project"])
			return nil
		} else if ok {
			c.allowed = append(c.allowed, r.methods()...)
		}
	}
	slices.Sort(c.allowed)
	c.allowed = slices.Compact(c.allowed) // the route of pages also matches /healthz
	if c.allowed == nil {
		return wire.Problemf(wire.NoRoute, "there is no such route; %s/openapi.json describes them all", wire.Root)
	}
	return wire.Problemf(wire.WrongMethod, "this route takes %s", strings.Join(c.allowed, ", "))
}

// projectNamed takes a project as JSON has it, or a name with the spaces that JSON has as %20.
func projectNamed(name string) string {
	if strings.ContainsFunc(name, func(c rune) bool { return c == 0 || unicode.IsSpace(c) }) {
		return events.Token(name)
	}
	return name
}

func (c *call) serve(unrouted error) (err error) {
	defer c.recoverInto(&err)
	// A probe of health must get through a proxy, and must not wait for a cluster to say whether it has tokens.
	if _, given := bearer(c.request); given || unrouted != nil || c.route.role != "" || !c.route.light {
		c.caller, err = c.identify(c.request)
	}
	if err != nil || unrouted != nil {
		return cmp.Or(err, unrouted)
	}
	if err := c.authorise(); err != nil {
		return err
	}
	c.party = c.caller.party(c.request)
	ctx, end := c.limitTime()
	defer end()
	c.ctx = admission.WithCaller(ctx, c.caller.in(c.scope.Project).admission())
	err = c.run()
	if err != nil && ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return context.Cause(ctx)
	}
	return err
}

func (c *call) limitTime() (context.Context, func()) {
	switch {
	case c.route.lasting:
		ctx, end := context.WithCancelCause(c.ctx)
		detach := context.AfterFunc(c.stopping, func() { end(wire.Problemf(wire.Unavailable, "the server is stopping")) })
		go c.endWhenUnauthorized(ctx, end)
		return ctx, func() { detach(); end(nil) }
	case c.caller.owner:
		return context.WithCancel(c.ctx)
	}
	return context.WithTimeoutCause(c.ctx, c.options.Timeout, wire.Problemf(wire.Timeout,
		"the request took longer than the server's limit of %s; a write may still be stored, and is safe to send again", c.options.Timeout))
}

// admit takes from the limits what the call needs, and reads its body.
func (c *call) admit() error {
	if c.route.light {
		return nil
	}
	started := time.Now()
	if err := c.holdReceived(connectionOf(c.ctx).leave()); err != nil || c.route.lasting {
		return err
	}
	body, err := c.receive()
	if err != nil {
		return err
	}
	if err := c.awaitTurn(); err != nil {
		return err
	}
	if err := c.unpack(body); err != nil || time.Since(started) < recheckEvery {
		return err
	}
	return c.recheckCaller()
}

func (c *call) run() error {
	if err := c.admit(); err != nil {
		return err
	}
	query := c.request.URL.RawQuery
	if c.route.form && c.takesBody() {
		query += "&" + string(c.body)
	}
	params, answer := c.route.bind(c)
	if c.route.page {
		return answer()
	}
	if err := params.Decode(query); err != nil {
		return err
	}
	return answer()
}

// recoverInto, when deferred, turns a panic into an error.
func (c *call) recoverInto(err *error) {
	if cause := recover(); cause != nil {
		c.options.Logger.Error("panic", "route", c.routeName(), "cause", cause, "stack", string(debug.Stack()))
		*err = wire.Problemf(wire.Internal, "the server failed on this request; its log says how")
	}
}

func (c *call) media() string {
	media, _, _ := mime.ParseMediaType(c.request.Header.Get("Content-Type")) // a body is read for what it is
	return media
}

func (c *call) accepts(media string) bool {
	return strings.Contains(c.request.Header.Get("Accept"), media)
}

// begin sends the status and the headers.
func (c *call) begin(status int, media string) {
	if d := c.visible(c.ledger.Damage()); d != nil && c.caller.Role != "" {
		text, _ := wire.Marshal(d) // it has only text and integers
		c.out.Header().Set(wire.DamageHeader, url.PathEscape(string(text)))
	}
	c.sent = media
	if strings.HasPrefix(media, "text/") {
		media += "; charset=utf-8"
	}
	c.out.Header().Set("Content-Type", media)
	c.out.WriteHeader(status)
}

func (c *call) send(media string, body []byte) error {
	c.begin(http.StatusOK, media)
	_, err := c.out.Write(body)
	return err
}

// problemFor notes a failure for the log, and returns what the caller may know of it.
func (c *call) problemFor(err error) wire.Problem {
	c.problem = ledger.ProblemOf(err)
	p := *c.problem
	if c.request.Context().Err() != nil && p.Code == wire.Internal { // a write to a client that has gone
		c.problem = wire.Problemf(wire.Unavailable, "%v", err)
	}
	if c.caller.Project != "" && p.Damage != nil {
		p.Damage = c.visible(p.Damage)
		p.Detail = p.Damage.Error()
	} else if p.Code == wire.Internal && c.caller.Role != ledger.RoleAdmin {
		p.Detail = "the server failed on this request; its log says how"
	}
	return p
}

func (c *call) fail(err error) {
	p := c.problemFor(err)
	// From here on, an error means that there is nobody left to tell.
	if c.sent != "" {
		if c.sent == wire.JSONLines || c.sent == wire.Records || c.sent == wire.Entries {
			_, _ = c.out.Write(wire.AppendProblem(nil, c.sent, &p))
		}
		_ = http.NewResponseController(c.out).Flush()
		panic(http.ErrAbortHandler)
	}
	c.setProblemHeaders(&p)
	text, _ := wire.Marshal(p)
	c.begin(p.Status, wire.ProblemJSON)
	_, _ = c.out.Write(text)
}

// setProblemHeaders sets the headers that go with a problem.
func (c *call) setProblemHeaders(p *wire.Problem) {
	switch h := c.out.Header(); p.Code {
	case wire.Unauthorized:
		h.Set("WWW-Authenticate", `Bearer realm="benchledger"`)
	case wire.Busy, wire.Unavailable:
		h.Set("Retry-After", "1")
	case wire.WrongMethod:
		h.Set("Allow", strings.Join(c.allowed, ", "))
	}
}

func (c *call) routeName() string {
	if c.route == nil {
		return "none"
	}
	return c.route.method + " " + c.route.path
}

// report logs the route and not the URL, into which a caller may have put a token.
func (c *call) report(status int, took time.Duration) {
	c.metrics.observe(c.routeName(), status, took, c.route != nil && c.route.lasting)
	level := slog.LevelInfo
	facts := []slog.Attr{
		slog.String("route", c.routeName()), slog.Int("status", status), slog.Duration("took", took.Round(time.Microsecond)),
		slog.String("from", c.request.RemoteAddr),
	}
	note := func(key, value string) {
		if value != "" {
			facts = append(facts, slog.String(key, value[:min(len(value), 500)]))
		}
	}
	note("project", c.scope.Project)
	note("author", c.caller.Name)
	note("token_id", c.caller.token)
	if p := c.problem; p != nil {
		note("problem", string(p.Code))
		if p.Status == http.StatusInternalServerError {
			level = slog.LevelError
			note("detail", p.Detail)
		}
	} else if c.route.light {
		level = slog.LevelDebug
	}
	c.options.Logger.LogAttrs(context.Background(), level, "request", facts...)
}
