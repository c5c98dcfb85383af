package main

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// importedHistory is another tracker's, with only a summary of each benchmark. In its 60 commits "parse" becomes
// 1,000 times slower at the 20th, and "quiet" stays as it is but for a spike in the 57th.
func importedHistory() string {
	var entries []string
	for i := range 60 {
		parse, quiet := 100+i%3, 500+i%4
		if i >= 20 {
			parse *= 1000
		}
		if i == 57 {
			quiet *= 3
		}
		entries = append(entries, fmt.Sprintf(`{"commit":{"id":"%040x","message":"Change <%d>\n\nA body.","timestamp":"2026-01-05T10:%02[2]d:00Z"},"date":%d,"tool":"cargo",`+
			`"benches":[{"name":"parse","value":%d,"range":"± 1","unit":"ns/iter"},{"name":"quiet","value":%d,"range":"± 1","unit":"ns/iter"}]}`,
			uint64(i+1)*0x9e3779b97f4a7c15, i, 1767607200000+60000*i, parse, quiet))
	}
	return `window.BENCHMARK_DATA = {"repoUrl":"https://example.org/codec","entries":{"codec":[` + strings.Join(entries, ",") + `]}}`
}

func TestPagesLeadWithStepsAndNotWithSpikes(t *testing.T) {
	t.Parallel()
	b, w := newBrowser(t), newWorkspace(t)
	w.ask("record", w.write("data.js", importedHistory()))
	_, base := w.serve()
	b.do(chromedp.Navigate(base))
	for _, page := range []string{"#steps .aside", "#steps .name a"} {
		b.holds(`document.querySelector("main .card").id === "steps" && document.querySelectorAll("#steps tbody tr").length === 1 && !document.querySelector("#movers, #open")`)
		b.shows("#steps tbody", "1,000×")
		b.shows("#steps .commit", "Change <20>")
		b.holds(`document.querySelector("#steps .commit a").href.startsWith("https://example.org/codec/commit/")`)
		b.click(page)
	}
	b.holds(`document.querySelector("text.step.bad").textContent === "1,000×"`)

	b.click("#points .name a")
	b.shows("#results tbody tr", "102.0 µs")
	b.shows("#results tbody tr", "the harness's summary")
	b.click("#results .name a")
	b.shows("h1", "parse")
	assert.Empty(t, b.complaints())

	for link, want := range map[string][2]string{"runs.csv": {"61", "default-runs.csv"}, "series.csv?name=parse": {"61", "default-parse-wall-time.csv"}} {
		_, header, text := fetchPage(t, http.MethodGet, base+"/"+link, "")
		assert.Equal(t, want, [2]string{fmt.Sprint(strings.Count(text, "\n")), strings.TrimPrefix(header.Get("Content-Disposition"), "inline; filename=")})
	}
}

// showsItsCause holds the page of a rejected request, whose base is on the branch "base", to all that the terminal said.
func showsItsCause(t *testing.T, w workspace, run string) {
	b := newBrowser(t)
	_, base := w.serve()
	b.do(chromedp.Navigate(base + "/compare?run=" + url.QueryEscape(run)))
	b.shows("#summary h2", "rejected")
	b.shows("#against", "Base")
	b.shows("#findings", "as confirmed beside the base")
	b.shows("#next", "benchledger bisect")
	b.shows("#next", "accept")
	b.shows("#beside", "1 confirmed")
	b.shows("#beside", "example.org/codec.planted")
	b.holds(`[...document.querySelectorAll(".flame .grew text")].some((label) => label.textContent.startsWith("codec.planted"))`)
	b.holds(`document.querySelectorAll("#rounds tbody tr").length > 2`)
	b.click("#beside .aside")
	b.shows(".lead .mono", "and another")
	b.do(chromedp.EmulateViewport(1000, 700), chromedp.Navigate(base))
	b.holds(`[...document.querySelectorAll("#runs .short .mono")].every((e) => e.getClientRects().length <= e.innerText.split(" ").length)`)
	assert.Empty(t, b.complaints())
}

