package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// browser is a tab of a headless Chromium.
type browser struct {
	t       *testing.T
	ctx     context.Context
	mu      sync.Mutex
	console []string
}

func newBrowser(t *testing.T) *browser {
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("there is no chromium on the PATH; on Debian: apt-get install chromium")
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute) // so that a page which never comes fails the test
	t.Cleanup(cancel)
	// Its sandbox does not start for root, which CI's containers are.
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.NoSandbox, chromedp.IgnoreCertErrors, chromedp.WSURLReadTimeout(time.Minute))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b, messages := &browser{t: t, ctx: ctx}, chromedp.Console(ctx)
	go func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			if m.Type != "debug" && m.Type != "info" {
				b.mu.Lock()
				b.console = append(b.console, m.Text)
				b.mu.Unlock()
			}
		}
	}()
	return b
}

// complaints returns the console's warnings and errors since it was last called.
func (b *browser) complaints() (all []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	all, b.console = b.console, nil
	return all
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

// follow does what leads to another page, and waits for that.
func (b *browser) follow(step chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.ctx, step)
	require.NoError(b.t, err)
}

func (b *browser) click(selector string) {
	b.t.Helper()
	b.follow(chromedp.Click(chromedp.CSS(selector)))
}

func (b *browser) holds(condition string) {
	b.t.Helper()
	_, err := chromedp.Run(b.ctx, chromedp.Poll[bool](condition, chromedp.WithPollingInterval(20*time.Millisecond)))
	require.NoError(b.t, err, condition)
}

// eventually is [browser.holds] for a page that loads itself again meanwhile.
func (b *browser) eventually(condition string) {
	b.t.Helper()
	require.Eventually(b.t, func() bool {
		held, err := chromedp.Run(b.ctx, chromedp.Evaluate[bool](condition))
		return err == nil && held
	}, time.Minute, 50*time.Millisecond, condition)
}

func (b *browser) shows(selector, text string) {
	b.t.Helper()
	b.holds(fmt.Sprintf("Boolean(document.querySelector(%q)?.innerText.includes(%q))", selector, text))
}

func TestDashboardInABrowser(t *testing.T) {
	t.Parallel()
	b, s := newBrowser(t), newShop(t)
	secret := regexp.MustCompile(`blt_\w+`).FindString(s.ask("token", "create", "reader", "--role", "read").text)
	_, base := s.serve("--require-tokens")

	b.do(chromedp.EmulateViewport(1200, 900), chromedp.Navigate(base), chromedp.SendKeys(chromedp.CSS("#token"), secret))
	b.click("button.primary")
	for _, complaint := range b.complaints() {
		assert.Contains(t, complaint, "401")
	}
	b.holds(`document.cookie === ""`)
	b.shows("#open .name", scriptName)
	b.click("#open .by a")
	b.shows("#units tbody tr", "regressed")
	b.click("#units .name a")
	b.shows("h1", scriptName)
	b.do(chromedp.Focus(chromedp.CSS("#plot")), chromedp.KeyEvent(kb.ArrowLeft))
	b.shows(".tip", "regressed: +100")
	b.follow(chromedp.KeyEvent(kb.Enter))
	b.shows("h1", "Run r5")

	b.click(".project a")
	b.shows("#live", "Live")
	b.holds("window.samePage = true")
	s.record(20, 30)
	b.shows("#open", "=1+1")
	b.holds("window.samePage === true")

	b.do(chromedp.Click(chromedp.CSS("#theme")), chromedp.EmulateViewport(360, 700))
	for _, page := range []string{"overview", "search", "runs", "run?run=r6", "compare?run=r6", "series?name=" + longName} {
		b.do(chromedp.Navigate(base + "/" + page))
		b.holds(`document.documentElement.scrollWidth <= 360 && getComputedStyle(document.documentElement).colorScheme === "dark"`)
	}
	b.holds(`getComputedStyle(document.querySelector(".plot .spread")).display !== "none"`) // which its legend names
	b.do(chromedp.Navigate(base + "/series.svg?name=%3D1%2B1"))
	b.holds(`getComputedStyle(document.querySelector(".line")).fill === "none"`)

	for i := range 2 { // runs so large that the band comes after the page
		var text strings.Builder
		for n := range 1400 {
			fmt.Fprintf(&text, "b%d,%d,ms\n", n/2, 100+n%2)
		}
		s.ask("record", s.write("large.csv", "name,value,unit\n"+text.String()), "--project", "large", "--run", fmt.Sprint("l", i))
	}
	b.do(chromedp.Navigate(base + "/series?project=large&name=b7"))
	b.shows(".legend", "noise band: the thresholds of the latest 1 point")

	b.do(chromedp.Navigate(base + "/search?project=shop&q=+%3D1%2B1+&as_of=+2199-01-01++10:00:00+UTC+"))
	b.holds(`document.querySelectorAll("#found tbody tr").length === 1 && document.querySelector(".brand").search.includes("as_of=2199")`)
	b.do(chromedp.Navigate(base + "/run?project=shop&run=absent&as_of=9"))
	b.holds(`[...document.querySelectorAll("header .place a, header nav a, main a")].every((a) => a.search.includes("as_of=9"))`)
	assert.Len(t, b.complaints(), 1)
	b.do(chromedp.Navigate(base + "/series?project=shop&name=" + url.QueryEscape("../a%2F?#/n=1") + "&last=3&overlay=parameters"))
	b.holds(`/last=3.*overlay=parameters/.test(document.querySelector('[aria-label="Quantity"] a').search)`)
	b.holds(`[...document.querySelectorAll(".data a")].map((a) => a.download).join() === ["json", "csv", "svg"].map((e) => "shop-a-2f-n-1-wall-time." + e).join()`)
	s.ask("token", "revoke", "reader")
	b.eventually(`document.querySelector("h1")?.innerText === "Sign in"`)
	b.complaints()

	dir := t.TempDir()
	s.ask("site", dir, "--project", "shop")
	pages := httptest.NewServer(http.StripPrefix("/owner/shop", http.FileServer(http.Dir(dir))))
	defer pages.Close()
	b.do(chromedp.Navigate(pages.URL + "/owner/shop/"))
	b.click(`header nav a[href^="search"]`)
	b.do(chromedp.SendKeys(chromedp.CSS("#search"), "../*N=2 "))
	b.click("#found tbody tr:not([hidden]) a")
	b.holds("(history.back(), true)")
	b.eventually(`document.querySelectorAll("#found tbody tr:not([hidden])").length === 1`)
	b.do(chromedp.Reload(), chromedp.SendKeys(chromedp.CSS("#search"), "x"))
	b.shows("#unmatched:not([hidden])", "No series matches")
	b.do(chromedp.SendKeys(chromedp.CSS("#search"), kb.Backspace))
	b.click("#found tbody tr:not([hidden]) a")
	b.shows("h1", "../a%2F?#/n=2")
	b.click(`[aria-label="Overlay"] a:last-child`)
	b.shows(".legend", "../a%2F?#/n=1")
	assert.Empty(t, b.complaints())
}
