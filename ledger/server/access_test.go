package server

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/wire"
)

// probe is a request that succeeds with the given role, and what it gets with another project's admin token.
type probe struct {
	role        ledger.Role
	query, body string
	stranger    int
}

const (
	read, write, admin = ledger.RoleRead, ledger.RoleWrite, ledger.RoleAdmin
	entrant, judge     = ledger.RoleEntrant, ledger.RoleJudge
	why                = `{"reason":"r"}`
)

// probes states each route's role again, so that a slip in the table fails the test.
var probes = map[string]probe{
	"getHome": {stranger: 200}, "getHealth": {stranger: 200}, "getOpenAPI": {stranger: 200}, "getSchema": {stranger: 200},
	"getMetrics": {read, "", "", 403}, "getCaller": {read, "", "", 200},

	"recordRun": {write, "", goOutput("up"), 403}, "checkOutput": {read, "", goOutput("try"), 403}, "checkEvents": {read, "", run("try", "a"), 403},
	"appendEvents":        {write, "", `{"type":"run.retracted","project":"hidden","run":"j","reason":"r"}`, 403},
	"findMissingAncestry": {read, "", `{"chains":[{"commits":["a"],"parent":"b"}]}`, 403},

	"listProjects": {read, "", "", 200}, "listRuns": {read, "", "", 403}, "getRun": {read, "", "", 403}, "getResults": {read, "", "", 403},
	"getAttachment": {read, "", "", 403}, "listRetracted": {read, "", "", 403}, "getProjectMetrics": {read, "", "", 403},
	"getSamples": {read, "", "", 403}, "listSeriesOfRun": {read, "", "", 403}, "listSeries": {read, "", "", 403},
	"listStandings": {read, "", "", 403}, "listVerdicts": {read, "", "", 403}, "listCoverage": {read, "", "", 403},

	"compareHistory": {read, "", "", 403}, "compareRun": {read, "profile=variants&varying=impl&baseline=old", "", 403}, "checkRun": {read, "", "", 403},
	"listRegressions": {read, "", "", 403},
	"findChanges":     {read, "", "", 403}, "listBaselines": {read, "", "", 403}, "getBaseline": {read, "", "", 403},
	"saveBaseline": {write, "", `{"run":"r"}`, 403},

	"acceptChange": {write, "", `{"pattern":"a","reason":"r"}`, 403}, "resetDistribution": {write, "", why, 403},
	"retractRun": {write, "", `{"pattern":"b","reason":"r"}`, 403}, "retractBundle": {admin, "", why, 403},
	"listPairs":   {read, "from_pattern=b&to_pattern=c", "", 403},
	"linkSeries":  {admin, "", `{"from":{"pattern":"b"},"to":{"pattern":"c"},"reason":"r"}`, 403},
	"getIdentity": {read, "", "", 403}, "setIdentity": {admin, "", `{"name":"ours/v1","rules":[{"pointer":"/coordinates/protocol","role":"ignore"}],"reason":"r"}`, 403},
	"listCorrections": {read, "", "", 403}, "getCorrection": {read, "", "", 404}, "revokeCorrection": {write, "", "", 403},

	"listContests": {read, "", "", 403}, "getContest": {read, "", "", 403}, "getContestStandings": {read, "", "", 403}, "listQueue": {read, "", "", 403},
	"listSubmissions": {read, "", "", 403}, "proveContest": {read, "", "", 403}, "listPrivateFiles": {read, "", "", 403},
	"submit": {entrant, "", solutionArchive(), 403}, "closeContest": {admin, "", "", 403}, "disqualify": {admin, "", why, 403},
	"takeJob": {judge, "machine=arena", "", 403}, "renewJob": {judge, "machine=arena", `{"lease":"LEASE"}`, 403}, "reportJob": {judge, "machine=arena", jobReport, 403},
	"putPrivateFile": {judge, "", "text", 403}, "getPrivateFile": {read, "", "", 403},

	"watch": {read, "no_follow=true&from=start", "", 200}, "getEvents": {read, "", "", 200}, "verify": {read, "", "", 403}, "rebuild": {admin, "", "", 403},
	"getCheckpoint": {read, "since=1", "", 200}, "getPublicKey": {read, "", "", 200}, "proveRun": {read, "", "", 403}, "getEntries": {read, "", "", 403},
	"listTokens": {admin, "", "", 200}, "createToken": {admin, "", `{"name":"n","role":"read","project":"hidden"}`, 403}, "revokeToken": {admin, "", "", 404},
}

