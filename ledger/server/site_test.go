package server

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/wire"
)

var background = context.Background()

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// site is a real ledger behind a real server on loopback.
type site struct {
	*Server
	t    *testing.T
	dir  string
	stop func()
	logs lockedBuffer
}

type lockedBuffer struct {
	sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.text.Write(p)
}

func openLedger(t *testing.T, dir string) *ledger.Ledger {
	l := must(ledger.Open(background, dir, ledger.Options{Create: true, Author: "ada"}))
	t.Cleanup(func() { assert.NoError(t, l.Close()) })
	return l
}

func newSite(t *testing.T, o Options, extra ...route) *site {
	return siteAt(t, t.TempDir(), o, extra...)
}

func siteAt(t *testing.T, dir string, o Options, extra ...route) *site {
	s := &site{t: t, dir: dir}
	l := openLedger(t, dir)
	if o.RequireTokens {
		must(l.CreateToken(background, ledger.Grant{Name: "first", Role: ledger.RoleAdmin}))
	}
	o.Address, o.Logger = "127.0.0.1:0", slog.New(slog.NewTextHandler(&s.logs, &slog.HandlerOptions{Level: slog.LevelDebug}))
	s.Server = must(Listen(background, l, o))
	s.routes = append(s.routes, extra...)
	ctx, cancel := context.WithCancel(background)
	ended := make(chan error)
	go func() { ended <- s.Serve(ctx) }()
	s.stop = sync.OnceFunc(func() { cancel(); assert.NoError(t, <-ended) })
	t.Cleanup(s.stop)
	return s
}

func (s *site) token(role ledger.Role, project string) string {
	return must(s.ledger.CreateToken(background, ledger.Grant{Name: "ada", Role: role, Project: project})).Secret
}

func (s *site) add(project string, lines ...string) uint64 {
	return must(s.ledger.Append(background, must(events.ReadJSON(strings.NewReader(strings.Join(lines, "\n")), "test", project))...)).Position
}

// run is the events of a measured run with a result in each workload, which is NAME or NAME/IMPL.
func run(key string, workloads ...string) string {
	var text strings.Builder
	fmt.Fprintf(&text, `{"type":"part.opened","run":%q}
{"type":"context.declared","producer":{"name":"h","version":"1","mapping_version":"v1"},"source":{"uri":"urn:x"},"revision":{"key":%[1]q,"native_time":"2026-01-01T00:00:00Z"},`+
		`"subject":{"name":"s","components":[{"role":"primary"}]},"protocol":{},"environment":{"schema_version":"v1","identity":{"name":"m"}},`+
		`"provenance":{"started_at":"2026-01-01T00:00:00Z","subject_dirty":"unknown","benchmark_dirty":"unknown"}}`, key)
	for _, w := range workloads {
		name, impl, _ := strings.Cut(w, "/")
		fmt.Fprintf(&text, "\n"+`{"type":"result.recorded","workload":{"name":%q,"parameters":{"impl":%q}},`+
			`"measurement":{"quantity":{"name":"wall-time","unit":"s"},"status":"success","observations":[1,2]}}`, name, cmp.Or(impl, "old"))
	}
	return text.String()
}

// goOutput is what go test prints for some benchmarks.
func goOutput(workloads ...string) string {
	var text strings.Builder
	for _, w := range workloads {
		fmt.Fprintf(&text, "Benchmark_%s 1 5 ns/op\n", w)
	}
	return text.String()
}

const judgedRun = `{"type":"spec.declared","spec":"sum@1.0.0","signature":"spec sum 1.0.0 \"sums\" { kernel sum<N: u32>(%a: tensor<N x i64>) -> %b: tensor<N x i64> }"}
{"type":"implementation.declared","spec":"sum@1.0.0","implementation":"loop"}
{"type":"run.started","run":"j","spec":"sum@1.0.0","implementation":"loop","submission":"c0de","machine":"m","started_at":"2025-06-01T08:00:00Z","bundle":{"id":"b1"},"plan":[{"point":{"N":64},"seeds":[1]}]}
{"type":"case.finished","run":"j","point":{"N":64},"seed":1,"verdict":"passed","seconds":0.25}
{"type":"run.finished","run":"j","finished_at":"2025-06-01T08:00:01Z"}`

type reply struct {
	status int
	header http.Header
	body   string
	// broken says that the answer did not end as it should.
	broken bool
}

func (r reply) code() wire.Code {
	if r.header.Get("Content-Type") != wire.ProblemJSON {
		return ""
	}
	return must(wire.Unmarshal[wire.Problem]([]byte(r.body))).Code
}

// request makes one from a line such as "GET /healthz". headers are names and values in turn.
func (s *site) request(line, token, body string, headers ...string) *http.Request {
	method, target, _ := strings.Cut(line, " ")
	r := must(http.NewRequest(method, s.URL()+target, strings.NewReader(body)))
	r.Close = true
	if token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	return r
}

func (s *site) do(line, token, body string, headers ...string) reply {
	s.t.Helper()
	response, err := http.DefaultClient.Do(s.request(line, token, body, headers...))
	require.NoError(s.t, err)
	text, err := io.ReadAll(response.Body)
	require.NoError(s.t, response.Body.Close())
	return reply{response.StatusCode, response.Header, string(text), err != nil}
}
