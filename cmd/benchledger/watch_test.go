package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/feed"
)

// resume takes n more events, as JSON, after a cursor, and is then cut off.
type resume func(cursor string, n int) []string

func (w workspace) watching(args ...string) resume {
	return func(cursor string, n int) (lines []string) {
		cmd := w.command(append([]string{"watch", "--from", cursor}, args...)...)
		out, err := cmd.StdoutPipe()
		require.NoError(w.t, err)
		require.NoError(w.t, cmd.Start())
		defer kill(cmd)
		for in := bufio.NewScanner(out); len(lines) < n && in.Scan(); {
			lines = append(lines, in.Text())
		}
		return lines
	}
}

func serverSent(t *testing.T, url string) resume {
	return func(cursor string, n int) (lines []string) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url+"/api/v1/watch?from=start", nil)
		require.NoError(t, err)
		request.Header.Set("Last-Event-ID", cursor)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		defer func() { require.NoError(t, response.Body.Close()) }()
		require.Contains(t, response.Header.Get("Content-Type"), "text/event-stream")
		for in := bufio.NewScanner(response.Body); len(lines) < n && in.Scan(); {
			if data, ok := strings.CutPrefix(in.Text(), "data: "); ok {
				lines = append(lines, data)
			}
		}
		return lines
	}
}

// natsConsumer's cursor is the stream's sequence number.
func natsConsumer(t *testing.T, address string) resume {
	var last uint64
	return func(_ string, n int) (lines []string) {
		conn, err := nats.Connect(address)
		require.NoError(t, err)
		defer conn.Close()
		js, err := jetstream.New(conn)
		require.NoError(t, err)
		consumer, err := js.CreateConsumer(t.Context(), "BENCHLEDGER_VERDICTS",
			jetstream.ConsumerConfig{DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: last + 1})
		require.NoError(t, err)
		for range n {
			msg, err := consumer.Next()
			require.NoError(t, err)
			lines, last = append(lines, string(msg.Data())), last+1
		}
		return lines
	}
}

// collector gathers ids from other goroutines.
type collector struct {
	sync.Mutex
	ids []string
}

func (c *collector) add(id string) {
	c.Lock()
	defer c.Unlock()
	c.ids = append(c.ids, id)
}

func (c *collector) until(t *testing.T, last string) (ids []string) {
	require.Eventually(t, func() bool {
		c.Lock()
		defer c.Unlock()
		ids = slices.Clone(c.ids)
		return slices.Contains(ids, last)
	}, time.Minute, 10*time.Millisecond)
	return ids
}

func TestEveryTransportResumesAcrossARestartAndARebuild(t *testing.T) {
	t.Parallel()
	w, addresses := newWorkspace(t), freeAddresses(t, 2)
	var posted, followed collector
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { posted.add(r.Header.Get("Webhook-Id")) }))
	defer receiver.Close()
	hooks := w.write("hooks.toml", fmt.Sprintf("[[webhook]]\nname = 'all'\nurl = '%s'\nsecret = 'whsec_dHdlbnR5LWZvdXIgYnl0ZXMgb2YgaXQu'\n", receiver.URL))
	flags := []string{"--listen", addresses[0], "--nats-listen", addresses[1], "--webhooks", hooks}
	server, url := w.serve(flags...)
	client, err := ledger.Dial(t.Context(), url, ledger.DialOptions{})
	require.NoError(t, err)
	go func() { // until the test ends
		_ = client.Watch(t.Context(), ledger.WatchOptions{From: &feed.Cursor{}}, func(e *feed.Event) error {
			followed.add(e.ID)
			return nil
		})
	}()
	transports := map[string]resume{
		"watch": w.watching(), "watch --server": w.watching("--server", url), "SSE": serverSent(t, url), "NATS": natsConsumer(t, addresses[1]),
	}
	got, total := map[string][]string{}, 0
	for round := range 3 {
		for n := range 3 {
			w.ask("append", w.write("entry.jsonl", entry(fmt.Sprint("w", round), n)))
		}
		total = strings.Count(w.ask("watch", "--no-follow").text, "\n")
		for name, take := range transports {
			cursor := "start"
			if round > 0 {
				cursor = answer{t, got[name][len(got[name])-1]}.at("cursor")
			}
			got[name] = append(got[name], take(cursor, total-len(got[name])-(2-round))...)
		}
		kill(server)
		if round == 0 {
			require.NoError(t, os.RemoveAll(w.store()+"/projections"))
		}
		server, _ = w.serve(flags...)
		w.ask("rebuild")
	}
	all := w.ask("watch", "--no-follow")
	for name, lines := range got {
		assert.Equal(t, all.text, strings.Join(lines, "\n")+"\n", name)
	}
	ids := strings.Split(all.at("lines.*.id"), ",")
	require.Len(t, ids, 27)
	assert.Equal(t, ids, followed.until(t, ids[total-1]))
	assert.Equal(t, ids, slices.Compact(posted.until(t, ids[total-1])), "a webhook may repeat only its last event")
}

func TestWatchLeavesTheStoreFreeAndOutlivesAServer(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.ask("append", w.write("entry.jsonl", entry("a", 0)))
	cmd := w.command("watch", "--from", "start", "--type", "run.judged")
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	in := bufio.NewScanner(out)
	expect := func(n int) {
		if n > 0 {
			w.ask("append", w.write("entry.jsonl", entry("a", n)))
		}
		require.True(t, in.Scan(), "%s", cmd.Stderr)
		require.Equal(t, fmt.Sprint("a-", n), answer{t, in.Text()}.at("run"))
	}
	expect(0)
	expect(1)
	server, _ := w.serve()
	expect(2)
	kill(server)
	expect(3)
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	rest, _ := io.ReadAll(out)
	assert.Empty(t, rest)
	assert.NoError(t, cmd.Wait())
}

func TestWebhookFilesAreChecked(t *testing.T) {
	w := newWorkspace(t)
	const sound = "[[webhook]]\nname = 'a'\nurl = 'http://127.0.0.1:1'\nsecret = 'whsec_dHdlbnR5LWZvdXIgYnl0ZXMgb2YgaXQu'\n"
	for want, text := range map[string]string{
		"has no [[webhook]]":                 "",
		`:5: "webhook.typ" is not a setting`: sound + "typ = 'x'",
		"webhook[2]: the name a is taken":    sound + sound,
		"either secret or secret_env":        sound + "secret_env = 'X'",
		"at least 24 bytes":                  strings.Replace(sound, "aXQu", "aXQ=", 1),
		"either url or url_env":              sound + "url_env = 'X'",
		"url_env must name a variable":       strings.Replace(sound, "url", "url_env", 1),
		`must be "json" or "slack"`:          sound + "format = 'teams'",
		"gather is only for":                 sound + "gather = '1s'",
		"gather must be a duration":          sound + "format = 'slack'\ngather = '2h'",
		"leave the secret out":               sound + "format = 'slack'",
		"from: ":                             sound + "from = 'now'",
	} {
		_, err := readWebhooks(w.write("hooks.toml", text), w.dir)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "127.0.0.1")
	}
}
