package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
)

// natsServerMain is nats-server as a process of its own, so that a test can kill it.
func natsServerMain() {
	options, err := natsserver.ProcessConfigFile(os.Args[1])
	var s *natsserver.Server
	if err == nil {
		s, err = natsserver.NewServer(options)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	s.Start()
	s.WaitForShutdown()
}

func freeAddresses(t *testing.T, n int) (addresses []string) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer func() { require.NoError(t, listener.Close()) }()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses
}

func kill(cmd *exec.Cmd) {
	_ = cmd.Process.Kill() // it may be dead already
	_ = cmd.Wait()
}

// serve starts a server, which lives until it is killed or the test ends.
func (w workspace) serve(args ...string) (cmd *exec.Cmd, url string) {
	w.t.Helper()
	cmd = w.command(append([]string{"serve", "--log-level", "warn", "--listen", "127.0.0.1:0"}, args...)...)
	url, err := startServer(cmd)
	require.NoError(w.t, err, "%s", cmd.Stderr)
	w.t.Cleanup(func() {
		kill(cmd)
		if w.t.Failed() {
			w.t.Logf("serve %v:\n%s", args, cmd.Stderr)
		}
	})
	return cmd, url
}

// natsCluster is three servers on loopback, configured as docs/server.md says.
type natsCluster struct {
	servers map[string]*exec.Cmd
	clients []string
}

func (w workspace) startNATS(name string) *exec.Cmd {
	cmd := exec.Command("nats-server", filepath.Join(w.dir, name+".conf"))
	cmd.Env, cmd.Stderr = append(os.Environ(), "LEDGER_PASSWORD=one", "READER_PASSWORD=two"), os.Stderr
	require.NoError(w.t, cmd.Start())
	w.t.Cleanup(func() { kill(cmd) })
	return cmd
}

func (w workspace) natsCluster() *natsCluster {
	page, err := os.ReadFile("../../docs/server.md")
	require.NoError(w.t, err)
	config := regexp.MustCompile("(?s)```conf\n(.*?)```").FindStringSubmatch(string(page))[1]
	addresses := freeAddresses(w.t, 6)
	c := &natsCluster{map[string]*exec.Cmd{}, addresses[:3]}
	for i, name := range []string{"n1", "n2", "n3"} {
		local := strings.NewReplacer("server_name: n1", "server_name: "+name, "0.0.0.0:4222", addresses[i], "0.0.0.0:6222", addresses[3+i],
			"n1:6222", addresses[3], "n2:6222", addresses[4], "n3:6222", addresses[5], "/var/lib/nats", fmt.Sprintf("%q", filepath.Join(w.dir, name)))
		w.write(name+".conf", local.Replace(config))
		c.servers[name] = w.startNATS(name)
	}
	return c
}

func (c *natsCluster) url(user string) string {
	return "nats://" + user + "@" + strings.Join(c.clients, ",nats://"+user+"@")
}

func (c *natsCluster) connect(t *testing.T, user string, options ...nats.Option) jetstream.JetStream {
	var conn *nats.Conn
	require.Eventually(t, func() bool {
		conn, _ = nats.Connect(c.url(user), options...)
		return conn != nil
	}, time.Minute, 50*time.Millisecond)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	require.NoError(t, err)
	return js
}

const leaderboardEntry = `{"type":"spec.declared","spec":"id@1.0.0","signature":"spec id 1.0.0 \"\" { kernel id<N: u32>(%a: tensor<N x i8>) -> %b: tensor<N x i8> }"}
{"type":"implementation.declared","spec":"id@1.0.0","implementation":"WHO"}
{"type":"run.started","run":"KEY","spec":"id@1.0.0","implementation":"WHO","submission":"s","machine":"m","started_at":"2026-01-05T10:00:00Z",` +
	`"bundle":{"id":"b"},"plan":[{"point":{"N":1},"seeds":[1]}]}
{"type":"case.finished","run":"KEY","point":{"N":1},"seed":1,"verdict":"passed","seconds":SECONDS}
{"type":"run.finished","run":"KEY","finished_at":"2026-01-05T10:00:01Z"}
`

