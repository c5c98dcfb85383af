package journal

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// streamName is that of the log of an unnamed ledger, and so of every embedded one.
const streamName = "BENCHLEDGER"

// timeout is well above the 4 to 9 seconds that a cluster takes to elect a leader.
const timeout = 30 * time.Second

// stream is the JetStream stream: in a cluster, or on a server inside this process that listens on no port.
type stream struct {
	name, subjects string
	replicas       int
	// server is nil in a cluster.
	server  *server.Server
	denials atomic.Int64

	// reading has a value for each message that has been asked for and has not come yet.
	reading chan struct{}

	log  *serverLog
	conn *nats.Conn
	js   jetstream.JetStream
	// handle is nil while the stream does not exist.
	handle jetstream.Stream
	// detour is set while reads avoid a silent replica.
	detour atomic.Pointer[detour]
	// sideStreams has the jetstream.Stream of each side stream that was read, by name.
	sideStreams sync.Map
}

// maxReads keeps the messages on their way to us, of 1 MiB each, well below the
// 64 MiB at which a cluster's server drops a connection.
const maxReads = 16

func newStream(ledger string) *stream {
	s := &stream{log: newServerLog(), reading: make(chan struct{}, maxReads)}
	s.name, s.subjects = Names(ledger)
	return s
}

// openStream starts a server. Unless it is durable, the caller must sync its files.
func openStream(ctx context.Context, dir string, durable bool) (*stream, error) {
	srv, err := server.NewServer(&server.Options{
		ServerName: "benchledger", DontListen: true, NoSigs: true,
		JetStream: true, StoreDir: dir, DisableJetStreamBanner: true,
		// Without this JetStream acknowledges first and syncs two minutes later.
		SyncAlways: durable,
		// The default cap, a share of the free disk, would refuse writes that fit.
		JetStreamMaxStore: 1 << 60, JetStreamMaxMemory: 64 << 20,
		// The only client is this process, which must never be cut off for being slow.
		MaxPending: 1 << 40, WriteDeadline: 365 * 24 * time.Hour,
	})
	if err != nil {
		return nil, err
	}
	s := newStream("")
	s.server = srv
	srv.SetLogger(s.log, false, false)
	srv.Start()
	if err := s.connect(ctx); err != nil {
		s.close()
		return nil, fmt.Errorf("start JetStream in %s: %w", dir, s.log.explain(err))
	}
	return s, nil
}

func (s *stream) connect(ctx context.Context) (err error) {
	if !s.server.JetStreamEnabled() {
		return errors.New("it did not start")
	}
	if s.conn, err = nats.Connect("", nats.InProcessServer(s.server), nats.Timeout(timeout), nats.NoReconnect()); err != nil {
		return err
	}
	return s.find(ctx)
}

// find sets the handle, if the stream exists.
func (s *stream) find(ctx context.Context) (err error) {
	if s.js, err = jetstream.New(s.conn, jetstream.WithDefaultTimeout(timeout)); err != nil {
		return err
	}
	handle, err := s.js.Stream(ctx, s.name)
	if err == nil {
		s.handle = handle
	} else if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	return nil
}

// create succeeds too if another node has just made the same stream.
func (s *stream) create(ctx context.Context) error {
	var handle jetstream.Stream
	err := s.retry(ctx, func(ctx context.Context) (err error) {
		handle, err = s.js.CreateStream(ctx, jetstream.StreamConfig{
			Name: s.name, Subjects: []string{s.subjects + ".log"}, Storage: jetstream.FileStorage, Replicas: s.replicas,
			DenyDelete: true, DenyPurge: true, AllowDirect: true,
			// Idempotency rests on digests in the log; a longer window only slows each start.
			Duplicates: 100 * time.Millisecond,
		})
		return err
	})
	if err != nil && s.replicas > 1 {
		return fmt.Errorf("create the log with %d replicas: %w", s.replicas, s.log.explain(err))
	} else if err != nil {
		return fmt.Errorf("create the log: %w", s.log.explain(err))
	}
	s.handle = handle
	return nil
}

