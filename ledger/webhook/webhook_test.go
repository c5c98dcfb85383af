package webhook_test

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/webhook"
	"github.com/benchledger/benchledger/projections/feed"
)

const secret = "whsec_bm90IGEgcmVhbCBzZWNyZXQsIG9ubHkgYSB0ZXN0"

func finishRun(t *testing.T, l *ledger.Ledger, key string) {
	lines := strings.Join([]string{
		`{"type":"spec.declared","spec":"id@1.0.0","signature":"spec id 1.0.0 \"\" { kernel id<N: u32>(%a: tensor<N x i8>) -> %b: tensor<N x i8> }"}`,
		`{"type":"implementation.declared","spec":"id@1.0.0","implementation":"copy"}`,
		`{"type":"run.started","run":"KEY","spec":"id@1.0.0","implementation":"copy","submission":"s","machine":"m",` +
			`"started_at":"2026-01-05T10:00:00Z","bundle":{"id":"b"},"plan":[]}`,
		`{"type":"run.finished","run":"KEY","finished_at":"2026-01-05T10:00:01Z"}`,
	}, "\n")
	batches, err := events.ReadJSON(strings.NewReader(strings.ReplaceAll(lines, "KEY", key)), "events", "demo")
	require.NoError(t, err)
	_, err = l.Append(t.Context(), batches...)
	require.NoError(t, err)
}

func TestEachEventArrivesSignedAndInOrderThroughFailuresAndRestarts(t *testing.T) {
	l, err := ledger.Open(t.Context(), t.TempDir(), ledger.Options{Create: true, Author: "tester"})
	require.NoError(t, err)
	defer func() { require.NoError(t, l.Close()) }()
	verifier, err := standardwebhooks.NewWebhook(secret)
	require.NoError(t, err)
	var status atomic.Int64
	attempts := make(chan string)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var e feed.Event
		assert.NoError(t, verifier.Verify(body, r.Header))
		assert.NoError(t, json.Unmarshal(body, &e))
		assert.Equal(t, e.ID, r.Header.Get("Webhook-Id"))
		assert.Equal(t, "/hook", r.URL.Path, "no redirection is followed")
		answer := status.Swap(http.StatusOK)
		attempts <- fmt.Sprint(e.Run, " ", answer)
		if answer == 0 { // the sender is stopped before it hears
			<-r.Context().Done()
			return
		}
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(int(answer))
	}))
	defer receiver.Close()
	dir := t.TempDir()
	start := func() (stop func()) {
		sender, err := webhook.New(webhook.Endpoint{Name: "ci", URL: receiver.URL + "/hook", Secret: secret}, dir)
		require.NoError(t, err)
		require.NoError(t, sender.Begin(t.Context(), l))
		ctx, cancel := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() { sender.Run(ctx, l, slog.New(slog.DiscardHandler)) })
		return func() {
			cancel()
			running.Wait()
		}
	}

	finishRun(t, l, "before")
	stop := start()
	status.Store(http.StatusTemporaryRedirect)
	finishRun(t, l, "a")
	assert.Equal(t, "a 307", <-attempts)
	assert.Equal(t, "a 200", <-attempts)
	status.Store(0)
	finishRun(t, l, "b")
	assert.Equal(t, "b 0", <-attempts)
	stop()
	finishRun(t, l, "c")
	_, err = l.Rebuild(t.Context())
	require.NoError(t, err)
	defer start()()
	assert.Equal(t, "b 200", <-attempts)
	assert.Equal(t, "c 200", <-attempts)
}

func TestEndpointsAreChecked(t *testing.T) {
	for want, e := range map[string]webhook.Endpoint{
		"the name":      {Name: "../x", URL: "http://127.0.0.1", Secret: secret},
		"the url":       {Name: "x", URL: "127.0.0.1/hook", Secret: secret},
		"the secret":    {Name: "x", URL: "http://127.0.0.1", Secret: "plain words"},
		"is not a type": {Name: "x", URL: "http://127.0.0.1", Secret: secret, Filter: feed.Filter{Types: []feed.Type{"all"}}},
	} {
		_, err := webhook.New(e, t.TempDir())
		assert.ErrorContains(t, err, want)
	}
}
