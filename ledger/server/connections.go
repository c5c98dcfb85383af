package server

import (
	"context"
	"crypto/tls"
	"net"
	"sync"
	"time"
)

// budget bounds the memory of the connections that no caller is charged for: those that are idle,
// are sending their headers, ask a light route or have been refused. When it is spent, the connection that
// has cost the most for the longest is closed. A client that sends its request at once is never that one.
type budget struct {
	mu      sync.Mutex
	present map[*connection]struct{}
	bytes   int64
}

const (
	connectionBudgetBytes = 64 << 20
	// connectionBytes covers a connection's buffers and goroutines.
	connectionBytes = 32 << 10
	// headerGrowth is how much larger many short headers are once they are parsed.
	headerGrowth = 16
)

// connection counts against a budget unless its bytes are 0. Its fields are under the budget's lock.
type connection struct {
	*net.TCPConn
	budget *budget
	since  time.Time
	bytes  int64
	closed bool
}

type budgetListener struct {
	*net.TCPListener
	budget *budget
}

func withBudget(listener *net.TCPListener) net.Listener {
	return budgetListener{listener, &budget{present: map[*connection]struct{}{}}}
}

func (b budgetListener) Accept() (net.Conn, error) {
	conn, err := b.AcceptTCP()
	if err != nil {
		return nil, err
	}
	c := &connection{TCPConn: conn, budget: b.budget}
	c.enter()
	return c, nil
}

type connectionKey struct{}

func withConnection(ctx context.Context, conn net.Conn) context.Context {
	if secured, ok := conn.(*tls.Conn); ok {
		conn = secured.NetConn()
	}
	return context.WithValue(ctx, connectionKey{}, conn)
}

func connectionOf(ctx context.Context) *connection {
	c, _ := ctx.Value(connectionKey{}).(*connection)
	return c
}

// enter charges the connection to the budget, as a new one.
func (c *connection) enter() {
	b := c.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	b.remove(c)
	if !c.closed {
		b.present[c], c.since = struct{}{}, time.Now()
		b.charge(c, connectionBytes)
	}
}

// leave takes the connection off the budget, and returns what it has cost since it entered.
func (c *connection) leave() (bytes int64) {
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	bytes = c.bytes
	c.budget.remove(c)
	return bytes
}

func (c *connection) Read(p []byte) (int, error) {
	n, err := c.TCPConn.Read(p)
	c.budget.mu.Lock()
	defer c.budget.mu.Unlock()
	if c.bytes > 0 {
		c.budget.charge(c, headerGrowth*int64(n))
	}
	return n, err
}

func (c *connection) Close() error {
	c.budget.mu.Lock()
	c.budget.remove(c)
	c.closed = true
	c.budget.mu.Unlock()
	return c.TCPConn.Close()
}

func (b *budget) remove(c *connection) {
	delete(b.present, c)
	b.bytes -= c.bytes
	c.bytes = 0
}

func (b *budget) charge(c *connection, bytes int64) {
	c.bytes += bytes
	b.bytes += bytes
	for b.bytes > connectionBudgetBytes {
		var costliest *connection
		now, highest := time.Now(), -1.0
		for other := range b.present {
			if cost := float64(other.bytes) * now.Sub(other.since).Seconds(); cost > highest {
				costliest, highest = other, cost
			}
		}
		b.remove(costliest)
		costliest.closed = true
		_ = costliest.TCPConn.Close() // its next read or write fails, which ends the rest
	}
}
