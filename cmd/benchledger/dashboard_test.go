package main

import (
	"encoding/xml"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const scriptName = "<script>alert(1)</script>"

var longName = strings.Repeat("long", 100)

// shop is a checkout whose benchmarks have awkward names.
type shop struct {
	workspace
	runs int
}

// newShop has five runs. The last, r5, doubles the time of the benchmark with scriptName.
func newShop(t *testing.T) *shop {
	s := &shop{workspace: newWorkspace(t)}
	s.write(".gitignore", "*\n")
	s.sh("git init -qb main && git remote add origin https://example.org/shop.git")
	for _, script := range []float64{10, 10, 10, 10, 20} {
		s.record(script, 10)
	}
	return s
}

func (s *shop) sh(script string) {
	s.t.Helper()
	out, err := shell(s.dir, script)
	require.NoError(s.t, err, out)
}

func (s *shop) record(script, formula float64) {
	s.runs++
	var text strings.Builder
	for name, level := range map[string]float64{scriptName: script, "=1+1": formula, "../a%2F?#/n=1": 5, "../a%2F?#/n=2": 7, longName: 9} {
		for i := range 5 {
			fmt.Fprintf(&text, "%s,%g,ms\n", name, level*(1+0.001*float64(i+s.runs%3)))
		}
	}
	s.sh("git commit -q --allow-empty -m change")
	s.ask("record", s.write("bench.csv", "name,value,unit\n"+text.String()), "--project", "shop", "--suite", "shop", "--machine", "m1", "--run", fmt.Sprint("r", s.runs))
}

// judge adds a leaderboard with a tie, a failure and a point that is not claimed.
func (s *shop) judge() {
	var text strings.Builder
	text.WriteString(`{"type":"spec.declared","spec":"sum@1.0.0","signature":"spec sum 1.0.0 \"x\" { kernel sum<N: u32>(%a: tensor<N x i64>) -> %c: tensor<N x i64> }"}` + "\n")
	for _, one := range []struct {
		name, verdict string
		sizes         []int
	}{{"loop", "passed", []int{8, 64}}, {"unrolled", "passed", []int{8, 64}}, {"wrong", "failed", []int{8, 64}}, {"small", "passed", []int{8}}} {
		fmt.Fprintf(&text, `{"type":"implementation.declared","spec":"sum@1.0.0","implementation":%q,"coverage":[{"N":{"max":%d}}]}`+"\n", one.name, one.sizes[len(one.sizes)-1])
		for _, n := range one.sizes {
			fmt.Fprintf(&text, `{"type":"run.started","run":"%s/%d","spec":"sum@1.0.0","implementation":%[1]q,"submission":"4be1","machine":"m1","started_at":"2026-01-05T10:00:00Z","bundle":{"id":"b1"},"plan":[{"point":{"N":%[2]d},"seeds":[1]}]}
{"type":"case.finished","run":"%[1]s/%[2]d","point":{"N":%[2]d},"seed":1,"verdict":%q,"seconds":%[2]d}
{"type":"run.finished","run":"%[1]s/%[2]d","finished_at":"2026-01-05T10:00:09Z"}
`, one.name, n, one.verdict)
		}
	}
	s.ask("append", s.write("judged.jsonl", text.String()), "--project", "shop")
}

func fetchPage(t *testing.T, method, address, body string, headers ...string) (status int, header http.Header, text string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body))
	require.NoError(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(t, err)
	defer func() { assert.NoError(t, response.Body.Close()) }()
	all, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, response.Header, string(all)
}

var pageLinks = regexp.MustCompile(`(?:href|src)="([^"#][^"]*)"`)

// crawl follows every link but those to other hosts and moments, checks what it finds, and returns it all.
func crawl(t *testing.T, first string, get func(link string) string) map[string]string {
	found := map[string]string{}
	for queue := []string{first}; len(queue) > 0; queue = queue[1:] {
		link := queue[0]
		if _, seen := found[link]; seen || strings.HasPrefix(link, "https://example.org/") || strings.Contains(link, "as_of=") {
			continue
		}
		text := get(link)
		found[link] = text
		switch {
		case strings.Contains(link, ".svg"):
			require.NoError(t, xml.Unmarshal([]byte(text), new(struct{})), link)
			assert.NotContains(t, text, "<script", link)
		case strings.Contains(link, ".csv"):
			assert.NotContains(t, text, ",=1+1", link)
		case strings.HasPrefix(text, "<!doctype"):
			assert.NotRegexp(t, `<script>|<style| style=|ZgotmplZ|NaN|%!`, text, link)
			for _, m := range pageLinks.FindAllStringSubmatch(text, -1) {
				queue = append(queue, html.UnescapeString(m[1]))
			}
		}
	}
	return found
}

