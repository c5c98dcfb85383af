package torture

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/benchledger/benchledger/ledger"
)

// clusterTrial has a node of the ledger beside each NATS server, with a writer and a reader, and breaks one thing at a time.
type clusterTrial struct {
	*natsCluster
	sent  *model
	flags []string
	nodes [3]atomic.Pointer[server]
	watch jetstream.JetStream

	began   time.Time
	mu      sync.Mutex
	history []porcupine.Operation
}

// operation writes a run, or reads which is the newest: "" for none.
type operation struct {
	writes bool
	run    string
}

func (t *torture) breakCluster(ctx context.Context) error {
	if err := t.writeCertificate(); err != nil {
		return err
	}
	// Each login gets half the faults, and the kinds take turns.
	for i, login := range []login{byCredentials, byNKey} {
		first, end := *faults*i/2, *faults*(i+1)/2
		if err := t.breakOne(ctx, login, first, end); err != nil {
			return err
		}
	}
	return nil
}

func (t *torture) breakOne(ctx context.Context, login login, first, end int) (err error) {
	settings, flags, err := login(t)
	for _, old := range []string{"n1", "n2", "n3", "nodes"} {
		err = errors.Join(err, os.RemoveAll(filepath.Join(t.dir, old)))
	}
	if err != nil {
		return err
	}
	c := &clusterTrial{sent: newModel("", t.rng.Uint64()), flags: flags, began: time.Now()}
	c.natsCluster, err = t.startNATS(ctx, settings)
	defer c.stop()
	for i := 0; err == nil && i < len(c.nodes); i++ {
		err = c.startNode(ctx, i)
		defer c.stopNode(i)
	}
	if err == nil {
		err = c.connect()
	}
	if err != nil {
		return err
	}
	defer c.watch.Conn().Close()
	working, stop := context.WithCancel(ctx)
	var clients sync.WaitGroup
	for i := range c.nodes {
		clients.Go(func() { c.write(ctx, working, i) })
		clients.Go(func() { c.read(working, i) })
	}
	var done []string
	for n := first; n < end && err == nil; n++ {
		f := clusterFaults[n%len(clusterFaults)]
		var leader int
		leader, err = c.awaitHealth(ctx)
		if err == nil {
			done, err = append(done, f.name), f.inflict(c, ctx, leader)
		}
	}
	_, unwell := c.awaitHealth(ctx)
	stop()
	clients.Wait()
	if err := errors.Join(err, unwell); err != nil {
		return fmt.Errorf("after %q: %w", done, err)
	}
	return c.judge(ctx, done)
}

// startNode gives a node one NATS server, so that it is on that one's side of a partition.
func (c *clusterTrial) startNode(ctx context.Context, i int) error {
	s, err := c.serve(ctx, c.nodeStore(i), append([]string{"--nats", "tls://" + c.servers[i].clients, "--nats-ca", "cert.pem", "--nats-cert", "cert.pem", "--nats-key", "key.pem"}, c.flags...)...)
	c.nodes[i].Store(s)
	return err
}

func (c *clusterTrial) nodeStore(i int) string { return filepath.Join(c.dir, "nodes", fmt.Sprint(i)) }

func (c *clusterTrial) stopNode(i int) {
	if s := c.nodes[i].Load(); s != nil {
		_ = s.stop(os.Kill) // the trial's own checks say whether it was well
	}
}

func (c *clusterTrial) connect() error {
	in := func(name string) string { return filepath.Join(c.dir, name) }
	login, err := nats.UserCredentials(in(c.flags[1])), error(nil)
	if c.flags[0] == "--nats-nkey" {
		login, err = nats.NkeyOptionFromSeed(in(c.flags[1]))
	}
	if err != nil {
		return err
	}
	conn, err := nats.Connect("tls://"+c.servers[0].clients, login, nats.RootCAs(in("cert.pem")), nats.ClientCert(in("cert.pem"), in("key.pem")), nats.MaxReconnects(-1))
	if err == nil {
		c.watch, err = jetstream.New(conn, jetstream.WithDefaultTimeout(2*time.Second))
	}
	return err
}