// TestEveryRoute calls each route with no token, a bad one, too low a role and another project's
// token, and then with the least that will do, whose answer must be as the OpenAPI file says.
func TestEveryRoute(t *testing.T) {
	for _, public := range []bool{false, true} {
		s := newSite(t, Options{RequireTokens: true, PublicRead: public})
		s.add("other", run("theirs", "a"))
		s.add("hidden", judgedRun, run("r", "a", "b", "c"), run("duel", "d", "d/new"), run("gone", "a"))
		s.add("hidden", `{"type":"run.attached","run":"r","name":"main","data":"aGlkZGVu"}`)
		position := s.add("hidden", `{"type":"baseline.saved","name":"main","run":"r"}`, `{"type":"run.retracted","run":"gone","reason":"hidden"}`)
		published, lease := s.addContests("hidden")
		revoked, stranger := s.token(admin, ""), s.token(admin, "other")
		must(s.ledger.RevokeToken(background, revoked))
		secrets := []string{revoked, stranger, s.token(read, "hidden")}
		fill := strings.NewReplacer("{project}", "hidden", "{run}/compare/run", "duel/compare/run", "{run}", "r", "{name}", "main", "{bundle}", "b1",
			"{position}", fmt.Sprint(position), "{id}", secrets[2], "{file}", "event.schema.json",
			"{contest}/close", "ending/close", "{contest}", "c", "{key}", "new", "{entrant}", "ann", "{sha256}", published, "LEASE", lease)
		end := func() uint64 { return must(s.ledger.Position(background, ledger.AsOf{})) }

		require.Len(t, probes, len(s.routes))
		for _, r := range s.routes {
			p, known := probes[r.id]
			require.True(t, known, "%s has no probe", r.id)
			for _, method := range r.methods() {
				line, body := method+" "+fill.Replace(r.path)+"?"+p.query, fill.Replace(p.body)
				if method != r.method {
					line, body = method+" "+fill.Replace(r.path), p.query
				}
				expect := func(token string, status int) reply {
					got := s.do(line, token, body)
					if assert.Equal(t, status, got.status, "%s: %s", line, got.body) && status != 200 {
						conforms(t, got.body, "components", "responses", "Problem", "content", wire.ProblemJSON)
					}
					return got
				}
				before := end()
				if p.role == "" || (public && p.role == read && r.method == http.MethodGet) {
					expect("", 200)
				} else {
					assert.Contains(t, expect("", 401).header.Get("WWW-Authenticate"), "Bearer")
				}
				expect(revoked, 401)
				for _, lower := range map[ledger.Role][]ledger.Role{entrant: {read, judge}, judge: {entrant, write}, write: {read, entrant, judge}, admin: {write, judge}}[p.role] {
					expect(s.token(lower, ""), 403)
				}
				if got := expect(stranger, p.stranger); got.status != 403 && r.id != "getOpenAPI" { // which has a field of that name
					assert.NotContains(t, got.body, "hidden", line)
				}
				require.Equal(t, before, end(), "%s stored something", line)
				if p.role == "" {
					continue
				}
				project := "hidden"
				if r.id == "getMetrics" || r.id == "verify" || r.id == "rebuild" || r.id == "getEntries" || r.id == "listPrivateFiles" {
					project = ""
				}
				got := expect(s.token(p.role, project), 200)
				assert.NotContains(t, got.body, `"theirs"`)
				if got.header.Get("Content-Type") == wire.JSON {
					conforms(t, got.body, "paths", r.path, strings.ToLower(method), "responses", "200", "content", wire.JSON)
				}
				writes := p.role != read && !strings.Contains(r.id, "Token") && !slices.Contains([]string{"rebuild", "saveBaseline", "takeJob", "renewJob", "putPrivateFile"}, r.id)
				assert.Equal(t, writes, end() > before, line)
			}
		}
		metrics := s.do("GET /metrics", s.token(read, ""), "").body
		assert.NotContains(t, metrics, "hidden")
		assert.Contains(t, metrics, "benchledger_results_appended_total 1\n")
		assert.Regexp(t, `benchledger_projection_lag_entries \d+\n`, metrics)
		s.stop()
		assert.Contains(t, s.logs.text.String(), "token_id="+ledger.TokenID(stranger))
		for _, secret := range secrets {
			assert.NotContains(t, s.logs.text.String(), secret)
		}
	}
}

