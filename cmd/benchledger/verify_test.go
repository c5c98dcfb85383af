package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAServerMustSignTheHeadThatExtendsACheckpoint(t *testing.T) {
	t.Parallel()
	w, other := newWorkspace(t), newWorkspace(t)
	w.ask("append", w.write("one.jsonl", entry("true", 1)))
	other.ask("append", other.write("one.jsonl", entry("false", 1)))
	checkpoint := w.write("checkpoint", w.ask("checkpoint").text)
	key := w.write("key", w.ask("checkpoint", "--public-key").text)
	w.ask("backup", "backup")
	keyless := newWorkspace(t)
	keyless.ask("restore", w.dir+"/backup")

	_, honest := w.serve()
	_, restored := keyless.serve()
	_, rewritten := other.serve()
	behind, err := url.Parse(rewritten)
	require.NoError(t, err)
	echo := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, "/verify") {
			(&httputil.ReverseProxy{Rewrite: func(p *httputil.ProxyRequest) { p.SetURL(behind) }}).ServeHTTP(out, r)
			return
		}
		out.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(out, `{"ok":true,"events":%s,"root":%q}`, r.FormValue("since"), r.FormValue("since_root"))
	}))
	defer echo.Close()

	for server, want := range map[string]struct {
		status int
		says   string
	}{honest: {0, "extends the checkpoint"}, restored: {3, "with another key"}, echo.URL: {1, "signs another head"}} {
		cmd := w.command("verify", "--since", checkpoint, "--key", key, "--server", server)
		out, _ := cmd.Output()
		assert.Equal(t, want.status, cmd.ProcessState.ExitCode(), cmd.Stderr)
		assert.Contains(t, string(out), want.says)
	}
}