// awaitHealth returns the log's leader once every replica has caught up and writes go on, since Raft outlives only one fault at a time.
// NATS sometimes never brings a replica up to date after a partition. That one is wiped, as an operator would.
func (c *clusterTrial) awaitHealth(ctx context.Context) (leader int, err error) {
	const stuck = 20 * time.Second
	from, since := uint64(0), time.Now()
	for deadline := time.Now().Add(hang); time.Now().Before(deadline) && ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		var log jetstream.Stream
		log, err = c.watch.Stream(ctx, "BENCHLEDGER")
		if err != nil {
			continue
		}
		info := log.CachedInfo()
		leader = slices.IndexFunc(c.servers, func(s *natsServer) bool { return s.name == info.Cluster.Leader })
		lags := func(p *jetstream.PeerInfo) bool {
			return p.Offline || p.Lag > 2 || p.Active > time.Second || p.Active == 0
		}
		switch behind := slices.IndexFunc(info.Cluster.Replicas, lags); {
		case leader >= 0 && behind >= 0 && time.Since(since) > stuck:
			s := c.servers[slices.IndexFunc(c.servers, func(s *natsServer) bool { return s.name == info.Cluster.Replicas[behind].Name })]
			fmt.Printf("  wiped %s, which was still %d entries behind after %v\n", s.name, info.Cluster.Replicas[behind].Lag, stuck)
			since, err = time.Now(), c.wipe(ctx, s)
		case leader < 0 || len(info.Cluster.Replicas) != 2 || behind >= 0 || from == 0:
			from = max(1, info.State.LastSeq)
		case info.State.LastSeq > from+10:
			return leader, nil
		}
	}
	return 0, errors.Join(err, errors.New("the cluster did not recover"))
}

// outage outlasts an election, so that an old leader and a new one exist at once.
const outage = 14 * time.Second

var clusterFaults = []struct {
	name    string
	inflict func(c *clusterTrial, ctx context.Context, leader int) error
}{
	{"the leader cut off", func(c *clusterTrial, _ context.Context, leader int) error { return c.isolate(leader) }},
	{"a follower paused", (*clusterTrial).pauseFollower},
	{"the leader wiped", func(c *clusterTrial, ctx context.Context, leader int) error { return c.wipe(ctx, c.servers[leader]) }},
	{"a node wiped", func(c *clusterTrial, ctx context.Context, _ int) error {
		i := c.rng.IntN(len(c.nodes))
		c.stopNode(i)
		return errors.Join(os.RemoveAll(c.nodeStore(i)), c.startNode(ctx, i))
	}},
	{"the leader paused", func(c *clusterTrial, _ context.Context, leader int) error {
		return whilePaused(c.servers[leader].cmd.Process, func() error { time.Sleep(outage); return nil })
	}},
	{"a follower cut off", func(c *clusterTrial, _ context.Context, leader int) error { return c.isolate((leader + 1) % 3) }},
	{"a follower wiped", func(c *clusterTrial, ctx context.Context, leader int) error {
		return c.wipe(ctx, c.servers[(leader+2)%3])
	}},
	{"a node paused", func(c *clusterTrial, _ context.Context, _ int) error {
		return whilePaused(c.nodes[c.rng.IntN(len(c.nodes))].Load().cmd.Process, func() error { time.Sleep(outage / 4); return nil })
	}},
}

func (c *clusterTrial) isolate(i int) error {
	c.isolated.Store(&c.servers[i].name)
	time.Sleep(outage)
	c.isolated.Store(nil)
	return nil
}

func whilePaused(p *os.Process, do func() error) error {
	if err := p.Signal(syscall.SIGSTOP); err != nil {
		return err
	}
	return errors.Join(do(), p.Signal(syscall.SIGCONT))
}

// pauseFollower reads the whole log meanwhile, through a server that knows of the paused replica only by its silence.
// The first reading may also wait for an election, since the replica's server may lead NATS's list of streams.
func (c *clusterTrial) pauseFollower(ctx context.Context, leader int) error {
	return whilePaused(c.servers[(leader+1)%3].cmd.Process, func() error {
		var took [2]float64
		for i := range took {
			start := time.Now()
			if _, err := c.must(ctx, c.nodeStore((leader+2)%3), "", "verify"); err != nil {
				return err
			}
			took[i] = time.Since(start).Seconds()
		}
		fmt.Printf("  verify took %.1f s beside a paused follower, and then %.1f s\n", took[0], took[1])
		return nil
	})
}

