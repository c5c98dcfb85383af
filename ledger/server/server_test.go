package server

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/wire"
)

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	must(io.WriteString(w, text))
	must(0, w.Close())
	return out.String()
}

func TestPagesHoldStill(t *testing.T) {
	s := newSite(t, Options{})
	s.add("p", run("r1", "b"), run("r2", "d"), run("r3", "f"), run("r4", "h"), run("r5", "j"))
	type item struct {
		Run      string `json:"run"`
		Workload struct {
			Name string `json:"name"`
		} `json:"workload"`
	}
	for list, want := range map[string]string{"runs": "r5 r4 |r3 r2 |r1 |", "series": "b d |f h |j |"} {
		var got strings.Builder
		for query := "?limit=2&as_of=20"; query != ""; {
			r := s.do("GET /api/v1/projects/p/"+list+query, "", "")
			for _, one := range must(wire.Unmarshal[wire.Page[item]]([]byte(r.body))).Items {
				got.WriteString(one.Run + one.Workload.Name + " ")
			}
			got.WriteString("|")
			query, _, _ = strings.Cut(strings.TrimPrefix(r.header.Get("Link"), "<"), ">")
			query = strings.Replace(query, "as_of=20", "", 1) // the cursor alone must hold the moment
			s.add("p", run(fmt.Sprint(list, got.Len()), fmt.Sprint("a", list, got.Len())))
		}
		assert.Equal(t, want, got.String())
	}
}

func TestMistakesAreNamed(t *testing.T) {
	s := newSite(t, Options{MaxBody: 4096})
	s.add("p", run("r", "a"))
	const p = " /api/v1/projects/p"
	big := run("big", "a") + strings.Repeat("\n", 4096)
	for _, c := range []struct {
		line, body string
		headers    []string
		code       wire.Code
		detail     string
	}{
		{"GET /api/v2", "", nil, wire.NoRoute, "openapi.json"},
		{"DELETE" + p + "/runs", "", nil, wire.WrongMethod, "GET, POST"},
		{"GET" + p + "/runs?suit=x", "", nil, wire.Invalid, `\"suit\" is not a parameter`},
		{"GET" + p + "/runs?limit=-1", "", nil, wire.Invalid, "limit:"},
		{"GET" + p + "/runs?limit=1&limit=2", "", nil, wire.Invalid, "twice"},
		{"GET" + p + "/runs?cursor=x", "", nil, wire.Invalid, "cursor:"},
		{"GET" + p + "/runs?as_of=soon", "", nil, wire.Invalid, "as_of:"},
		{"GET" + p + "/runs/none/results", "", nil, wire.NotFound, "no run"},
		{"GET" + p + "/runs/r/check?policy=lax", "", nil, wire.Invalid, "lax"},
		{"GET" + p + "/runs/r/check?policy=%7B%22rule%22:1%7D", "", nil, wire.Invalid, `\"/rule\" is not a field`},
		{"POST" + p + "/runs/r/retract", `{"patern":"a","reason":"r"}`, nil, wire.BadInput, `\"/patern\" is not a field`},
		{"POST" + p + "/runs/r/retract", `{"pattern":"zzz","reason":"r"}`, nil, wire.NotFound, "no series"},
		{"POST" + p + "/runs/r/retract", "", nil, wire.BadInput, "reason"},
		{"POST /api/v1/events", "\n{", nil, wire.BadInput, `"file":"request","line":2`},
		{"POST /api/v1/events", "", nil, wire.BadInput, "no events"},
		{"POST /api/v1/events?project=p", run("r", "b"), nil, wire.Refused, "other results"},
		{"POST /api/v1/events", "x", []string{"Content-Type", wire.Batches}, wire.BadInput, "layout"},
		{"POST /api/v1/events", "x", []string{"Content-Encoding", "br"}, wire.Unsupported, "gzip"},
		{"POST /api/v1/events", "x", []string{"Content-Type", "multipart/form-data; boundary=x"}, wire.Unsupported, "--data-binary"},
		{"POST /api/v1/events", gzipped(run("cut", "a"))[:200], nil, wire.BadInput, "cut short"},
		{"POST /api/v1/events", big, nil, wire.TooLarge, "4096 bytes"},
		{"POST /api/v1/events", gzipped(big), []string{"Content-Encoding", "gzip"}, wire.TooLarge, "4096 bytes"},
		{"POST" + p + "/runs", gzipped(gzipped(strings.Repeat(big, 5000))), nil, wire.TooLarge, "4096 bytes"},
		{"POST" + p + "/runs", gzipped(gzipped(gzipped(big))), nil, wire.BadInput, "more than twice"},
	} {
		got := s.do(c.line, "", c.body, c.headers...)
		assert.Equal(t, c.code, got.code(), c.line)
		assert.Equal(t, wire.Statuses[c.code], got.status, c.line)
		assert.Contains(t, got.body, c.detail, c.line)
	}
	assert.EqualValues(t, 4, must(s.ledger.Position(background, ledger.AsOf{})))
}