func TestDashboardPages(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.judge()
	_, base := s.serve()
	get := func(link string) string {
		status, header, text := fetchPage(t, "GET", base+"/"+strings.TrimPrefix(link, "./"), "")
		require.Equal(t, http.StatusOK, status, "%s: %s", link, text)
		assert.Contains(t, header.Get("Content-Security-Policy"), "default-src 'none'")
		return text
	}
	assert.Contains(t, get("badge.svg"), "open regressions: 1") // which waits for the verdicts
	assert.Greater(t, len(crawl(t, "./", get)), 80)
	assert.Contains(t, get("series.csv?name=%3D1%2B1"), ",'=1+1,")
	assert.Contains(t, get("series.svg?name="+url.QueryEscape(scriptName)), "&lt;script&gt;alert(1)")
	assert.Contains(t, get("compare?run=r5"), "rejected")
	assert.Contains(t, get("compare?run=r1"), "5 not judged")
	assert.Contains(t, get("run?run=r5"), `href="https://example.org/shop/commit/`)
	assert.NoError(t, validateLines(get("compare.json?run=r5")))
	assert.NotContains(t, get("search?q=LONG"), "alert")
	assert.Regexp(t, `(?s)=1<.*loop.*=1<.*unrolled.*Not ranked.*NOT CLAIMED.*Time against N`, get("standings?point=N64"))
	assert.Contains(t, get("badge.svg?point=N64&implementation=wrong"), "N64: failed")

	before := get("position.json")
	s.ask("accept", "r5", "--reason", "it checks more", "--project", "shop")
	assert.Contains(t, get("badge.svg"), "open regressions: none")
	assert.Contains(t, get("run?run=r5"), "it checks more")
	assert.Contains(t, get("series?name="+url.QueryEscape(scriptName)), `class="boundary"`)
	past := get("overview?as_of=" + before)
	assert.Regexp(t, `(?s)looking at the past.*Open regressions <span class="tag bad">1<`, past)
	assert.NotContains(t, past, "data-events")
	assert.Contains(t, get("overview?as_of=0"), "Nothing had been recorded by then")
	_, unused := newWorkspace(t).serve()
	_, _, empty := fetchPage(t, "GET", unused+"/", "")
	assert.Contains(t, empty, "benchledger record bench.txt")
	assert.Regexp(t, `(?s)id="results".*&lt;script&gt;alert.*success`, get("run?run=r5"))
	s.ask("retract", "r2", "--reason", "a busy runner", "--project", "shop")
	assert.Contains(t, get("series?name=%3D1%2B1"), "mark hollow")

	for link, want := range map[string]int{
		"nothing": 404, "standings?point=N7": 404, "run?run=zz": 404, "runs.svg": 404, "overview?project=other": 404, "series?name=1": 404, "compare?run=r5&page=2": 404,
		"overview?as_of=soon": 400, "runs?before=-1": 400, "series": 400,
	} {
		status, header, _ := fetchPage(t, "GET", base+"/"+link, "")
		assert.Equal(t, want, status, link)
		assert.Contains(t, header.Get("Content-Type"), "text/html", link)
	}
	status, _, _ := fetchPage(t, "GET", base+"/", "", "Origin", "https://example.org")
	assert.Equal(t, http.StatusForbidden, status)
}

func TestComparisonPagesShowWhatWasNotJudged(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.ask("retract", "r4", "--reason", "a busy runner", "--project", "shop")
	s.sh("git commit -q --allow-empty -m change")
	s.ask("record", s.write("bench.csv", "name,value,unit\n=1+1,10,ms\n"), "--project", "shop", "--suite", "shop", "--machine", "m1", "--run", "few")
	s.sh("benchledger ab --project shop --run sides --rounds 3 true 'true && true' || test $? -ne 2")
	_, base := s.serve()
	_, _, few := fetchPage(t, "GET", base+"/compare?run=few", "")
	assert.Regexp(t, `(?s)undecided.*4 missing.*Left out of the evidence: 1 result \(retracted\).*1 open`, few)
	s.sh("benchledger ab --project shop --run broken --rounds 3 true false || test $? -eq 3")
	_, _, broken := fetchPage(t, "GET", base+"/run?run=broken", "")
	assert.Regexp(t, `(?s)id="results".*>error<.*>success<`, broken)
	assert.Regexp(t, `(?s)Fault:</strong> side B failed: exit-status-1.*Decision.*>undecided<.*check.on.incomparable`, broken)
	_, _, overview := fetchPage(t, "GET", base+"/", "")
	assert.Regexp(t, `(?s)broken.*(not judged|failed invariant)`, overview)
	_, _, sides := fetchPage(t, "GET", base+"/compare?run=sides", "")
	assert.Contains(t, sides, "Baseline → contender")
	_, _, document := fetchPage(t, "GET", base+"/compare.json?run=sides", "")
	assert.NoError(t, validateLines(document))
	assert.Contains(t, document, `"mode":"run"`)
}

