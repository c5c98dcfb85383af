package journal

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
)

const (
	// A claim is renewed at each heartbeat, and lapses with its node after a lease.
	heartbeat, lease = 250 * time.Millisecond, 1500 * time.Millisecond
	released         = "released "
)

// turns lets a node that keeps losing the race to append ask the others to wait,
// without which a stream of small writes would starve a large one. It is a courtesy
// over plain NATS messages: safety rests on the expected sequence number alone.
type turns struct {
	conn    *nats.Conn
	subject string

	mu sync.Mutex
	// claims holds when each of the others' claims lapses. Their names sort by age.
	claims  map[string]time.Time
	changed chan struct{}
}

func newTurns(conn *nats.Conn, subject string) (*turns, error) {
	t := &turns{conn: conn, subject: subject, claims: map[string]time.Time{}, changed: make(chan struct{}, 1)}
	_, err := conn.Subscribe(subject, func(m *nats.Msg) {
		t.mu.Lock()
		defer t.mu.Unlock()
		if name, over := strings.CutPrefix(string(m.Data), released); over {
			delete(t.claims, name)
			signal(t.changed)
		} else {
			t.claims[name] = time.Now().Add(lease)
		}
	})
	return t, err
}

// Turn is one write's place among the nodes.
type Turn struct {
	turns *turns
	name  string
	stop  func()
}

// Turn returns that of a new write, which must be released.
func (j *Journal) Turn() *Turn { return &Turn{turns: j.turns} }

// Claim asks the other nodes to hold their writes until Release.
func (t *Turn) Claim() {
	if t.name != "" {
		return
	}
	t.name = fmt.Sprintf("%020d-%s", time.Now().UnixNano(), rand.Text())
	done := make(chan struct{})
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for {
			_ = t.turns.conn.Publish(t.turns.subject, []byte(t.name)) // a lost claim costs only another try
			select {
			case <-done:
				return
			case <-time.After(heartbeat):
			}
		}
	})
	t.stop = func() {
		close(done)
		renewing.Wait()
	}
}

// Wait returns once no other node has an older claim.
func (t *Turn) Wait(ctx context.Context) {
	for t.olderClaimExists() && ctx.Err() == nil {
		t.Claim()
		select {
		case <-t.turns.changed:
		case <-time.After(heartbeat):
		case <-ctx.Done():
		}
	}
}

func (t *Turn) olderClaimExists() (found bool) {
	t.turns.mu.Lock()
	defer t.turns.mu.Unlock()
	for name, lapses := range t.turns.claims {
		if time.Now().After(lapses) {
			delete(t.turns.claims, name)
		} else if t.name == "" || name < t.name {
			found = true
		}
	}
	return found
}

// Release ends any claim.
func (t *Turn) Release() {
	if t.stop != nil {
		t.stop()
		_ = t.turns.conn.Publish(t.turns.subject, []byte(released+t.name)) // or else it lapses
	}
}
