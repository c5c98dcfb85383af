package journal

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/folder"
)

// Cluster says where a replicated log is.
type Cluster struct {
	// URL lists some of the cluster's servers, separated by commas.
	URL string
	// Name tells apart the ledgers of one NATS account. It may be empty.
	Name string
	// Replicas is how many servers keep a new log. The default is 3.
	Replicas int
	// Options hold the credentials and the TLS settings.
	Options []nats.Option
}

// ErrUnavailable is wrapped when a cluster does not answer for as long as an
// election may take. A write may have been stored all the same, and is safe to send again.
var ErrUnavailable = errors.New("the NATS cluster is unavailable")

const (
	// clusterFile marks a store whose log is in a cluster, and names its stream.
	clusterFile = "cluster"
	// attemptTimeout is how long one request to a cluster may take before it is sent again.
	attemptTimeout = 2 * time.Second
	startTimeout   = 10 * time.Second
	// replicaTimeout is how long the replicas are asked for an entry before it counts as lost.
	replicaTimeout = 5 * time.Second
)

var ledgerName = regexp.MustCompile(`^[a-z0-9-]{0,40}$`)

// Names returns the prefix of a ledger's streams and that of its subjects.
func Names(ledger string) (stream, subjects string) {
	if ledger == "" {
		return streamName, "benchledger"
	}
	return streamName + "-" + ledger, "benchledger-" + ledger
}

// checkKind refuses to mix the two kinds of store, which would look like a lost log.
func (j *Journal) checkKind(c *Cluster, known Head) error {
	text, err := os.ReadFile(j.path(clusterFile))
	bound := strings.TrimSpace(string(text))
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case c == nil && bound != "":
		return fmt.Errorf("%s is a node of a ledger in a NATS cluster, and its server is not running: start 'benchledger serve --nats', set BENCHLEDGER_NATS, or give --server", j.dir)
	case c == nil:
		return nil
	case !ledgerName.MatchString(c.Name):
		return fmt.Errorf("%.60q cannot name a ledger: use up to 40 lower-case letters, digits and hyphens", c.Name)
	case bound == "" && known.Sequence > 0:
		return fmt.Errorf("%s has a log of its own: give the node a new folder, and move the ledger with 'benchledger backup DIR' and 'benchledger restore DIR --nats URL --store NEW'", j.dir)
	}
	if name, _ := Names(c.Name); bound != "" && bound != name {
		return fmt.Errorf("%s is a node of the stream %s, not of %s: give the node a new folder", j.dir, bound, name)
	}
	return nil
}

func (j *Journal) openCluster(ctx context.Context, c *Cluster) (err error) {
	if err := checkURLs(c.URL); err != nil {
		return err
	}
	s := newStream(c.Name)
	s.replicas, j.appended = cmp.Or(c.Replicas, 3), make(chan struct{}, 1)
	options := []nats.Option{
		nats.Name("benchledger"), nats.MaxReconnects(-1), nats.ReconnectWait(250 * time.Millisecond),
		nats.PingInterval(5 * time.Second), nats.NoEcho(), nats.CustomInboxPrefix("_LEDGER"), // out of readers' reach
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			s.log.Errorf("%v", err)
			if errors.Is(err, nats.ErrPermissionViolation) {
				s.denials.Add(1)
			}
		}),
	}
	// The servers may be starting together with us.
	s.conn, err = backoff.Retry(ctx, func() (*nats.Conn, error) {
		conn, err := nats.Connect(c.URL, append(options, c.Options...)...)
		if errors.Is(err, nats.ErrNoServers) {
			return nil, err
		}
		return conn, backoff.Permanent(err)
	}, backoff.WithBackOff(backoff.NewConstantBackOff(250*time.Millisecond)), backoff.WithMaxElapsedTime(startTimeout))
	if err != nil {
		return fmt.Errorf("connect to NATS: %w", err)
	}
	j.stream = s
	if s.conn.MaxPayload() < 1<<20 {
		return fmt.Errorf("the NATS server's max_payload is %d bytes; it must be 1 MiB or more", s.conn.MaxPayload())
	}
	if _, err = s.conn.Subscribe(s.subjects+".appended", func(*nats.Msg) { signal(j.appended) }); err != nil {
		return err
	}
	if j.turns, err = newTurns(s.conn, s.subjects+".turn"); err != nil {
		return err
	}
	if err := errors.Join(s.conn.Publish(s.subjects+".appended", nil), s.conn.Flush(), s.conn.LastError()); errors.Is(err, nats.ErrPermissionViolation) {
		return fmt.Errorf("the NATS user must be allowed the subjects %s.>: %w", s.subjects, err)
	}
	if err := s.retry(ctx, s.find); err != nil {
		return fmt.Errorf("look for the stream %s: %w", s.name, err)
	}
	if s.handle != nil {
		if err := checkDurable(&s.handle.CachedInfo().Config); err != nil {
			return fmt.Errorf("the stream %s cannot hold a ledger: %w", s.name, err)
		}
	}
	return folder.WriteFile(j.path(clusterFile), []byte(s.name+"\n"))
}

