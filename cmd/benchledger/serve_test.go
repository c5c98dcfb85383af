package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// writeCertificate writes cert.pem and key.pem, for loopback.
func (w workspace) writeCertificate() string {
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(w.t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(w.t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(w.t, err)
	w.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	return w.write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
}

// TestTheRecipeWithAServer runs the steps of docs/ci.md against a server with TLS and tokens.
func TestTheRecipeWithAServer(t *testing.T) {
	text, err := os.ReadFile("../../docs/ci.md")
	require.NoError(t, err)
	block := func(pattern string) string {
		return regexp.MustCompile("(?s)## A recipe with a server\n.*?" + pattern + "```").FindStringSubmatch(string(text))[1]
	}
	var workflow struct {
		Jobs struct {
			Bench struct{ Steps []struct{ Run string } }
		}
	}
	require.NoError(t, yaml.Unmarshal([]byte(block("```yaml\n(.*?)")), &workflow))
	steps := workflow.Jobs.Bench.Steps
	gate := steps[len(steps)-1].Run

	host, job := newWorkspace(t), newWorkspace(t)
	authority := host.writeCertificate()
	made, err := shell(host.dir, block("```sh\n(.*?)"))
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
	expect := func(status int, event, token, cost string) {
		t.Helper()
		job.write("cost", cost)
		out, err := shell(job.dir, "set -e; git add -A; git commit -q --allow-empty -m change\n"+gate, "GITHUB_EVENT_NAME="+event,
			"GITHUB_STEP_SUMMARY=summary.md", "BENCHLEDGER_SERVER="+url, "BENCHLEDGER_SERVER_CA="+authority, "BENCHLEDGER_TOKEN="+token)
		got := 0
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			got = exit.ExitCode()
		}
		require.Equal(t, status, got, out)
	}
	expect(3, "push", tokens[0], "100")
	expect(0, "push", tokens[0], "100")
	expect(2, "push", tokens[1], "100")
	expect(1, "pull_request", tokens[1], "200")
	summary, err := os.ReadFile(filepath.Join(job.dir, "summary.md"))
	require.NoError(t, err)
	assert.Contains(t, string(summary), "regressed")
	assert.NoDirExists(t, job.store())

	assert.Equal(t, "ci,ci", host.ask("runs").at("runs.*.author"), "a local command needs neither token nor certificate")
	require.NoError(t, serve.Process.Signal(syscall.SIGTERM))
	assert.NoError(t, serve.Wait())
}