func TestAnotherBranchMovesNothingOnTheOverview(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	s.sh("git checkout -qb faster-sums")
	s.record(20, 50)
	_, base := s.serve()
	_, _, overview := fetchPage(t, "GET", base+"/", "")
	movers, runs, _ := strings.Cut(overview, `id="runs"`)
	assert.Contains(t, movers, "compare?project=shop&amp;run=r5")
	assert.NotContains(t, movers, "run=r6")
	assert.Contains(t, runs, ">faster-sums</a>")
}

func TestACookieOnlyReadsTheAPI(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	for _, project := range []string{"ours", "theirs"} {
		w.ask("record", w.write("a.csv", "name,value,unit\n"+project+",1,s\n"), "--project", project, "--run", "r1")
	}
	made := w.ask("token", "create", "reader", "--role", "admin", "--project", "ours")
	secret := regexp.MustCompile(`blt_\w+`).FindString(made.text)
	_, base := w.serve("--require-tokens")

	status, _, text := fetchPage(t, "GET", base+"/search?project=ours", "")
	assert.Equal(t, http.StatusUnauthorized, status)
	assert.Contains(t, text, `name="next" value="search?project=ours"`)
	status, _, text = fetchPage(t, "POST", base+"/sign-in", "token=wrong")
	assert.Equal(t, http.StatusUnauthorized, status)
	assert.Contains(t, text, "unknown or revoked")
	status, _, _ = fetchPage(t, "POST", base+"/sign-in", "token="+secret, "Origin", "https://example.org")
	assert.Equal(t, http.StatusForbidden, status)
	_, header, _ := fetchPage(t, "POST", base+"/sign-in", "next=//example.org&token="+secret)
	assert.Equal(t, "./", header.Get("Location"))
	assert.Contains(t, header.Get("Set-Cookie"), "HttpOnly; SameSite=Lax")
	cookie, _, _ := strings.Cut(header.Get("Set-Cookie"), ";")

	for line, want := range map[string]int{
		"GET /": 200, "GET /search.csv": 200, "GET /api/v1/projects/ours/runs": 200, "GET /runs?project=theirs": 403, "GET /api/v1/projects/theirs/runs": 403,
		"GET /api/v1/tokens": 401, "POST /api/v1/projects/ours/runs/r1/retract": 401, "POST /api/v1/projects/ours/check": 401,
	} {
		method, path, _ := strings.Cut(line, " ")
		status, _, text := fetchPage(t, method, base+path, "", "Cookie", cookie)
		assert.Equal(t, want, status, line)
		if want == http.StatusOK {
			assert.NotContains(t, text, "theirs", line)
		}
	}
	w.ask("token", "revoke", made.at("id"))
	status, _, _ = fetchPage(t, "GET", base+"/", "", "Cookie", cookie)
	assert.Equal(t, http.StatusUnauthorized, status)
}

func TestSite(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	early := s.ask("record", s.write("a.csv", "name,value,unit\nother,1,s\n"), "--project", "private").at("position")
	s.judge()
	dir := filepath.Join(s.dir, "public")
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		return string(text)
	}
	files := s.ask("site", dir, "--project", "shop").at("files")
	local := crawl(t, "index.html", read)
	assert.Equal(t, files, fmt.Sprint(len(local)), "every file is linked to")
	assert.NotContains(t, fmt.Sprint(local), "private")

	_, base := s.serve()
	s.write("public/CNAME", "bench.example.org")
	s.ask("site", dir, "--project", "shop", "--server", base)
	assert.Equal(t, local, crawl(t, "index.html", read), "a server gives the same site")

	fewer := s.ask("site", dir, "--project", "shop", "--runs", "1", "--as-of", early)
	assert.NotEqual(t, "0", fewer.at("removed"))
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, len(crawl(t, "index.html", read))+2, "besides the list and CNAME, nothing is left over")
	assert.Contains(t, read("index.html"), "looking at the past")
	assert.Equal(t, "bench.example.org", read("CNAME"))

	dir = t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "index.html"), []byte("mine"), 0o600))
	refused := s.command("site", dir, "--project", "shop")
	require.Error(t, refused.Run())
	assert.Contains(t, fmt.Sprint(refused.Stderr), "index.html was not written by")
	assert.Equal(t, "mine", read("index.html"))
}