func TestParametersThatNeedMore(t *testing.T) {
	s := newSite(t, Options{RequireTokens: true})
	for _, c := range []struct {
		line, token, body string
	}{
		{"POST /api/v1/verify?projections=true", s.token(write, ""), ""},
		{"POST /api/v1/projects/p/check?record=true", s.token(read, ""), goOutput("a")},
		{"GET /api/v1/events?project=q", s.token(admin, "p"), ""},
		{"POST /api/v1/events?project=q", s.token(admin, "p"), run("r", "a")},
		{"POST /api/v1/projects/p/check-events", s.token(admin, "p"), `{"type":"run.retracted","project":"q","run":"r","reason":"r"}`},
	} {
		assert.Equal(t, wire.Forbidden, s.do(c.line, c.token, c.body).code(), c.line)
	}
	assert.Contains(t, s.do("POST /api/v1/tokens", s.token(admin, "p"), `{"name":"n","role":"admin"}`).body, `"project":"p"`, "a token makes none that reaches further")
}

func TestLoopbackRefusesWebPages(t *testing.T) {
	s := newSite(t, Options{})
	port := s.URL()[strings.LastIndex(s.URL(), ":"):]
	for _, header := range [][2]string{
		{"Host", "evil.example" + port}, {"Host", "localhost.evil.example"}, {"Host", "127.0.0.1.evil.example"},
		{"Origin", "https://evil.example"}, {"Origin", "null"}, {"Origin", "http://127.0.0.1:1"},
	} {
		assert.Equal(t, wire.ForeignOrigin, s.do("POST /api/v1/events", "", run("r", "a"), header[:]...).code(), header)
		assert.Equal(t, wire.ForeignOrigin, s.do("GET /api/v1/events", "", "", header[:]...).code(), header)
	}
	assert.Empty(t, s.do("GET /api/v1/events", "", "").body)
	for _, header := range [][2]string{{"Host", "localhost" + port}, {"Host", "[::1]" + port}, {"Origin", s.URL()}} {
		assert.Equal(t, 200, s.do("POST /api/v1/events", "", run("r", "a"), header[:]...).status, header)
	}
	assert.Contains(t, s.do("GET /api/v1", "", "", wire.AuthorHeader, "Zo%C3%AB").body, `"author":"Zoë"`)
	assert.Equal(t, wire.Invalid, s.do("GET /api/v1", "", "", wire.AuthorHeader, "%00").code())
	assert.Equal(t, wire.Unauthorized, s.do("GET /api/v1", "wrong", "").code(), "a token counts wherever it is given")

	proxied := newSite(t, Options{RequireTokens: true})
	assert.Equal(t, 200, proxied.do("GET /api/v1", proxied.token(read, ""), "", "Host", "bench.example").status)
}

func TestTheFirstTokenClosesLoopbackForGood(t *testing.T) {
	s := newSite(t, Options{})
	const mint, grant = "POST /api/v1/tokens", `{"name":"x","role":"admin"}`
	first := must(wire.Unmarshal[ledger.IssuedToken]([]byte(s.do(mint, "", grant).body)))
	assert.Equal(t, 401, s.do(mint, "", grant).status)
	assert.Equal(t, 200, s.do("GET /api/v1/projects", first.Secret, "", "Host", "bench.example").status)
	must(s.ledger.RevokeToken(background, first.ID))
	assert.Equal(t, 401, s.do(mint, "", grant).status, "with the last token revoked")

	s.stop()
	require.NoError(t, s.ledger.Close())
	for _, file := range must(filepath.Glob(filepath.Join(s.dir, "tokens", "*"))) {
		require.NoError(t, os.Remove(file))
	}
	s = siteAt(t, s.dir, Options{Store: s.dir})
	assert.Equal(t, 401, s.do(mint, "", grant).status, "with it lost")
	owner := must(ledger.Connect(background, s.dir, ledger.Options{}))
	defer func() { assert.NoError(t, owner.Close()) }()
	next := must(owner.CreateToken(background, ledger.Grant{Name: "next", Role: read}))
	assert.Equal(t, 200, s.do("GET /api/v1/projects", next.Secret, "").status)
}