// extent returns the last sequence number, and whether any before it are absent.
func (s *stream) extent(ctx context.Context) (last uint64, holes bool, err error) {
	if s.handle == nil {
		return 0, false, nil
	}
	err = s.retry(ctx, func(ctx context.Context) error {
		fresh, err := s.js.Stream(ctx, s.name) // the handle's own Info is not safe beside its reads
		if err != nil {
			return err
		}
		info := fresh.CachedInfo()
		if !fromLeader(info) {
			return errNoLeader
		}
		last, holes = info.State.LastSeq, info.State.Msgs != info.State.LastSeq
		return nil
	})
	return last, holes, err
}

// get returns nil for a message that is absent or that JetStream found corrupt.
func (s *stream) get(ctx context.Context, sequence uint64, limit time.Duration) ([]byte, error) {
	if s.handle == nil {
		return nil, nil
	}
	select {
	case s.reading <- struct{}{}:
		defer func() { <-s.reading }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	var msg *jetstream.RawStreamMsg
	var err error
	if s.server != nil {
		msg, err = s.handle.GetMsg(ctx, sequence)
	} else {
		msg, err = s.getReplicated(ctx, sequence, limit)
	}
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("read log entry %d: %w", sequence, s.log.explain(err))
	}
	return msg.Data, nil
}

// publish appends a message if the stream still ends at last, and returns after
// its fsync. Once begun it is not cancelled, so that its outcome is known.
func (s *stream) publish(ctx context.Context, data []byte, last uint64) error {
	send := s.publishOnce
	if s.server == nil {
		send = s.publishReplicated
	}
	err := send(context.WithoutCancel(ctx), data, last)
	if err != nil && !errors.Is(err, ErrMoved) {
		return fmt.Errorf("append to the log: %w", s.log.explain(err))
	}
	return err
}

func (s *stream) publishOnce(ctx context.Context, data []byte, last uint64) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	defer context.AfterFunc(s.log.broken, cancel)()
	_, err := s.js.Publish(ctx, s.subjects+".log", data, jetstream.WithExpectLastSequence(last))
	if cameSecond(err) {
		return ErrMoved
	}
	return err
}

// cameSecond reports whether a message was refused because another has taken its place.
func cameSecond(err error) bool {
	const whileAnotherIsInFlight = 10164
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && (refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || refusal.ErrorCode == whileAnotherIsInFlight)
}

func (s *stream) close() {
	if s != nil && s.conn != nil {
		s.conn.Close()
	}
	if s != nil && s.server != nil {
		s.server.Shutdown()
		s.server.WaitForShutdown()
	}
}

// serverLog keeps the server's last complaint, which names the cause (a full
// disk, say) of what its client sees only as a time-out.
type serverLog struct {
	mu   sync.Mutex
	last string
	// broken ends once the server's disk has failed it, after which it answers no write.
	broken context.Context
	breaks func()
}

func newServerLog() *serverLog {
	l := &serverLog{}
	l.broken, l.breaks = context.WithCancel(context.Background())
	return l
}

func (l *serverLog) explain(err error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.last == "" {
		return err
	}
	if l.broken.Err() != nil {
		return errors.New(l.last)
	}
	return fmt.Errorf("%w (%s)", err, l.last)
}

func (l *serverLog) Errorf(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.broken.Err() != nil { // what follows is only its effects
		return
	}
	l.last = fmt.Sprintf(format, args...)
	if strings.Contains(l.last, "Critical write error") {
		l.breaks()
	}
}

func (l *serverLog) Fatalf(format string, args ...any) { l.Errorf(format, args...) }
func (*serverLog) Warnf(string, ...any)                {}
func (*serverLog) Noticef(string, ...any)              {}
func (*serverLog) Debugf(string, ...any)               {}
func (*serverLog) Tracef(string, ...any)               {}