// checkURLs refuses what NATS would quote in an error, or take for a host although
// it is part of a password. A comma in a password splits the list too, so no item is shown alone.
func checkURLs(list string) error {
	for address := range strings.SplitSeq(list, ",") {
		address, cutOff := strings.TrimSpace(address), false
		if !strings.Contains(address, "://") {
			address, cutOff = "nats://"+address, strings.Contains(address, "@") && strings.Contains(list, "://")
		}
		u, err := url.Parse(address)
		if err != nil || cutOff || strings.Contains(u.Path+u.RawQuery+u.Fragment, "@") {
			return fmt.Errorf("%s is not a list of NATS URLs; in a password, percent-encode all but letters and digits", events.SafeURL(list))
		}
	}
	return nil
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func checkDurable(c *jetstream.StreamConfig) error {
	switch {
	case c.Storage != jetstream.FileStorage || c.PersistMode != jetstream.DefaultPersistMode:
		return errors.New("it does not write each message to disk")
	case c.Retention != jetstream.LimitsPolicy || c.MaxAge > 0 || c.MaxMsgsPerSubject > 0 || c.AllowRollup || c.AllowMsgTTL ||
		((c.MaxMsgs > 0 || c.MaxBytes > 0) && c.Discard == jetstream.DiscardOld):
		return errors.New("its limits let it drop old messages")
	case !c.DenyDelete || !c.DenyPurge:
		return errors.New("it allows messages to be deleted or purged")
	}
	return nil
}

// retry makes a request until it has a definite answer, through an election or a reconnection.
func (s *stream) retry(ctx context.Context, request func(context.Context) error) error {
	if s.server != nil {
		return request(ctx)
	}
	_, err := backoff.Retry(ctx, func() (none struct{}, _ error) {
		attempt, cancel := context.WithTimeout(ctx, attemptTimeout)
		defer cancel()
		denials := s.denials.Load()
		err := request(attempt)
		switch {
		case !isTransient(err) || ctx.Err() != nil:
			return none, backoff.Permanent(err)
		case s.denials.Load() != denials: // NATS answers a denied request with silence, and tells the connection
			return none, backoff.Permanent(s.log.explain(errors.New("the NATS user lacks a permission")))
		}
		return none, fmt.Errorf("%w: %s", ErrUnavailable, s.log.explain(err).Error())
	}, backoff.WithBackOff(backoff.NewConstantBackOff(50*time.Millisecond)), backoff.WithMaxElapsedTime(timeout))
	return err
}

// isTransient reports whether an error says only that the cluster could not answer just then.
func isTransient(err error) bool {
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		const clusterNotAvailable, noLeader, offline = 10008, 10009, 10118
		return refusal.ErrorCode == clusterNotAvailable || refusal.ErrorCode == noLeader || refusal.ErrorCode == offline || refusal.Code == 429
	}
	return slices.ContainsFunc([]error{
		errNoLeader, context.DeadlineExceeded, nats.ErrTimeout, nats.ErrNoResponders, jetstream.ErrNoStreamResponse,
		nats.ErrConnectionReconnecting, nats.ErrReconnectBufExceeded, nats.ErrDisconnected,
	}, func(known error) bool { return errors.Is(err, known) })
}

var (
	errNoLeader   = errors.New("the stream has no leader")
	errBadReplica = errors.New("the replica has a corrupt message")
)