func (c *clusterTrial) note(client int, called time.Time, o operation) {
	returned := time.Since(c.began)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.history = append(c.history, porcupine.Operation{ClientId: client, Input: o, Call: int64(called.Sub(c.began)), Return: int64(returned)})
}

// write sends each run until some node acknowledges it, as a CI job would. So every write has an end.
func (c *clusterTrial) write(ctx, working context.Context, client int) {
	for working.Err() == nil {
		r, called := c.sent.next(run{results: 2, samples: 2}), time.Now()
		for node := client; ctx.Err() == nil && time.Since(called) < 2*hang; node++ {
			attempt, cancel := context.WithTimeout(ctx, 3*time.Second)
			s, err := c.nodes[node%len(c.nodes)].Load(), errors.New("it is down")
			if s != nil {
				err = s.post(attempt, r)
			}
			cancel()
			if err == nil {
				c.sent.acknowledge(r)
				c.note(client, called, operation{true, r.key})
				break
			}
			time.Sleep(50 * time.Millisecond)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (c *clusterTrial) ask(ctx context.Context, node int, question func(*ledger.Client) error) error {
	s := c.nodes[node].Load()
	if s == nil {
		return errors.New("it is down")
	}
	client, err := ledger.Dial(ctx, s.url, ledger.DialOptions{RetryFor: -1})
	if err != nil {
		return err
	}
	return errors.Join(question(client), client.Close())
}

// read stays with its node. A read that fails says nothing.
func (c *clusterTrial) read(ctx context.Context, node int) {
	for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		_ = c.ask(ctx, node, func(l *ledger.Client) error {
			called := time.Now()
			newest, err := l.Runs(ctx, ledger.Scope{Project: project}, ledger.RunFilter{Limit: 1})
			if err == nil {
				c.note(len(c.nodes)+node, called, operation{run: append(newest, ledger.RunSummary{})[0].Key})
			}
			return err
		})
	}
}

// judge holds every node to the same sound log with each run once, and the history to being linearizable in that log's order.
func (c *clusterTrial) judge(ctx context.Context, done []string) error {
	var logs []string
	place := map[string]int{}
	for i := range c.nodes {
		err := c.ask(ctx, i, func(l *ledger.Client) error {
			v, err := l.Verify(ctx, ledger.VerifyOptions{Projections: true})
			if err != nil || !v.OK {
				return errors.Join(err, fmt.Errorf("it does not verify: %+v", v))
			}
			all, err := l.Runs(ctx, ledger.Scope{Project: project}, ledger.RunFilter{})
			for n, r := range all {
				place[r.Key] = len(all) - n
			}
			if len(all) != len(c.sent.sent) || len(all) != len(c.sent.acknowledged) || v.Events != uint64(len(all))*all[0].Tally.Events {
				return errors.Join(err, fmt.Errorf("it has %d runs in %d events, of %d sent and %d acknowledged", len(all), v.Events, len(c.sent.sent), len(c.sent.acknowledged)))
			}
			logs = append(logs, v.Head.String())
			return err
		})
		if err != nil {
			return fmt.Errorf("node %d, after %q: %w", i, done, err)
		}
	}
	if len(slices.Compact(logs)) != 1 {
		return fmt.Errorf("after %q the nodes have the heads %q", done, logs)
	}
	// The state is how many runs the log has.
	log := porcupine.Model{Init: func() any { return 0 }, Step: func(state, input, _ any) (bool, any) {
		o, size := input.(operation), state.(int)
		if o.writes {
			size++
		}
		at, known := place[o.run]
		return at == size && (known || o.run == ""), size
	}}
	if result := porcupine.CheckOperationsTimeout(log, c.history, hang); result != porcupine.Ok {
		return fmt.Errorf("after %q the history of %d operations is not shown to be linearizable: %s", done, len(c.history), result)
	}
	fmt.Printf("With %s: %d writes and %d reads are linearizable, through %s.\n", c.flags[0], len(place), len(c.history)-len(place), strings.Join(done, ", "))
	return nil
}
