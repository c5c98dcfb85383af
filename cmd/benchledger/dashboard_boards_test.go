package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// boards is a ledger of judged runs on one machine.
type boards struct {
	workspace
	runs int
}

// add appends a run at the points N8 and N64, with three cases at each. more has further fields of its start.
func (l *boards) add(implementation, more, verdict string, seconds float64) {
	l.runs++
	var text strings.Builder
	fmt.Fprintf(&text, `{"type":"spec.declared","spec":"sum@1.0.0","signature":"kernel sum<N: u32>(%%a: tensor<N x i64>) -> %%c: i64"}
{"type":"implementation.declared","spec":"sum@1.0.0","implementation":%q}
{"type":"run.started","run":"r%d","spec":"sum@1.0.0","implementation":%[1]q,"submission":"s","machine":"m1","started_at":"2026-01-05T10:%02[2]d:00Z",`+
		`"bundle":{"id":"b"},"plan":[{"point":{"N":8},"seeds":[1,2,3]},{"point":{"N":64},"seeds":[1,2,3]}]%s}`+"\n", implementation, l.runs, more)
	for i := range 6 {
		fmt.Fprintf(&text, `{"type":"case.finished","run":"r%d","point":{"N":%d},"seed":%d,"verdict":%q,"seconds":%g}`+"\n", l.runs, 8+56*(i/3), 1+i%3, verdict, seconds*float64(10+i))
	}
	l.ask("append", l.write("run.jsonl", text.String()+fmt.Sprintf(`{"type":"run.finished","run":"r%d","finished_at":"2026-01-05T11:00:00Z"}`, l.runs)))
}

const inLatency = `,"category":"latency"`

func TestEachBoardOfAMachineCanBeOpened(t *testing.T) {
	t.Parallel()
	b, l := newBrowser(t), &boards{workspace: newWorkspace(t)}
	l.add("solo", "", "passed", 1)
	l.add(longName, inLatency, "passed", 2)
	l.add("timed", inLatency, "passed", 3)
	l.add("batch", `,"category":"offline"`, "passed", 0.001)
	_, base := l.serve()
	machine := func(text string) {
		b.holds(fmt.Sprintf(`Boolean([...document.querySelectorAll('[aria-label="Machine"] a')].find((a) => a.textContent === %q).id = "next")`, text))
		b.click("#next")
	}

	b.do(chromedp.EmulateViewport(360, 700), chromedp.Navigate(base+"/standings?spec=sum&point=N8"))
	b.shows("#board", "timed")
	b.holds(`document.documentElement.scrollWidth <= 360 && document.querySelector("#grid td").getBoundingClientRect().right <= 360`)
	machine("m1 (offline)")
	b.holds(`!/\d [mµn]?s\b/.test(document.querySelector("#board tbody").innerText) && document.querySelector("#board tbody").innerText.includes("/s to")`)
	machine("m1")
	b.shows("#board h2", "N8")
	b.shows("#board", "solo")
	_, _, badge := fetchPage(t, "GET", base+"/badge.svg?spec=sum@1.0.0&machine=m1&point=N8&implementation=solo", "")
	assert.Contains(t, badge, "#1 of 1")

	// A page that named no board stays on the one that it showed, where the reader had scrolled to and pointed.
	b.do(chromedp.EmulateViewport(280, 700), chromedp.Navigate(base+"/standings"), chromedp.Focus(chromedp.CSS("#plot")), chromedp.KeyEvent(kb.ArrowLeft))
	b.holds(`(document.querySelector("#grid .scroll").scrollLeft = 9) === document.querySelector("#grid .scroll").scrollLeft && Boolean(window.was = [document.querySelector(".tip").innerText, scrollY, 9].join())`)
	for _, name := range []string{"second", "third"} {
		l.add(name, "", "passed", 1)
	}
	b.shows("footer", "Position "+l.ask("verify").at("events"))
	b.shows("#board", "timed")
	b.holds(`was === [document.querySelector(".tip").innerText, scrollY, document.querySelector("#grid .scroll").scrollLeft].join()`)

	l.add("timed", inLatency, "failed", 3)
	b.click("#unranked a")
	b.shows("#cases-0", "benchledger run BUNDLE SOLUTION --point N8 --seeds 1 --category latency")
	l.ask("append", l.write("run.jsonl", `{"type":"run.started","run":"broken","spec":"sum@1.0.0","implementation":"new","submission":"s","machine":"m1","unbuilt":true,`+
		`"started_at":"2026-01-05T10:00:00Z","bundle":{"id":"b"}}`+"\n"+`{"type":"run.finished","run":"broken","finished_at":"2026-01-05T10:00:01Z","note":"main.c:3: error"}`))
	b.do(chromedp.Navigate(base + "/run?run=broken"))
	b.shows("main .card", "main.c:3: error")
	assert.Empty(t, b.complaints())
}

func TestASiteKeepsTheBadgeOfAnEntryThatFails(t *testing.T) {
	t.Parallel()
	l := &boards{workspace: newWorkspace(t)}
	l.add("solo", "", "passed", 1)
	l.add("one", inLatency, "passed", 2)
	l.add("two", inLatency, "passed", 3)
	dir := filepath.Join(l.dir, "public")
	badges := func() map[string]string {
		l.ask("site", dir)
		found := map[string]string{}
		files, _ := filepath.Glob(filepath.Join(dir, "badge-sum*"))
		for _, file := range files {
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			if title := regexp.MustCompile(`<title>(sum@1.0.0 N.*)</title>`).FindStringSubmatch(string(text)); title != nil { // the others are of series
				found[filepath.Base(file)] = title[1]
			}
		}
		return found
	}
	before := badges()
	require.Len(t, before, 12, "each of three entries, at two points, in both categories")
	l.add("solo", "", "failed", 1)
	after := badges()
	var changed []string
	for file, was := range before {
		if after[file] != was {
			changed = append(changed, strings.TrimPrefix(was+" → "+after[file], "sum@1.0.0 "))
		}
	}
	assert.ElementsMatch(t, []string{"N8: #1 of 1, 11.00 s → sum@1.0.0 N8: failed", "N64: #1 of 1, 14.00 s → sum@1.0.0 N64: failed"}, changed)

	b, pages := newBrowser(t), httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer pages.Close()
	b.do(chromedp.Navigate(pages.URL))
	b.click(`header nav a[href^="standings"]`)
	b.holds(`[...document.querySelectorAll("#badges code")].filter((c) => /^\[!\[Rank\]\(http.*badge-.*svg\)\]\(http.*standings-.*html\)$/.test(c.textContent)).length === 3`)
}

func TestAContestFitsAPhone(t *testing.T) {
	t.Parallel()
	b, a := newBrowser(t), newArena(t, "{ N = 1 }, { N = 2 }")
	a.by("operator", 0, "contest", "open", "spring", "bundle", "--machine", "m")
	a.submit("<cy>", a.solution("waiting", 0.01, "$value", ""))
	b.signIn(a.url, a.tokens["ann"])
	const fits = `document.documentElement.scrollWidth <= 360`
	b.do(chromedp.EmulateViewport(360, 700), chromedp.Navigate(a.url+"/contest"))
	b.shows("#overall h2", "not judged yet")
	b.holds(fits)
	b.click("#queue a")
	b.shows("h1", "<cy>")
	b.holds(fits)
}
