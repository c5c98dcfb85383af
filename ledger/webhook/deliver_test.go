package webhook_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/benchledger/benchledger/ledger/webhook"
	"github.com/benchledger/benchledger/projections/feed"
	. "github.com/benchledger/benchledger/testdata/ledgertest"
)

func TestMain(m *testing.M) { Main(m) }

const secretPath = "/hooks/T0P5ECRET"

// line is a ledger, a sender and its endpoint, which knows a request by its run or else by its text.
type line struct {
	*Store
	t      *testing.T
	sender *webhook.Sender
	dir    string

	mu       sync.Mutex
	attempts int
	taken    []string
	log      strings.Builder
}

func newLine(t *testing.T) *line {
	t.Parallel()
	return &line{Store: NewStore(t), t: t, dir: t.TempDir()}
}

func (l *line) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.log.Write(p)
}

func (l *line) listen(answer func(name string, h http.Header) int) string {
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var sent struct {
			Run  string `json:"run"`
			Text string `json:"text"`
		}
		assert.NoError(l.t, json.Unmarshal(body, &sent))
		l.mu.Lock()
		defer l.mu.Unlock()
		status := answer(sent.Run+sent.Text, w.Header())
		l.attempts++
		if status == http.StatusOK {
			l.taken = append(l.taken, sent.Run+sent.Text)
		}
		w.WriteHeader(status)
		fmt.Fprint(w, r.URL.Path)
	}))
	l.t.Cleanup(receiver.Close)
	return receiver.URL + secretPath
}

func (l *line) start(url string, slack *webhook.Slack) (stop func()) {
	e := webhook.Endpoint{Name: "hook", URL: url, Slack: slack, From: &feed.Cursor{}}
	if slack == nil {
		e.Secret = secret
	}
	var err error
	l.sender, err = webhook.New(e, l.dir)
	require.NoError(l.t, err)
	ctx, cancel := context.WithCancel(Background)
	var running sync.WaitGroup
	running.Go(func() { l.sender.Run(ctx, l.Ledger, slog.New(slog.NewTextHandler(l, nil))) })
	stop = func() {
		cancel()
		running.Wait()
	}
	l.t.Cleanup(stop)
	return stop
}

func (l *line) until(what string, holds func() bool) {
	l.t.Helper()
	require.Eventually(l.t, func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		return holds()
	}, time.Minute, 5*time.Millisecond, what)
}

func (l *line) finish(keys ...string) {
	for _, key := range keys {
		finishRun(l.t, l.Ledger, key)
	}
}

func TestARefusedEventIsPassedOverOnceALaterOneIsTaken(t *testing.T) {
	l := newLine(t)
	url := l.listen(func(run string, _ http.Header) int {
		if strings.HasPrefix(run, "bad") {
			return http.StatusUnprocessableEntity
		}
		return http.StatusOK
	})
	l.finish("a", "bad")
	stop := l.start(url, nil)
	l.until("it is tried again", func() bool { return l.attempts >= 4 })
	assert.True(t, l.sender.Failing())
	assert.False(t, l.sender.HasRefused(), "nothing shows yet that the address is right")

	const more = 70 // than are read at once
	for i := range more {
		l.finish(fmt.Sprint("bad", i))
	}
	l.finish("b", "c")
	l.until("the rest arrive", func() bool { return len(l.taken) == 3 && !l.sender.Failing() })
	stop()
	assert.Equal(t, []string{"a", "b", "c"}, l.taken)
	assert.EqualValues(t, more+1, l.sender.PassedOver())
	assert.Contains(t, l.log.String(), "passed over")
	assert.NotContains(t, l.log.String(), secretPath)
	file := filepath.Join(l.dir, "hook.refused")
	kept, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, more+1, strings.Count(string(kept), `"run":"bad`))

	l.finish("d")
	l.start(url, nil)
	l.until("it resumes", func() bool { return slices.Contains(l.taken, "d") })
	assert.Equal(t, []string{"a", "b", "c", "d"}, l.taken)
	assert.True(t, l.sender.HasRefused(), "also after a restart")
	require.NoError(t, os.Remove(file))
	assert.False(t, l.sender.HasRefused())
}

func TestAnOutageOrAWrongAddressLosesNothing(t *testing.T) {
	t.Parallel()
	for _, status := range []int{400, 401, 403, 404, 410, 429, 500, 503} { // Mattermost says 400 to an unknown hook
		t.Run(fmt.Sprint(status), func(t *testing.T) {
			l := newLine(t)
			var mended atomic.Bool
			url := l.listen(func(string, http.Header) int {
				if mended.Load() {
					return http.StatusOK
				}
				return status
			})
			l.finish("a", "b", "c")
			l.start(url, nil)
			l.until("three rounds fail", func() bool { return strings.Count(l.log.String(), "delivery failed") >= 3 })
			mended.Store(true)
			l.until("all arrive", func() bool { return len(l.taken) == 3 })
			assert.Equal(t, []string{"a", "b", "c"}, l.taken)
			assert.False(t, l.sender.HasRefused())
		})
	}
}