func entry(who string, n int) string {
	return strings.NewReplacer("WHO", who, "KEY", fmt.Sprint(who, "-", n), "SECONDS", fmt.Sprint(1+n*7%5)).Replace(leaderboardEntry)
}

// writeAnywhere sends one batch to each node in turn until one acknowledges it.
func writeAnywhere(ctx context.Context, nodes []*ledger.Client, first int, text string) error {
	batches, err := events.ReadJSON(strings.NewReader(text), "entry", "default")
	for try := first; err == nil && ctx.Err() == nil; try++ {
		if _, failure := nodes[try%len(nodes)].Append(ctx, batches...); failure == nil {
			return nil
		} else if strings.Contains(failure.Error(), "refused:") || strings.Contains(failure.Error(), "damaged") {
			return failure
		}
		time.Sleep(10 * time.Millisecond)
	}
	return context.Cause(ctx)
}

func TestClusterLosesNothing(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	cluster := w.natsCluster()
	js := cluster.connect(t, "ledger:one", nats.CustomInboxPrefix("_LEDGER"), nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	start := func(store string) (*exec.Cmd, string) {
		return w.serve("--store", store, "--nats", cluster.url("ledger:one"))
	}
	_, urlA := start("a")
	nodeB, urlB := start("b")
	var nodes []*ledger.Client
	for _, url := range []string{urlA, urlB} {
		client, err := ledger.Dial(t.Context(), url, ledger.DialOptions{RetryFor: -1})
		require.NoError(t, err)
		nodes = append(nodes, client)
	}

	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var acknowledged atomic.Int64
	var stop atomic.Bool
	var writers sync.WaitGroup
	for writer := range 6 {
		writers.Go(func() {
			for n := 0; !stop.Load() && assert.NoError(t, writeAnywhere(ctx, nodes, writer, entry(fmt.Sprint("w", writer), n))); n++ {
				acknowledged.Add(1)
			}
		})
	}
	writeMore := func() {
		goal := acknowledged.Load() + 60
		require.Eventually(t, func() bool { return acknowledged.Load() >= goal || t.Failed() }, time.Minute, 5*time.Millisecond)
	}
	writeMore()
	var large strings.Builder // it takes several messages, and the small writes must let it in
	for i := range 30_000 {
		fmt.Fprintf(&large, "BenchmarkItem%d 1 %d.%d ns/op\n", i, i*7919%1000+1, i)
	}
	assert.Equal(t, "30000", w.ask("record", w.write("large.txt", large.String()), "--server", urlB, "--run", "large").at("recorded"))
	assert.Equal(t, "30000", w.ask("show", "large", "--server", urlA).at("counts.results"), "one node sees what the other has just acknowledged")
	log, err := js.Stream(ctx, "BENCHLEDGER")
	require.NoError(t, err)
	kill(cluster.servers[log.CachedInfo().Cluster.Leader])
	writeMore()
	kill(nodeB)
	writeMore()
	stop.Store(true)
	writers.Wait()

	orphan := w.command("runs", "--store", "b")
	require.Error(t, orphan.Run())
	assert.Contains(t, fmt.Sprint(orphan.Stderr), "its server is not running")
	stranger := w.command("serve", "--store", "c", "--nats", cluster.url("ledger:one"), "--nats-ledger", "web")
	require.Error(t, stranger.Run())
	assert.Contains(t, fmt.Sprint(stranger.Stderr), "must be allowed the subjects benchledger-web.>")
	first := w.command("token", "create", "ops", "--role", "admin", "--store", "b")
	first.Env = append(first.Env, "BENCHLEDGER_NATS="+cluster.url("ledger:one"))
	require.NoError(t, first.Run(), "%s", first.Stderr)
	assert.Equal(t, "ops", w.ask("token", "list", "--store", "a").at("tokens.0.name"))
	start("b")
	start("new")
	answers := func(store string) (all []string) {
		for _, command := range [][]string{{"verify", "--projections"}, {"standings"}, {"watch", "--no-follow"}} {
			all = append(all, w.ask(append(command, "--store", store)...).text)
		}
		return all
	}
	want := answers("a")
	assert.Equal(t, want, answers("b"))
	assert.Equal(t, want, answers("new"))
	assert.Equal(t, fmt.Sprint(acknowledged.Load()+1), w.ask("runs", "--store", "a").at("runs.length"))
	assert.EqualValues(t, acknowledged.Load(), strings.Count(w.ask("log", "--store", "b").text, `"type":"run.finished"`))

	consumer, err := cluster.connect(t, "reader:two").OrderedConsumer(ctx, "BENCHLEDGER_VERDICTS", jetstream.OrderedConsumerConfig{})
	require.NoError(t, err)
	messages, err := consumer.Messages()
	require.NoError(t, err)
	defer messages.Stop()
	for line := range strings.Lines(want[2]) {
		msg, err := messages.Next(jetstream.NextContext(ctx))
		require.NoError(t, err)
		require.Equal(t, line, string(msg.Data())+"\n")
	}

	denied, giveUp := context.WithTimeout(ctx, 200*time.Millisecond)
	defer giveUp()
	require.Error(t, js.DeleteStream(denied, "BENCHLEDGER"))
	assert.ErrorIs(t, js.Conn().LastError(), nats.ErrPermissionViolation)
}

func TestALedgerMovesThroughAClusterWithADamagedReplica(t *testing.T) {
	t.Parallel()
	const entries = 9
	w := newWorkspace(t)
	cluster := w.natsCluster()
	for n := range entries {
		w.ask("append", w.write("entry.jsonl", entry("a", n)))
	}
	head := w.ask("backup", "in").at("head")
	assert.Equal(t, head, w.ask("restore", "in", "--store", "first", "--nats", cluster.url("ledger:one")).at("head"))

	log, err := cluster.connect(t, "ledger:one", nats.CustomInboxPrefix("_LEDGER")).Stream(t.Context(), "BENCHLEDGER")
	require.NoError(t, err)
	victim := log.CachedInfo().Cluster.Replicas[0].Name
	block := filepath.Join(victim, "jetstream/$G/streams/BENCHLEDGER/msgs/1.blk")
	require.Eventually(t, func() bool {
		data, _ := os.ReadFile(filepath.Join(w.dir, block))
		return strings.Count(string(data), "BLGR") == entries
	}, time.Minute, 10*time.Millisecond)
	require.NoError(t, cluster.servers[victim].Process.Signal(os.Interrupt))
	_ = cluster.servers[victim].Wait() // its status says nothing
	data := []byte(w.read(block))
	data[len(data)/2] ^= 0xff
	w.write(block, string(data))
	w.startNATS(victim)
	require.Eventually(t, func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		msg, err := log.GetMsg(ctx, entries/2+1)
		return errors.Is(err, jetstream.ErrMsgNotFound) || (err == nil && strings.Contains(string(data), string(msg.Data)))
	}, time.Minute, 5*time.Millisecond, "the damaged replica never answered")

	_, url := w.serve("--store", "second", "--nats", cluster.url("ledger:one"))
	for range 5 {
		assert.Equal(t, head, w.ask("verify", "--server", url).at("head"))
	}
	w.ask("append", w.write("entry.jsonl", entry("a", entries)), "--server", url)
	head = w.ask("backup", "out", "--server", url).at("head")
	assert.Equal(t, head, w.ask("restore", "out").at("head"))
	assert.Equal(t, "10", w.ask("runs").at("runs.length"))
}