// fromLeader reports whether a stream's state comes from its true leader. Without one, any replica answers. One that is
// cut off claims to lead for up to 20 seconds, so it counts only while it has heard from a majority too lately for them to have elected another.
func fromLeader(info *jetstream.StreamInfo) bool {
	const lease = 3 * time.Second // NATS beats each second, and elects after four at the earliest
	if info.Config.Replicas <= 1 {
		return true
	}
	if info.Cluster == nil || info.Cluster.Leader == "" {
		return false
	}
	heard := 1
	for _, peer := range info.Cluster.Replicas {
		if peer.Active > 0 && peer.Active < lease {
			heard++
		}
	}
	return heard > info.Config.Replicas/2
}

// detour is a handle whose reads go to the leader.
type detour struct {
	jetstream.Stream
	until time.Time
}

// getOnce asks any replica. A paused one swallows its share of the requests, so after a silence the leader is asked for a while.
func (s *stream) getOnce(ctx context.Context, sequence uint64) (*jetstream.RawStreamMsg, error) {
	const silence, while = 250 * time.Millisecond, 10 * time.Second
	d := s.detour.Load()
	if d == nil || time.Now().After(d.until) {
		brief, cancel := context.WithTimeout(ctx, silence)
		defer cancel()
		if msg, err := s.handle.GetMsg(brief, sequence); !errors.Is(err, context.DeadlineExceeded) {
			return msg, err
		}
		handle, err := s.js.Stream(ctx, s.name)
		if err != nil {
			return nil, err
		}
		handle.CachedInfo().Config.AllowDirect = false // which is how the handle chooses
		d = &detour{handle, time.Now().Add(while)}
		s.detour.Store(d)
	}
	msg, err := d.GetMsg(ctx, sequence)
	if err != nil || !intact(msg.Data) { // another replica may do better
		s.detour.Store(nil)
	}
	return msg, err
}

// getReplicated asks again for a message that one replica lacks, since requests are
// spread over them all: it may be behind, or damaged.
func (s *stream) getReplicated(ctx context.Context, sequence uint64, limit time.Duration) (*jetstream.RawStreamMsg, error) {
	pauses := &backoff.ExponentialBackOff{InitialInterval: time.Millisecond / 4, MaxInterval: limit / 50, Multiplier: 2}
	msg, err := backoff.Retry(ctx, func() (msg *jetstream.RawStreamMsg, err error) {
		err = s.retry(ctx, func(attempt context.Context) error {
			msg, err = s.getOnce(attempt, sequence)
			return err
		})
		switch {
		case errors.Is(err, jetstream.ErrMsgNotFound):
			return nil, err
		case err == nil && !intact(msg.Data):
			return msg, errBadReplica
		}
		return msg, backoff.Permanent(err)
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(limit))
	if errors.Is(err, errBadReplica) { // the caller reports it as damage
		return msg, nil
	}
	return msg, err
}

// publishReplicated sends the same message until it is known whether it is stored.
// The expected sequence number keeps it from being stored twice.
func (s *stream) publishReplicated(ctx context.Context, data []byte, last uint64) error {
	attempts := 0
	err := s.retry(ctx, func(attempt context.Context) error {
		attempts++
		err := s.publishOnce(attempt, data, last)
		if !errors.Is(err, ErrMoved) || attempts == 1 {
			return err
		}
		next, getErr := s.handle.GetMsg(attempt, last+1)
		switch {
		case errors.Is(getErr, jetstream.ErrMsgNotFound): // whichever message it is, it is still on its way
			return errNoLeader
		case getErr != nil:
			return getErr
		case bytes.Equal(next.Data, data):
			return nil
		}
		return err
	})
	if err == nil {
		_ = s.conn.Publish(s.subjects+".appended", nil) // the others also poll
	}
	return err
}

// Appended has a value when another node may have appended. It is nil without a cluster.
func (j *Journal) Appended() <-chan struct{} { return j.appended }

// JetStream returns the connection to the log's NATS, for streams that are kept beside it, and its replicas.
func (j *Journal) JetStream() (js jetstream.JetStream, replicas int) {
	if j.stream.handle != nil {
		replicas = j.stream.handle.CachedInfo().Config.Replicas
	}
	return j.stream.js, max(1, replicas)
}
