// Package server serves a ledger over HTTP: the API under /api/v1, /healthz, /metrics and pages.
//
// [Listen] binds a public port and, for a store, an owner's port on loopback, which local commands find
// through the store. [Server.Serve] then takes each request through these steps (dispatch.go):
//
//  1. Match. The path picks a route: a row of routes.go, or one of the ledger's queries.
//  2. Identify. A token, a cookie or the port says who the caller is, and the route's role whether
//     that is enough (access.go). Who may change what is decided later, in admission, with the write.
//  3. Receive. The whole body is read first, so that a slow client holds no turn (body.go).
//  4. Wait. The request takes a turn and the memory that it is likely to need (limits.go, memory.go).
//     Both come from pools, which keep one caller from shutting out the others (pool.go).
//  5. Answer. The handler's parameters are set from the query, and it calls the ledger. An error
//     becomes an RFC 9457 problem.
//
// Light routes, such as /healthz, skip steps 3 and 4. Connections that have not reached step 3 share
// one budget of memory (connections.go).
//
// The OpenAPI file is made from the routes. The package reaches the store only through package ledger.
package server

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/folder"
	"github.com/benchledger/benchledger/ledger/internal/wire"
)

// The defaults of [Options].
const (
	DefaultAddress       = "127.0.0.1:8470"
	DefaultMaxBody       = 128 << 20
	DefaultMaxMemory     = 1 << 30
	DefaultMaxConcurrent = 64
	DefaultTimeout       = 2 * time.Minute
)

// LeastMemory is the lowest [Options.MaxMemory] at which every route can answer.
const LeastMemory = 64 << 20

// Options configure [Listen]. The zero value serves loopback: to anyone on this
// computer until the ledger has had a token, and from then on to those who have one.
type Options struct {
	// Address is a host and a port, which may be 0. Beyond loopback, requests need tokens.
	Address string
	// RequireTokens makes them need tokens on loopback from the start, and so keeps a ledger that has none from being served.
	RequireTokens bool
	// PublicRead lets anyone ask, and implies RequireTokens for all else.
	PublicRead bool
	// TLS, if set, has the server's certificate.
	TLS *tls.Config
	// PlainHTTP takes tokens that come from other computers without TLS.
	PlainHTTP bool
	// Store, if set, is the ledger's folder. [ledger.Connect] then finds this server there.
	Store string

	// MaxBody bounds a request's body in bytes, before and after decompression.
	MaxBody int64
	// MaxMemory bounds, in bytes, what all requests together are estimated to take: a
	// quarter for receiving them, and the rest for their work.
	MaxMemory int64
	// MaxConcurrent bounds the requests in progress. Sixteen times as many may wait.
	MaxConcurrent int
	// Timeout bounds the time of a request.
	Timeout time.Duration

	// Tasks are the server's work in the background, by name, such as "backup". Each
	// reports whether it is failing, for /healthz and the metric benchledger_NAME_failing.
	Tasks map[string]func() (failing bool)
	// RefusedEvents, if set, counts the events that webhooks have passed over, for a metric.
	RefusedEvents func() uint64
	// Pages, if set, are served at /.
	Pages Pages
	// Logger gets a record of each request. The default is [slog.Default].
	Logger  *slog.Logger
	Version string
}

// ErrNoTokens is wrapped when a server would need tokens, and the ledger has none.
var ErrNoTokens = errors.New("the ledger has no tokens")

// Server is a ledger that listens.
type Server struct {
	ledger  *ledger.Ledger
	options Options
	routes  []route
	limits  *limits
	metrics *metrics
	public  *port
	ports   []*port
	// stopping ends when shutdown begins.
	stopping context.Context
	stop     context.CancelFunc
}

// port is a listener, and how its callers are identified.
type port struct {
	net.Listener
	url      string
	identify func(*http.Request) (caller, error)
}