func TestANodeRefusesTheWrongStoreOrStream(t *testing.T) {
	t.Parallel()
	s, err := natsserver.NewServer(&natsserver.Options{Host: "127.0.0.1", Port: -1, JetStream: true, StoreDir: t.TempDir(), NoSigs: true})
	require.NoError(t, err)
	s.Start()
	defer s.Shutdown()
	js := (&natsCluster{clients: []string{s.Addr().String()}}).connect(t, "anyone")
	_, err = js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "BENCHLEDGER-leaky", MaxAge: time.Hour, DenyDelete: true, DenyPurge: true})
	require.NoError(t, err)
	w := newWorkspace(t)
	w.ask("append", w.write("entry.jsonl", entry("a", 1)), "--store", "embedded")
	for _, name := range []string{"one", "two"} {
		node, url := w.serve("--store", name, "--nats", s.ClientURL(), "--nats-replicas", "1", "--nats-ledger", name)
		assert.Equal(t, "5", w.ask("append", "entry.jsonl", "--server", url).at("recorded"), "each ledger has its own log")
		w.ask("token", "create", "ci", "--role", "write", "--server", url)
		assert.Equal(t, "1", w.ask("token", "list", "--store", name).at("tokens.length"), "and its own tokens")
		kill(node)
	}
	require.NoError(t, js.DeleteStream(t.Context(), "BENCHLEDGER-two"))
	w.serve("--store", "two", "--nats", s.ClientURL(), "--nats-ledger", "two")
	for want, args := range map[string][]string{
		"has a log of its own":                   {"serve", "--store", "embedded", "--nats", s.ClientURL()},
		"is a node of the stream BENCHLEDGER-on": {"serve", "--store", "one", "--nats", s.ClientURL()},
		"drop old messages":                      {"serve", "--store", "x", "--nats", s.ClientURL(), "--nats-ledger", "leaky"},
		"with 3 replicas":                        {"serve", "--store", "y", "--nats", s.ClientURL()},
		"the cluster has no stream":              {"append", "entry.jsonl", "--store", "two"},
	} {
		cmd := w.command(args...)
		require.Error(t, cmd.Run())
		assert.Contains(t, fmt.Sprint(cmd.Stderr), want)
	}
}

