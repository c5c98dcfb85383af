package relay

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// Listener is a NATS server that has one stream, of verdict events. It is not the
// server of the log, so its clients have no way there, whatever their permissions.
type Listener struct {
	*Stream
	server *server.Server
	conn   *nats.Conn
	// secret admits our own connection, and admit any other.
	secret string
	admit  func(token string) bool

	mu sync.Mutex
	// clients has the ids of the connections of each token.
	clients map[string][]uint64
	fault   string
}

// A token has at most a quarter of the connections, and so have all clients without one together.
const maxClients, maxClientsPerToken = 4096, 1024

// Listen starts a server that keeps its stream in dir. admit says whether a client's token, or password, may read.
func Listen(ctx context.Context, address, dir, name, subjects string, config *tls.Config, admit func(token string) bool) (*Listener, error) {
	host, portText, err := net.SplitHostPort(address)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if err != nil || portErr != nil {
		return nil, fmt.Errorf("%.80q is not an address such as 127.0.0.1:4222", address)
	}
	l := &Listener{Stream: NewStream(nil, name, subjects, 1), secret: rand.Text(), admit: admit, clients: map[string][]uint64{}}
	// NATS checks no permission for a request's reply subject, so a reader could have an answer
	// sent into the stream. But it keeps this prefix for itself, and refuses it as a reply.
	l.inlet = "_R_."
	l.server, err = server.NewServer(&server.Options{
		ServerName: "benchledger-verdicts", Host: cmp.Or(host, "0.0.0.0"), Port: cmp.Or(int(port), server.RANDOM_PORT), NoSigs: true,
		JetStream: true, StoreDir: dir, SyncAlways: true, DisableJetStreamBanner: true, JetStreamMaxStore: 1 << 60, JetStreamMaxMemory: 1 << 20,
		MaxPayload: 8 << 20, MaxConn: maxClients, TLSConfig: config, CustomClientAuthentication: l,
	})
	if err != nil {
		return nil, err
	}
	l.server.SetLogger(faultLog{l}, false, false)
	l.server.Start()
	if err := l.connect(ctx); err != nil {
		l.Close()
		return nil, fmt.Errorf("listen for NATS clients on %s: %w", address, err)
	}
	return l, nil
}

func (l *Listener) connect(ctx context.Context) (err error) {
	if l.server.Addr() == nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		return errors.New(l.fault)
	}
	if l.conn, err = nats.Connect("", nats.InProcessServer(l.server), nats.Token(l.secret), nats.NoReconnect(), nats.CustomInboxPrefix("_RELAY")); err != nil {
		return err
	}
	l.JS, err = jetstream.New(l.conn)
	if err == nil {
		_, err = l.Open(ctx)
	}
	return err
}

// Addr returns where the server listens.
func (l *Listener) Addr() net.Addr { return l.server.Addr() }

// Check is the server's authentication. Readers may make, use and delete consumers, and nothing else.
func (l *Listener) Check(c server.ClientAuthentication) bool {
	token := cmp.Or(c.GetOpts().Token, c.GetOpts().Password)
	if subtle.ConstantTimeCompare([]byte(token), []byte(l.secret)) == 1 {
		return true
	}
	if c.Kind() != server.CLIENT || !l.admit(token) {
		return false
	}
	const api = "$JS.API."
	c.RegisterUser(&server.User{Permissions: &server.Permissions{
		Publish: &server.SubjectPermission{Allow: []string{
			api + "INFO", api + "STREAM.NAMES", api + "STREAM.LIST", api + "STREAM.INFO." + l.Name, api + "STREAM.MSG.GET." + l.Name,
			api + "CONSUMER.*." + l.Name, api + "CONSUMER.*." + l.Name + ".>", api + "CONSUMER.DURABLE.CREATE." + l.Name + ".*",
			api + "CONSUMER.MSG.NEXT." + l.Name + ".*", "$JS.ACK.>", "$JS.FC.>",
		}},
		Subscribe: &server.SubjectPermission{Allow: []string{"_INBOX.>"}},
	}})
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.clients[token]) == maxClientsPerToken {
		return false
	}
	l.clients[token] = append(l.clients[token], c.GetID())
	return true
}

// DisconnectRevoked disconnects the clients whose tokens have been revoked, until ctx ends.
func (l *Listener) DisconnectRevoked(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
		for token, ids := range l.connected() {
			if !l.admit(token) {
				for _, id := range ids {
					_ = l.server.DisconnectClientByID(id) // it may have left meanwhile
				}
			}
		}
	}
}

// connected returns the clients by token, and forgets those that have left.
func (l *Listener) connected() map[string][]uint64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	byToken := map[string][]uint64{}
	for token, ids := range l.clients {
		l.clients[token] = slices.DeleteFunc(ids, func(id uint64) bool { return l.server.GetClient(id) == nil })
		if len(l.clients[token]) == 0 {
			delete(l.clients, token)
		} else {
			byToken[token] = slices.Clone(l.clients[token])
		}
	}
	return byToken
}

// Close stops the server.
func (l *Listener) Close() {
	if l.conn != nil {
		l.conn.Close()
	}
	l.server.Shutdown()
	l.server.WaitForShutdown()
}

// faultLog keeps why the server could not start, which it says nowhere else.
type faultLog struct{ *Listener }

func (f faultLog) Fatalf(format string, args ...any) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.fault = fmt.Sprintf(format, args...)
}

func (faultLog) Errorf(string, ...any)  {}
func (faultLog) Warnf(string, ...any)   {}
func (faultLog) Noticef(string, ...any) {}
func (faultLog) Debugf(string, ...any)  {}
func (faultLog) Tracef(string, ...any)  {}