func TestAForwardedRequestIsNotFromLoopback(t *testing.T) {
	s := newSite(t, Options{})
	for _, header := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP", "Via", "CF-Connecting-IP", "True-Client-IP"} {
		assert.Equal(t, 401, s.do("POST /api/v1/tokens", "", `{"name":"x","role":"admin"}`, header, "127.0.0.1").status, header)
		assert.Equal(t, 401, s.do("GET /api/v1/events", "", "", header, "127.0.0.1").status, header)
		assert.Equal(t, 200, s.do("GET /healthz", "", "", header, "127.0.0.1").status, header)
	}
	assert.Empty(t, must(s.ledger.Tokens(background)))
}

func TestATokenMustNotCrossANetworkInTheClear(t *testing.T) {
	for _, plain := range []bool{false, true} {
		s := newSite(t, Options{PlainHTTP: plain})
		far := s.request("GET /api/v1", s.token(read, ""), "")
		far.RemoteAddr = "192.0.2.1:1"
		_, err := s.identify(far)
		assert.Equal(t, plain, err == nil, err)
		far.Header.Set("X-Forwarded-Proto", "https")
		assert.Equal(t, read, must(s.identify(far)).Role)
	}
}

// The refusal comes before any port is bound.
func TestNoStartWithoutTokens(t *testing.T) {
	l := openLedger(t, t.TempDir())
	must(l.RevokeToken(background, must(l.CreateToken(background, ledger.Grant{Name: "gone", Role: admin})).ID))
	for _, o := range []Options{{Address: "192.0.2.1:0"}, {Address: "127.0.0.1:0", RequireTokens: true}, {Address: "127.0.0.1:0", PublicRead: true}} {
		_, err := Listen(background, l, o)
		assert.ErrorIs(t, err, ErrNoTokens, o.Address)
	}
}

func TestDamageReachesEveryClient(t *testing.T) {
	first := newSite(t, Options{})
	for i := range 9 {
		first.add("p", run(fmt.Sprint("r", i), "a"))
	}
	first.stop()
	require.NoError(t, first.ledger.Close())
	block := filepath.Join(first.dir, "log/jetstream/$G/streams/BENCHLEDGER/msgs/1.blk")
	data := must(os.ReadFile(block))
	data[len(data)/2] ^= 0xff
	require.NoError(t, os.WriteFile(block, data, 0o600))
	s := siteAt(t, first.dir, Options{})
	damage := s.ledger.Damage()
	require.NotNil(t, damage)

	log := s.do("GET /api/v1/events", "", "")
	assert.True(t, log.broken, "half a log must not pass for the whole")
	assert.Regexp(t, `(?s)^\{"type":"part.opened".*\n\{"problem":\{[^\n]*"code":"damaged"[^\n]*\n$`, log.body)
	assert.Equal(t, 503, s.do("GET /healthz", "", "").status)
	assert.Contains(t, s.do("GET /metrics", "", "").body, "benchledger_log_damaged 1\n")
	assert.NotContains(t, s.do("POST /api/v1/events", s.token(write, "q"), run("r", "a")).body, damage.Cause)

	c := must(ledger.Dial(background, s.URL(), ledger.DialOptions{Token: s.token(admin, "")}))
	defer func() { assert.NoError(t, c.Close()) }()
	assert.Equal(t, damage, c.Damage())
	var last uint64
	var got *ledger.Damage
	require.ErrorAs(t, c.Log(background, ledger.LogFilter{}, func(r *events.Record) error { last = r.Position; return nil }), &got)
	assert.Equal(t, got.Position-1, last)
	_, err := c.Rebuild(background)
	require.ErrorAs(t, err, &got)
	assert.Equal(t, damage, got)
}