// Listen binds the address. The caller must then call [Server.Serve], and close the ledger after that.
func Listen(ctx context.Context, l *ledger.Ledger, o Options) (*Server, error) {
	if o.MaxBody < 0 || o.MaxConcurrent < 0 || o.Timeout < 0 {
		return nil, errors.New("a limit cannot be negative")
	}
	o.Address, o.Logger, o.Version = cmp.Or(o.Address, DefaultAddress), cmp.Or(o.Logger, slog.Default()), cmp.Or(o.Version, "devel")
	o.MaxBody, o.MaxConcurrent = cmp.Or(o.MaxBody, DefaultMaxBody), cmp.Or(o.MaxConcurrent, DefaultMaxConcurrent)
	o.MaxMemory, o.Timeout = cmp.Or(o.MaxMemory, DefaultMaxMemory), cmp.Or(o.Timeout, DefaultTimeout)
	if o.MaxMemory < LeastMemory {
		return nil, fmt.Errorf("the limit on memory must be %s or more", size(LeastMemory))
	}
	address, err := net.ResolveTCPAddr("tcp", o.Address)
	if err != nil {
		return nil, fmt.Errorf("%q is not an address such as %s: %w", o.Address, DefaultAddress, err)
	}
	o.RequireTokens = o.RequireTokens || o.PublicRead || !address.IP.IsLoopback()
	if o.RequireTokens {
		if err := checkTokens(ctx, l, o.Address); err != nil {
			return nil, err
		}
	}
	hadTokens, err := l.EverHadTokens(ctx)
	if err != nil {
		return nil, err
	}
	o.RequireTokens = o.RequireTokens || hadTokens
	s := &Server{ledger: l, options: o, routes: routes(l), limits: newLimits(&o)}
	if o.Pages != nil {
		s.routes = withPages(s.routes)
	}
	s.metrics = newMetrics(s)
	s.stopping, s.stop = context.WithCancel(context.Background())
	if s.public, err = openPort(address, o.TLS, s.identify); err != nil {
		return nil, err
	}
	s.ports = []*port{s.public}
	if o.Store != "" {
		if err := s.openOwnerPort(); err != nil {
			return nil, errors.Join(fmt.Errorf("tell local commands of the server: %w", err), s.public.Close())
		}
	}
	if o.TLS == nil && !address.IP.IsLoopback() {
		o.Logger.Warn("serving without TLS", "takes_tokens_from_other_computers", o.PlainHTTP)
	}
	return s, nil
}

// checkTokens fails if an address that needs tokens could let nobody in.
func checkTokens(ctx context.Context, l *ledger.Ledger, address string) error {
	tokens, err := l.Tokens(ctx)
	if err == nil && !slices.ContainsFunc(tokens, func(t ledger.Token) bool { return t.RevokedAt.IsZero() }) {
		return fmt.Errorf("requests to %s would need tokens, and %w", address, ErrNoTokens)
	}
	return err
}

func openPort(address *net.TCPAddr, config *tls.Config, identify func(*http.Request) (caller, error)) (*port, error) {
	tcp, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, err
	}
	listener := withBudget(tcp)
	if config != nil {
		return &port{tls.NewListener(listener, config), "https://" + listener.Addr().String(), identify}, nil
	}
	return &port{listener, "http://" + listener.Addr().String(), identify}, nil
}

// URL returns where the server listens.
func (s *Server) URL() string { return s.public.url }

// grace is how long requests in progress have to finish at shutdown.
const grace = 25 * time.Second

// Serve answers until ctx ends. It then ends lasting streams, lets the other
// requests in progress finish, and returns.
func (s *Server) Serve(ctx context.Context) (err error) {
	var servers []*http.Server
	ended := make(chan error, len(s.ports))
	for _, p := range s.ports {
		server := &http.Server{
			Handler:           http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.dispatch(p, w, r) }),
			ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, ConnContext: withConnection,
			ErrorLog: slog.NewLogLogger(s.options.Logger.Handler(), slog.LevelWarn),
		}
		servers = append(servers, server)
		go func() { ended <- server.Serve(p) }()
	}
	s.options.Logger.Info("serving", "url", s.URL(), "api", wire.Root, "needs_tokens", s.options.RequireTokens, "public_read", s.options.PublicRead, "max_memory_mib", s.options.MaxMemory>>20)
	select {
	case <-ctx.Done():
	case err = <-ended:
	}
	s.options.Logger.Info("stopping")
	s.stop()
	if s.options.Store != "" { // commands now wait for the store itself
		err = errors.Join(err, folder.RemoveServerInfo(s.options.Store))
	}
	waiting, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	for _, server := range servers {
		if server.Shutdown(waiting) != nil {
			s.options.Logger.Warn("breaking off requests that did not finish", "grace", grace)
			err = errors.Join(err, server.Close())
		}
	}
	return err
}

// openOwnerPort lets in the commands that could open the store if we did not
// hold it. They have a port of their own, since the public one may be on another
// interface, or have a certificate that is not for loopback.
func (s *Server) openOwnerPort() error {
	loopback, secret := net.IPv4(127, 0, 0, 1), rand.Text()
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	template := &x509.Certificate{IPAddresses: []net.IP{loopback}, NotBefore: time.Unix(0, 0), NotAfter: time.Now().AddDate(100, 0, 0)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return err
	}
	config := &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}}}
	p, err := openPort(&net.TCPAddr{IP: loopback}, config, func(r *http.Request) (caller, error) {
		if given, _ := bearer(r); subtle.ConstantTimeCompare([]byte(given), []byte(secret)) != 1 {
			return caller{}, wire.Problemf(wire.Unauthorized, "this port is for the commands of the store's owner")
		}
		author, err := statedAuthor(r)
		return caller{Grant: ledger.Grant{Name: author, Role: ledger.RoleAdmin}, owner: true}, err
	})
	if err != nil {
		return err
	}
	if err := (folder.ServerInfo{PublicURL: s.URL(), URL: p.url, Secret: secret, Certificate: certificate}).Write(s.options.Store); err != nil {
		return errors.Join(err, p.Close())
	}
	s.ports = append(s.ports, p)
	return nil
}