func TestALargeComparisonFillsItselfIn(t *testing.T) {
	t.Parallel()
	b, s := newBrowser(t), &shop{workspace: newWorkspace(t)}
	s.write(".gitignore", "*\n")
	s.sh("git init -qb main")
	record := func(run string, slow int) {
		text := fmt.Appendf(nil, "name,value,unit\nslow,%d,ms\n", slow)
		for n := range 300 {
			text = fmt.Appendf(text, "b%d,100,ms\n", n)
		}
		s.sh("git commit -q --allow-empty -m change")
		s.ask("record", s.write("large.csv", string(text)), "--run", run)
	}
	for i, slow := range []int{100, 101, 100, 101, 100, 9000} {
		record(fmt.Sprint("r", i+1), slow)
	}
	_, base := s.serve()

	var steps []string
	for link := "compare?run=r6"; link != "" && len(steps) < 4; {
		_, _, text := fetchPage(t, http.MethodGet, base+"/"+link, "")
		steps = append(steps, strings.Join(regexp.MustCompile(`id="(findings|units|why)"`).FindAllString(text, -1), " "))
		_, link, _ = strings.Cut(regexp.MustCompile(`data-fuller="[^"]*`).FindString(text), `"`)
		link = html.UnescapeString(link)
	}
	assert.Equal(t, []string{`id="units"`, `id="findings" id="units"`, `id="findings" id="units" id="why"`}, steps)

	b.do(chromedp.Navigate(base + "/compare?run=r6"))
	b.shows("#why h3", "slow")
	b.shows("#summary h2", "rejected")
	b.shows("#against", "r5")
	record("r7", 9000)
	b.holds(`document.querySelector("main").dataset.position === "` + s.ask("verify").at("events") + `"`)
	b.shows("#why h3", "slow") // a live update takes nothing back
	b.click(`[aria-label="Pages"] a:last-child`)
	b.shows("#why h3", "slow")

	b.click(`header nav a[href^="changes"]`)
	b.shows("#steps", "too recent to tell from a spike")

	b.do(chromedp.EmulateViewport(390, 700), chromedp.Navigate(base+"/series?name=slow&as_of="+s.ask("show", "r6").at("last_position")))
	b.holds(`[...document.querySelectorAll(".plot text")].find((e) => e.textContent === "log scale").getBoundingClientRect().right <=
		document.querySelector(".plot .major text:last-child").getBoundingClientRect().left`)
	assert.Empty(t, b.complaints())
}

const limitAndMute = `[[check.rule]]
pattern = "<script>*"
max = "25 ms"
[[check.rule]]
pattern = "=1+1"
mute = true
reason = "noisy"
`

func TestARequestIsSetApartAndExplained(t *testing.T) {
	t.Parallel()
	b, s := newBrowser(t), newShop(t)
	s.sh("git checkout -qb faster-sums")
	s.record(40, 50)
	s.write("benchledger.toml", limitAndMute) // which only the check logs
	s.sh("benchledger check r6 --record --project shop >/dev/null 2>&1; test $? -eq 1")
	_, base := s.serve()

	b.do(chromedp.Navigate(base + "/runs"))
	b.shows("#runs .decision", "rejected")
	for _, filter := range []string{`[aria-label="Decision"] a[href*="reject"]`, `[aria-label="Branch"] a[href*="faster-sums"]`} {
		b.click(filter)
		b.holds(`document.querySelectorAll("#runs tbody tr").length === 1`)
	}
	b.click(`[aria-label="Branch"] a[href*="main"]`)
	b.shows("#runs", "No runs")

	b.do(chromedp.Navigate(base + "/compare?run=r6"))
	b.shows("#against", s.ask("show", "r5").at("revision.key")[:7])
	b.shows("#against", "r5")
	b.shows("#findings", "is above the limit of 25.00 ms")
	b.shows("#units .waived", "muted by check.rule")
	b.shows("#next", "[[check.accept]]")
	b.click("#units .name a")
	b.holds(`document.querySelectorAll(".plot .dot").length === 6 && document.querySelectorAll(".plot .line.apart").length === 1`)
	b.click(`[aria-label="Branch"] a:first-child`)
	b.holds(`document.querySelectorAll(".plot .dot").length === 5 && !document.querySelector(".plot .apart")`)
	b.click("#points .name a")
	b.holds(`document.querySelectorAll("#results .distribution").length === 5`)
	assert.Empty(t, b.complaints())
}

func (b *browser) signIn(base, secret string) {
	b.do(chromedp.Navigate(base+"/sign-in"), chromedp.SendKeys(chromedp.CSS("#token"), secret))
	b.click("button.primary")
}

