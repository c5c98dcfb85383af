package bundle

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheSandbox(t *testing.T) {
	if _, err := NewSandbox(t.Context(), nil, nil); err != nil {
		t.Skip(err)
	}
	outside, toolchain := t.TempDir(), t.TempDir()
	for _, dir := range []string{outside, toolchain} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "file"), nil, 0o600))
	}
	sandbox, err := NewSandbox(t.Context(), []string{toolchain}, []string{outside})
	require.NoError(t, err)
	run := func(line string) error {
		s := &shell{dir: t.TempDir(), env: []string{"PATH=/usr/bin:/bin", "GOCACHE=" + outside}}
		sandbox.enclose(s, s.dir, limits{disk: 8 << 20, threads: 20})
		return s.run(t.Context(), "it", time.Minute, line)
	}
	require.NoError(t, run(`echo >own && echo >"$HOME/own" && echo >/dev/shm/own && test -z "$GOCACHE" && cat `+toolchain+"/file"))
	for _, line := range []string{
		"cat " + outside + "/file", "echo >" + toolchain + "/new", "echo >/new", "echo >/dev/new", "test -w /usr", "test -e /etc/passwd",
		fmt.Sprint("test -e /proc/", os.Getpid(), "/exe"), "head -c 9000000 /dev/zero >/tmp/large", "head -c 9000000 /dev/zero >/dev/shm/large",
	} {
		assert.ErrorContains(t, run(line), "ended with exit status", line)
	}
	for line, limit := range map[string]string{
		"for i in $(seq 40); do sleep 50 & done; wait":                    "too many processes",
		"head -c 30000000 /dev/zero >large":                               "too much disk",
		"for i in $(seq 2000); do : >$i; done":                            "too much disk",
		"exec 3>gone; rm gone; head -c 30000000 /dev/zero >&3; sleep 50 ": "too much disk",
	} {
		assert.ErrorContains(t, run(line), limit, line)
	}

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { assert.NoError(t, listener.Close()) }()
	connect := fmt.Sprintf("bash -c ': </dev/tcp/127.0.0.1/%d'", listener.Addr().(*net.TCPAddr).Port)
	if exec.Command("sh", "-c", connect).Run() == nil {
		assert.ErrorContains(t, run(connect), "ended with exit status")
	}

	_, err = NewSandbox(t.Context(), []string{outside}, []string{filepath.Join(outside, "file")})
	assert.ErrorContains(t, err, "which the sandbox shows to solutions")
}
