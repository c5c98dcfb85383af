package server

import (
	"context"
	"crypto/tls"
	"net"
	"sync"
	"time"
)

// lobby bounds the memory of the connections that no caller's share covers: those that are
// idle, are sending their headers, ask a light route or have been refused. When it is
// full, the one that has cost the most for the longest is closed. A client that sends its
// request at once is out of it too soon for that.
type lobby struct {
	mu      sync.Mutex
	present map[*guest]struct{}
	bytes   int64
}

const (
	lobbyBytes = 64 << 20
	// connectionBytes covers a connection's buffers and goroutines.
	connectionBytes = 32 << 10
	// headerGrowth is how much larger many short headers are once they are parsed.
	headerGrowth = 16
)

// guest is a connection. Its fields are under the lobby's lock; bytes is 0 outside the lobby.
type guest struct {
	*net.TCPConn
	lobby  *lobby
	since  time.Time
	bytes  int64
	closed bool
}

type lobbyListener struct {
	*net.TCPListener
	lobby *lobby
}

func withLobby(listener *net.TCPListener) net.Listener {
	return lobbyListener{listener, &lobby{present: map[*guest]struct{}{}}}
}

func (l lobbyListener) Accept() (net.Conn, error) {
	conn, err := l.AcceptTCP()
	if err != nil {
		return nil, err
	}
	g := &guest{TCPConn: conn, lobby: l.lobby}
	g.enter()
	return g, nil
}

type guestKey struct{}

func withGuest(ctx context.Context, conn net.Conn) context.Context {
	if secured, ok := conn.(*tls.Conn); ok {
		conn = secured.NetConn()
	}
	return context.WithValue(ctx, guestKey{}, conn)
}

func guestOf(ctx context.Context) *guest {
	g, _ := ctx.Value(guestKey{}).(*guest)
	return g
}

// enter puts the connection in the lobby as a newcomer.
func (g *guest) enter() {
	l := g.lobby
	l.mu.Lock()
	defer l.mu.Unlock()
	l.remove(g)
	if !g.closed {
		l.present[g], g.since = struct{}{}, time.Now()
		l.charge(g, connectionBytes)
	}
}

// leave returns what the connection has cost since it entered.
func (g *guest) leave() (bytes int64) {
	g.lobby.mu.Lock()
	defer g.lobby.mu.Unlock()
	bytes = g.bytes
	g.lobby.remove(g)
	return bytes
}

func (g *guest) Read(p []byte) (int, error) {
	n, err := g.TCPConn.Read(p)
	g.lobby.mu.Lock()
	defer g.lobby.mu.Unlock()
	if g.bytes > 0 {
		g.lobby.charge(g, headerGrowth*int64(n))
	}
	return n, err
}

func (g *guest) Close() error {
	g.lobby.mu.Lock()
	g.lobby.remove(g)
	g.closed = true
	g.lobby.mu.Unlock()
	return g.TCPConn.Close()
}

func (l *lobby) remove(g *guest) {
	delete(l.present, g)
	l.bytes -= g.bytes
	g.bytes = 0
}

func (l *lobby) charge(g *guest, bytes int64) {
	g.bytes += bytes
	l.bytes += bytes
	for l.bytes > lobbyBytes {
		var dearest *guest
		now, highest := time.Now(), -1.0
		for other := range l.present {
			if cost := float64(other.bytes) * now.Sub(other.since).Seconds(); cost > highest {
				dearest, highest = other, cost
			}
		}
		l.remove(dearest)
		dearest.closed = true
		_ = dearest.TCPConn.Close() // its next read or write fails, which ends the rest
	}
}