// correct fills in the first form with a button below a selector.
func (b *browser) correct(within, button, reason string) {
	b.t.Helper()
	b.holds(fmt.Sprintf(`(form => Boolean(form) && (form.parentNode.open = true) && Boolean(form.id = "chosen"))(
		[...document.querySelectorAll(%q + " form")].find((f) => f.querySelector("button").textContent === %q))`, within, button))
	b.do(chromedp.SendKeys(chromedp.CSS("#chosen [name=reason]"), reason))
	b.click("#chosen button")
}

func TestCorrectingFromAPageOverTLS(t *testing.T) {
	t.Parallel()
	b, s := newBrowser(t), newShop(t)
	s.ask("record", s.write("a.csv", "name,value,unit\nother,1,s\n"), "--project", "other")
	s.writeCertificate()
	lead, reader := s.ask("token", "create", "tester", "--accept", "--project", "shop"), s.ask("token", "create", "reader", "--role", "read")
	_, base := s.serve("--public-read", "--tls-cert", "cert.pem", "--tls-key", "key.pem")
	require.True(t, strings.HasPrefix(base, "https://"))
	noForms := `Boolean(document.querySelector("#results")) && !document.querySelector('form[action="correct"]')`

	b.signIn(base, reader.at("token"))
	b.do(chromedp.Navigate(base + "/run?project=shop&run=r5"))
	b.holds(noForms)
	b.signIn(base, lead.at("token"))
	b.holds(`document.querySelectorAll(".projects a").length === 2`) // as for anyone
	b.do(chromedp.Navigate(base + "/run?project=other&run=last"))
	b.holds(noForms)

	b.do(chromedp.Navigate(base + "/overview?project=shop"))
	b.shows("#open .name", scriptName)
	b.correct("#open", "Accept", "it checks <more>")
	b.shows("#open", "None is open")
	b.do(chromedp.Navigate(base + "/run?project=shop&run=r5"))
	b.shows("#corrections", "it checks <more>")
	b.correct("#corrections", "Revoke", "it does not")
	b.shows("#corrections", "by tester: it does not")
	b.correct(".forms", "Retract", "a busy runner")
	b.shows(".notice", "Retracted by tester")

	b.do(chromedp.EmulateViewport(340, 700))
	b.shows("#live", "Live")
	b.holds(`(([name, live]) => name.width > 25 && (name.right <= live.left || name.bottom <= live.top))([".project", "#live"].map((s) => document.querySelector(s).getBoundingClientRect()))`)
	s.ask("token", "revoke", lead.at("id"))
	b.eventually(`document.querySelector(".tools").innerText.includes("Sign in") && !document.querySelector('form[action="correct"]')`)
}

func TestAFormNeedsOurPageTheRightAndAReason(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.ask("record", w.write("a.csv", "name,value,unit\na,1,s\n"), "--project", "ours", "--run", "r1")
	w.ask("token", "create", "first")
	_, base := w.serve("--public-read")
	cookie := func(args ...string) string {
		_, header, _ := fetchPage(t, "POST", base+"/sign-in", "token="+w.ask(append([]string{"token", "create"}, args...)...).at("token"))
		return regexp.MustCompile(`^[^;]*`).FindString(header.Get("Set-Cookie"))
	}
	admin := cookie("operator", "--role", "admin")
	const form = "action=retract&project=ours&run=r1&next=runs&reason="
	for _, try := range []struct {
		cookie, origin, site, body string
		status                     int
	}{
		{admin, "https://example.org", "cross-site", form + "x", 403},
		{admin, "http://127.0.0.1:1", "same-site", form + "x", 403},
		{admin, "https://example.org", "", form + "x", 403},
		{admin, "", "", form + "x", 403},
		{"", base, "same-origin", form + "x", 401},
		{cookie("reader", "--role", "read"), base, "same-origin", form + "x", 403},
		{cookie("stranger"), base, "same-origin", form + "x", 403},
		{cookie("elsewhere", "--role", "admin", "--project", "theirs"), base, "same-origin", form + "x", 403},
		{admin, base, "same-origin", form + "+", 400},
		{admin, base, "same-origin", form + "x", 303},
	} {
		assert.Equal(t, "0", w.ask("corrections").at("corrections.length"))
		status, _, text := fetchPage(t, "POST", base+"/correct", try.body, "Cookie", try.cookie, "Origin", try.origin, "Sec-Fetch-Site", try.site)
		assert.Equal(t, try.status, status, "%+v: %s", try, text)
	}
	assert.Equal(t, "operator", w.ask("corrections").at("corrections.0.author"))
}