func TestAnEventThatIsOvertakenIsTriedOnceMore(t *testing.T) {
	l := newLine(t)
	url := l.listen(func(string, http.Header) int {
		if l.attempts < 3 {
			return http.StatusBadRequest
		}
		return http.StatusOK
	})
	l.finish("a", "b", "c")
	l.start(url, nil)
	l.until("all arrive", func() bool { return len(l.taken) == 3 })
	assert.Equal(t, []string{"b", "a", "c"}, l.taken)
	assert.False(t, l.sender.HasRefused())
}

func TestNoFailureShowsTheAddress(t *testing.T) {
	t.Parallel()
	closed := httptest.NewServer(http.NotFoundHandler())
	closed.Close()
	untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
	untrusted.Config.ErrorLog = slog.NewLogLogger(slog.DiscardHandler, slog.LevelError)
	untrusted.StartTLS()
	redirecting := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", "%zz"+r.URL.Path)
		w.WriteHeader(http.StatusFound)
	}))
	t.Cleanup(untrusted.Close)
	t.Cleanup(redirecting.Close)
	for want, url := range map[string]string{"could not be reached": closed.URL, "certificate": untrusted.URL, "not understood": redirecting.URL} {
		t.Run(want, func(t *testing.T) {
			l := newLine(t)
			l.finish("a")
			stop := l.start(url+secretPath, nil)
			l.until(want, func() bool { return strings.Contains(l.log.String(), want) })
			stop()
			assert.NotContains(t, l.log.String(), secretPath)
			assert.NotContains(t, l.log.String(), "127.0.0.1")
		})
	}
}

func TestACommitIsOneMessageThoughItsRunsComeApart(t *testing.T) {
	l := newLine(t)
	record := func(order int, machine string, seconds float64) {
		l.Add(Measured{Key: fmt.Sprint(machine, "-", order), Order: order, Machine: machine}.With(Timed("a", seconds), Timed("b", seconds)))
	}
	for order := 1; order <= 12; order++ {
		record(order, "m1", 1+float64(order%3)/1000)
		record(order, "m2", 1+float64(order%3)/1000)
	}
	l.Clock.Store(time.Now().UnixNano())
	l.start(l.listen(func(_ string, h http.Header) int {
		if l.attempts == 0 {
			h.Set("Retry-After", "0.3")
			return http.StatusTooManyRequests
		}
		return http.StatusOK
	}), &webhook.Slack{Gather: 3 * time.Second, Compose: func(a *webhook.Alert) string {
		return fmt.Sprint(len(a.Events), " ", a.Events[0].Type, " ", a.Context.Revision.Key)
	}})
	record(13, "m1", 2)
	record(14, "m1", 1)
	record(13, "m2", 2)
	l.until("both arrive", func() bool { return len(l.taken) == 2 })
	assert.Equal(t, []string{"4 comparison.opened rev-13-0", "2 comparison.resolved rev-14-0"}, l.taken)
	l.until("the wait is the one asked for", func() bool { return strings.Contains(l.log.String(), "retry_in=300ms") })
}

func TestQuotedTextNeitherMentionsNorLinks(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"@channel", "@everyone", "<!here>", "<@U1>", "<#C1>", "&lt;", "`", "```", "\n", "\r", "\u2028", "\u202e", "\u200b", " ", "\xff", "@", ".", ":",
		"https://example.org", "example.org", "www.пример.рф", "[a](b)", "mailto:a", ":tada:", "\\", "a",
	})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.OneOf(pieces, rapid.String())).Draw(t, "pieces"), "")
		quoted := webhook.Quote(text, 50)
		require.Regexp(t, "^`[^`<>&\\n\\r\u2028\u202e]+`$", quoted)
		require.NotRegexp(t, "@[^\u200b]|[.:]\\pL|:/|` | `", quoted)
		require.LessOrEqual(t, len([]rune(strings.ReplaceAll(quoted, "\u200b", ""))), 52)
	})
	assert.Equal(t, "`Decode/size=1.5_k*`", webhook.Quote("Decode/size=1.5_k*", 50))
	assert.Equal(t, "<https://example.org/a/commit/0a|0a>", webhook.Link("0a", "https://example.org/a/commit/0a"))
	for _, address := range []string{"", "!channel", "https://example.org/a|b", "https://example.org/@here", "https://example.org/a)[x](y", "https://example.org/\n"} {
		assert.Equal(t, "`0a`", webhook.Link("0a", address))
	}
}
