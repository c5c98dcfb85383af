package journal

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	streamName = "BENCHLEDGER"
	subject    = "benchledger.log"
	timeout    = 30 * time.Second
)

// stream is the JetStream stream, on a server inside this process that listens on no port.
type stream struct {
	server *server.Server
	log    *serverLog
	conn   *nats.Conn
	js     jetstream.JetStream
	// handle is nil while the stream does not exist.
	handle jetstream.Stream
}

func openStream(ctx context.Context, dir string) (*stream, error) {
	srv, err := server.NewServer(&server.Options{
		ServerName: "benchledger", DontListen: true, NoSigs: true,
		JetStream: true, StoreDir: dir, DisableJetStreamBanner: true,
		// Without this JetStream acknowledges first and syncs two minutes later.
		SyncAlways: true,
		// The default cap, a share of the free disk, would refuse writes that fit.
		JetStreamMaxStore: 1 << 60, JetStreamMaxMemory: 1 << 20,
	})
	if err != nil {
		return nil, err
	}
	s := &stream{server: srv, log: &serverLog{}}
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
	if s.js, err = jetstream.New(s.conn, jetstream.WithDefaultTimeout(timeout)); err != nil {
		return err
	}
	handle, err := s.js.Stream(ctx, streamName)
	if err == nil {
		s.handle = handle
	} else if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return err
	}
	return nil
}

func (s *stream) create(ctx context.Context) error {
	handle, err := s.js.CreateStream(ctx, jetstream.StreamConfig{
		Name: streamName, Subjects: []string{subject}, Storage: jetstream.FileStorage,
		DenyDelete: true, DenyPurge: true, AllowDirect: true,
		// Idempotency rests on digests in the log; a longer window only slows each start.
		Duplicates: 100 * time.Millisecond,
	})
	if err != nil {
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
	info, err := s.handle.Info(ctx)
	if err != nil {
		return 0, false, err
	}
	return info.State.LastSeq, info.State.Msgs != info.State.LastSeq, nil
}

// get returns nil for a message that is absent or that JetStream found corrupt.
func (s *stream) get(ctx context.Context, sequence uint64) ([]byte, error) {
	if s.handle == nil {
		return nil, nil
	}
	msg, err := s.handle.GetMsg(ctx, sequence)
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
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	_, err := s.js.Publish(ctx, subject, data, jetstream.WithExpectLastSequence(last))
	var refusal *jetstream.APIError
	if errors.As(err, &refusal) && refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence {
		return ErrMoved
	}
	if err != nil {
		return fmt.Errorf("append to the log: %w", s.log.explain(err))
	}
	return nil
}

func (s *stream) close() {
	if s.conn != nil {
		s.conn.Close()
	}
	s.server.Shutdown()
	s.server.WaitForShutdown()
}

// serverLog keeps the server's last complaint, which names the cause (a full
// disk, say) of what its client sees only as a time-out.
type serverLog struct {
	mu   sync.Mutex
	last string
}

func (l *serverLog) explain(err error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.last == "" {
		return err
	}
	return fmt.Errorf("%w (%s)", err, l.last)
}

func (l *serverLog) Errorf(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.last = fmt.Sprintf(format, args...)
}

func (l *serverLog) Fatalf(format string, args ...any) { l.Errorf(format, args...) }
func (*serverLog) Warnf(string, ...any)                {}
func (*serverLog) Noticef(string, ...any)              {}
func (*serverLog) Debugf(string, ...any)               {}
func (*serverLog) Tracef(string, ...any)               {}
