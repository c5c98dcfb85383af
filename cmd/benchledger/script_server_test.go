package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/server"
)

// serveScript gives a script a server of its own, whose store is outside the script's folder.
func serveScript(env *testscript.Env) error {
	ctx, stop := context.WithCancel(context.Background())
	env.Defer(stop)
	check := func(err error) {
		if err != nil {
			env.T().Fatal(err)
		}
	}
	dir, err := os.MkdirTemp("", "benchledger-served-")
	check(err)
	env.Defer(func() { check(os.RemoveAll(dir)) })
	l, err := ledger.Open(ctx, dir, ledger.Options{Create: true})
	check(err)
	env.Defer(func() { check(l.Close()) })
	s, err := server.Listen(ctx, l, server.Options{Address: "127.0.0.1:0", Logger: slog.New(slog.DiscardHandler)})
	check(err)
	ended := make(chan error)
	go func() { ended <- s.Serve(ctx) }()
	env.Defer(func() { stop(); check(<-ended) })
	env.Setenv("BENCHLEDGER_SERVER", s.URL())
	return nil
}

// startServer starts cmd, which is serve, and returns the URL that it prints.
func startServer(cmd *exec.Cmd) (url string, err error) {
	out, err := cmd.StdoutPipe()
	if err != nil {
		return "", err
	}
	if err := cmd.Start(); err != nil {
		return "", err
	}
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		return "", fmt.Errorf("serve printed no address: %w", errors.Join(err, cmd.Wait()))
	}
	return strings.TrimSpace(line[strings.LastIndex(line, " "):]), nil
}

// scriptServers holds the servers that scripts started, by process id.
var scriptServers sync.Map

func scriptServe(ts *testscript.TestScript, negated bool, args []string) {
	if negated {
		ts.Fatalf("usage: serve ARG... | serve stop | serve kill")
	}
	if len(args) == 1 && (args[0] == "stop" || args[0] == "kill") {
		running, ok := scriptServers.LoadAndDelete(ts.Getenv("SERVER_PID"))
		if !ok {
			ts.Fatalf("no server is running")
		}
		cmd := running.(*exec.Cmd)
		ts.Check(cmd.Process.Signal(map[string]os.Signal{"stop": syscall.SIGTERM, "kill": os.Kill}[args[0]]))
		if err := cmd.Wait(); args[0] == "stop" {
			ts.Check(err)
		}
		return
	}
	log, err := os.Create(ts.MkAbs("serve.log"))
	ts.Check(err)
	cmd := exec.Command("benchledger", append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...)
	cmd.Dir, cmd.Stderr, cmd.Env = ts.MkAbs("."), log, hermetic(ts.Getenv("WORK"))
	for _, name := range []string{"PATH", "GITHUB_ACTIONS", "GITHUB_RUN_ID", "GITHUB_SERVER_URL", "GITHUB_REPOSITORY"} {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	url, err := startServer(cmd)
	err = errors.Join(err, log.Close())
	if err != nil {
		ts.Fatalf("%v\n%s", err, ts.ReadFile("serve.log"))
	}
	pid := strconv.Itoa(cmd.Process.Pid)
	scriptServers.Store(pid, cmd)
	ts.Setenv("SERVER_PID", pid)
	ts.Setenv("URL", url)
	ts.Defer(func() {
		if scriptServers.CompareAndDelete(pid, cmd) {
			ts.Check(cmd.Process.Kill())
			_ = cmd.Wait() // it was killed
		}
	})
}

func scriptSetenv(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: setenv NAME")
	}
	ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
}