func TestTheNodesOfAClusterSignWithOneKey(t *testing.T) {
	t.Parallel()
	s, err := natsserver.NewServer(&natsserver.Options{Host: "127.0.0.1", Port: -1, JetStream: true, StoreDir: t.TempDir(), NoSigs: true})
	require.NoError(t, err)
	s.Start()
	defer s.Shutdown()
	w := newWorkspace(t)
	_, a := w.serve("--store", "a", "--nats", s.ClientURL(), "--nats-replicas", "1")
	_, b := w.serve("--store", "b", "--nats", s.ClientURL(), "--nats-replicas", "1")
	w.ask("append", w.write("entry.jsonl", entry("a", 1)), "--server", a)
	signed := w.ask("checkpoint", "--server", a).text
	refused := func() {
		for _, args := range [][]string{{"checkpoint"}, {"prove", "last"}} {
			cmd := w.command(append(args, "--server", b)...)
			require.Error(t, cmd.Run())
			assert.Contains(t, fmt.Sprint(cmd.Stderr), "which this node lacks")
		}
	}
	refused()
	assert.NoFileExists(t, filepath.Join(w.dir, "b/signing.key"))
	w.ask("append", "entry.jsonl", "--store", "other")
	w.ask("checkpoint", "--store", "other")
	w.write("b/signing.key", w.read("other/signing.key"))
	refused()
	assert.Equal(t, get(t, a+"/api/v1/public-key"), get(t, b+"/api/v1/public-key"))
	w.write("b/signing.key", w.read("a/signing.key"))
	assert.Equal(t, signed, w.ask("checkpoint", "--server", b).text)

	w.ask("token", "create", "ci", "--server", a)
	assert.Error(t, w.command("runs", "--server", b).Run(), "a token made at one node closes the other")
}

func TestASpoiltNATSURLIsNotShown(t *testing.T) {
	for _, password := range []string{"HUSH/pw", "12/HUSH", "HUSH?x", "1#HUSH", "HUSH%zz", "HUSH,pw", "12,HUSH", "HUSH pw"} {
		cmd := newWorkspace(t).command("serve", "--nats", "nats://127.0.0.1:"+password+"@127.0.0.1:1")
		require.Error(t, cmd.Run())
		assert.Contains(t, fmt.Sprint(cmd.Stderr), "percent-encode", password)
		assert.NotContains(t, fmt.Sprint(cmd.Stderr), "HUSH")
	}
}