func TestGzipBothWays(t *testing.T) {
	s := newSite(t, Options{})
	large := run("r", "a", "b", "c") + strings.Repeat("\n", 2<<20)
	require.Equal(t, 200, s.do("POST /api/v1/events", "", gzipped(large), "Content-Encoding", "gzip").status)
	packed := s.do("GET /api/v1/events", "", "", "Accept-Encoding", "gzip")
	require.Equal(t, "gzip", packed.header.Get("Content-Encoding"))
	assert.Equal(t, s.do("GET /api/v1/events", "", "", "Accept-Encoding", "identity").body,
		string(must(io.ReadAll(must(gzip.NewReader(strings.NewReader(packed.body)))))))
}

// slowRoute ignores its context, as a long query does, until finish is closed.
func slowRoute() (r route, started, finish chan struct{}) {
	started, finish = make(chan struct{}, 100), make(chan struct{})
	return route{method: http.MethodGet, path: "/slow", handler: answering(func(*call) (wire.Params, func() (string, error)) {
		return nil, func() (string, error) { started <- struct{}{}; <-finish; return "done", nil }
	})}, started, finish
}

func TestRequestsQueueAndThenAreRefused(t *testing.T) {
	slow, started, finish := slowRoute()
	s := newSite(t, Options{MaxConcurrent: 1}, slow)
	var requests sync.WaitGroup
	const share = queueFactor * 3 / 4
	for range 1 + share {
		requests.Go(func() { assert.Equal(t, 200, s.do("GET /slow", "", "").status) })
	}
	for <-started; s.limits.queue.inUse() < share; {
		runtime.Gosched()
	}
	refused := s.do("GET /api/v1/projects", "", "")
	assert.Equal(t, [2]any{429, "1"}, [2]any{refused.status, refused.header.Get("Retry-After")})
	assert.Equal(t, 200, s.do("GET /healthz", "", "").status)
	assert.Contains(t, s.do("GET /metrics", "", "").body, fmt.Sprintln("benchledger_http_requests_waiting", share))

	c := must(ledger.Dial(background, s.URL(), ledger.DialOptions{Notify: func(string) { close(finish) }}))
	_, err := c.Projects(background, ledger.AsOf{})
	assert.NoError(t, err, "a client tries again")
	assert.NoError(t, c.Close())
	requests.Wait()
}

func TestWorkPastItsTimeIsAnsweredAndKeepsItsTurn(t *testing.T) {
	slow, _, finish := slowRoute()
	s := newSite(t, Options{Timeout: 20 * time.Millisecond}, slow)
	assert.Equal(t, wire.Timeout, s.do("GET /slow", "", "").code())
	assert.EqualValues(t, 1, s.limits.turns.inUse())
	for close(finish); s.limits.turns.inUse() > 0; {
		runtime.Gosched()
	}

	never, w := io.Pipe()
	defer func() { assert.NoError(t, w.Close()) }()
	stalled := s.request("POST /api/v1/events", "", "")
	stalled.Body, stalled.ContentLength = never, -1
	response := must(http.DefaultClient.Do(stalled)) //nolint:bodyclose // it is, on the next line
	assert.NoError(t, response.Body.Close())
	assert.Equal(t, 503, response.StatusCode)
}

func TestAPanicIsAnswered(t *testing.T) {
	s := newSite(t, Options{MaxConcurrent: 1},
		route{method: http.MethodGet, path: "/early", handler: handler{bind: func(*call) (wire.Params, func() error) { panic("early on") }}},
		route{method: http.MethodGet, path: "/late", handler: answering(func(*call) (wire.Params, func() (int, error)) {
			return nil, func() (int, error) { panic("later on") }
		})})
	assert.Equal(t, wire.Internal, s.do("GET /early", "", "").code())
	assert.Equal(t, wire.Internal, s.do("GET /late", "", "").code())
	assert.Equal(t, 200, s.do("GET /api/v1/projects", "", "").status)
	s.stop()
	assert.Regexp(t, `(?s)early on.*later on`, s.logs.text.String())
}

var lastingRoute = route{method: http.MethodGet, path: "/lasting", role: read, confined: true, lasting: true, handler: handler{
	bind: func(c *call) (wire.Params, func() error) {
		return nil, func() error {
			c.begin(http.StatusOK, wire.JSONLines)
			must(0, c.control.Flush())
			<-c.ctx.Done()
			return context.Cause(c.ctx)
		}
	},
}}

func TestShutdownEndsStreamsAndFinishesRequests(t *testing.T) {
	slow, started, finish := slowRoute()
	s := newSite(t, Options{MaxConcurrent: 1}, slow, lastingRoute)
	follow := func(token string) (rest func() string) {
		response := must(http.DefaultClient.Do(s.request("GET /lasting", token, ""))) //nolint:bodyclose // rest closes it
		return func() string {
			text, _ := io.ReadAll(response.Body) // it is broken off
			assert.NoError(t, response.Body.Close())
			return string(text)
		}
	}
	tokenless := follow("")
	token, kept := s.token(read, ""), s.token(read, "")
	assert.Contains(t, tokenless(), "has begun to ask for one")
	welcome, revoked := follow(kept), follow(token)
	must(s.ledger.RevokeToken(background, token))
	assert.Contains(t, revoked(), "revoked")

	var pending sync.WaitGroup
	pending.Go(func() { assert.Equal(t, "\"done\"\n", s.do("GET /slow", kept, "").body) })
	<-started // so streams take no turn
	pending.Go(s.stop)
	assert.Contains(t, welcome(), "the server is stopping")
	close(finish)
	pending.Wait()
}
