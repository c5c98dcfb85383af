package main

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// writeCertificate writes cert.pem and key.pem, for loopback.
func (w workspace) writeCertificate() string {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(w.t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	require.NoError(w.t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(w.t, err)
	w.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	return w.write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
}

// TestTheRecipeWithAServer runs the steps of docs/ci.md against a server with TLS and tokens.
func TestCIOverTLSWithTokens(t *testing.T) {
	host, job := newWorkspace(t), newWorkspace(t)
	authority := host.writeCertificate()
	made, err := shell(host.dir, "benchledger token create ci --role write --project codec && benchledger token create requests --role read --project codec")
	require.NoError(t, err, made)
	tokens := regexp.MustCompile(`blt_\w+`).FindAllString(made, -1)
	require.Len(t, tokens, 2)
	serve := host.command("serve", "--listen", "127.0.0.1:0", "--require-tokens", "--tls-cert", "cert.pem", "--tls-key", "key.pem")
	url, err := startServer(serve)
	require.NoError(t, err)
	require.True(t, strings.HasPrefix(url, "https://"), url)

	out, err := shell(job.dir, "benchledger runs --server "+url)
	assert.Error(t, err)
	assert.Contains(t, out, "--server-ca")

	job.write("benchledger.toml", `project = "codec"`)
	out, err = shell(job.dir, `git init -q -b main && mkdir .ci && printf 'summary.md\nbench.txt\n' >.gitignore &&
		echo 'for i in 0 1 2 1 0; do echo "BenchmarkPart 1 $(($(cat cost) + i)) ns/op"; done' >.ci/measure.sh`)
	require.NoError(t, err, out)
	expect := func(status int, branch, token, cost string) {
		t.Helper()
		job.write("cost", cost)
		out, err := shell(job.dir, "set -e; git checkout -q -B "+branch+"; git add -A; git commit -q --allow-empty -m change; benchledger ci --summary summary.md -- sh .ci/measure.sh",
			"CI=true", "BENCHLEDGER_SERVER="+url, "BENCHLEDGER_SERVER_CA="+authority, "BENCHLEDGER_TOKEN="+token)
		got := 0
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			got = exit.ExitCode()
		}
		require.Equal(t, status, got, out)
	}
	expect(3, "main", tokens[0], "100")
	expect(0, "main", tokens[0], "100")
	expect(1, "topic", tokens[1], "200")
	expect(2, "main", tokens[1], "100")
	summary, err := os.ReadFile(filepath.Join(job.dir, "summary.md"))
	require.NoError(t, err)
	assert.Contains(t, string(summary), "regressed")
	assert.NoDirExists(t, job.store())

	assert.Equal(t, "ci,ci", host.ask("runs").at("runs.*.author"), "a local command needs neither token nor certificate")
	require.NoError(t, serve.Process.Signal(syscall.SIGTERM))
	assert.NoError(t, serve.Wait())
}

func get(t *testing.T, url string) string {
	response, err := http.Get(url)
	require.NoError(t, err)
	text, err := io.ReadAll(response.Body)
	require.NoError(t, errors.Join(err, response.Body.Close()))
	return string(text)
}

func TestFailingBackgroundWorkShows(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	var mended atomic.Bool
	receiver := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
		if !mended.Load() {
			out.WriteHeader(http.StatusBadGateway)
		}
	}))
	defer receiver.Close()
	hooks := w.write("hooks.toml", fmt.Sprintf("[[webhook]]\nname = 'all'\nurl = '%s'\nsecret = 'whsec_%s'\n", receiver.URL, strings.Repeat("A", 32)))
	_, url := w.serve("--backup", "copy", "--backup-every", "10ms", "--webhooks", hooks)
	healthBecomes := func(want string) {
		require.Eventually(t, func() bool { return strings.TrimSpace(get(t, url+"/healthz")) == want }, time.Minute, 10*time.Millisecond, want)
	}
	healthBecomes(`{"status":"ok"}`)
	require.NoError(t, os.Rename(filepath.Join(w.dir, "copy"), filepath.Join(w.dir, "gone")))
	w.write("copy", "")
	w.ask("append", w.write("entry.jsonl", entry("a", 1)))
	healthBecomes(`{"status":"degraded","failing":["backup","webhooks"]}`)
	assert.Contains(t, get(t, url+"/metrics"), "benchledger_backup_failing 1\n")
	require.NoError(t, os.Remove(filepath.Join(w.dir, "copy")))
	mended.Store(true)
	healthBecomes(`{"status":"ok"}`)
}

func TestAChatMessageThatIsRefusedForGoodShows(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	receiver := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if !strings.Contains(string(body), `{"text":`) || strings.Contains(string(body), "unwanted") {
			out.WriteHeader(http.StatusBadRequest)
		}
	}))
	defer receiver.Close()
	hooks := w.write("hooks.toml", fmt.Sprintf("[[webhook]]\nname = 'chat'\nformat = 'slack'\ngather = '0s'\ntypes = ['run']\nurl = '%s'\n", receiver.URL))
	_, url := w.serve("--webhooks", hooks)
	w.ask("append", w.write("entry.jsonl", entry("unwanted", 1)))
	w.ask("append", w.write("entry.jsonl", entry("a", 2)))
	require.Eventually(t, func() bool {
		return strings.Contains(get(t, url+"/metrics"), "benchledger_webhook_events_refused_total 1\n")
	}, time.Minute, 50*time.Millisecond)
	assert.JSONEq(t, `{"status":"degraded","failing":["delivery"]}`, get(t, url+"/healthz"))
}

func TestTheFirstTokenClosesTheNATSPort(t *testing.T) {
	t.Parallel()
	w, address := newWorkspace(t), freeAddresses(t, 1)[0]
	w.serve("--nats-listen", address)
	closed := make(chan struct{})
	_, err := nats.Connect(address, nats.NoReconnect(), nats.ClosedHandler(func(*nats.Conn) { close(closed) }))
	require.NoError(t, err)
	token := w.ask("token", "create", "reader", "--role", "read").at("token")
	<-closed
	conn, err := nats.Connect(address, nats.Token(token))
	require.NoError(t, err)
	conn.Close()
	w.ask("token", "revoke", "reader")
	_, err = nats.Connect(address)
	assert.ErrorIs(t, err, nats.ErrAuthorization)
}

func TestAnUploadStopsAtTheServersMemory(t *testing.T) {
	t.Parallel()
	_, url := newWorkspace(t).serve("--max-memory", "64")
	for row, rows := range map[string]int{"%x,1,s,r\n": 30_000, "a,1,s,%x\n": 10_000} {
		body := bytes.NewBufferString("name,value,unit,revision\n")
		for i := range rows {
			fmt.Fprintf(body, row, i)
		}
		response, err := http.Post(url+"/api/v1/projects/p/check", "text/csv", body)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		assert.Equal(t, http.StatusRequestEntityTooLarge, response.StatusCode, row)
	}
}

func TestARenewedCertificateIsServed(t *testing.T) {
	w := newWorkspace(t)
	files := &certificateFiles{certFile: w.writeCertificate(), keyFile: filepath.Join(w.dir, "key.pem")}
	served := func() []byte {
		files.readAt = time.Time{}
		certificate, err := files.get(nil)
		require.NoError(t, err)
		return certificate.Certificate[0]
	}
	first := served()
	w.write("key.pem", "half of a renewal")
	assert.Equal(t, first, served())
	w.writeCertificate()
	assert.NotEqual(t, first, served())
}
