package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"os/signal"
	"runtime/debug"
	"sync"
	"syscall"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/dashboard"
	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/server"
)

type serveFlags struct {
	options           server.Options
	maxBodyMiB        uint32
	maxMemoryMiB      uint32
	certFile, keyFile string
	logLevel          string
	cluster           clusterFlags
	feed              feedFlags
	backup            backupFlags
}

func (a *app) serveCommand() *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Share the ledger over HTTP",
		Long: `Serve the ledger, which is made if there is none: the dashboard at /, the API under
/api/v1, /healthz and /metrics. Commands on the same store go through the server
unasked, and others reach it with --server.

On loopback, anyone on this computer may do anything until the first token is made.
From then on, on any other address and through a proxy, every request needs one;
see 'benchledger token create'.
The log of requests goes to standard error, as JSON with -o json.`,
		Example: `  benchledger serve
  curl --data-binary @bench.txt 'http://127.0.0.1:8470/api/v1/projects/codec/runs?machine=rack-7'
  benchledger serve --listen :8470 --tls-cert cert.pem --tls-key key.pem --public-read
  benchledger serve --backup /mnt/backups/ledger
  benchledger serve --webhooks hooks.toml --nats-listen 127.0.0.1:4222
  benchledger serve --nats nats://n1:4222,nats://n2:4222,nats://n3:4222`,
	}
	f, o := cmd.Flags(), &flags.options
	f.StringVar(&o.Address, "listen", server.DefaultAddress, "the `ADDR` to listen on; port 0 is any free one")
	f.BoolVar(&o.RequireTokens, "require-tokens", false, "do not start unless a token is in force, even on loopback")
	f.BoolVar(&o.PublicRead, "public-read", false, "let anyone read, and ask for tokens for all else")
	f.StringVar(&flags.certFile, "tls-cert", "", "serve HTTPS with the certificate chain in this PEM `FILE`")
	f.StringVar(&flags.keyFile, "tls-key", "", "the PEM `FILE` with the certificate's key")
	f.BoolVar(&o.PlainHTTP, "plain-http", false, "take tokens from other computers without TLS")
	f.Uint32Var(&flags.maxBodyMiB, "max-body", server.DefaultMaxBody>>20, "refuse a request of more than `MIB` mebibytes, unpacked")
	f.Uint32Var(&flags.maxMemoryMiB, "max-memory", 0, "let all requests together take `MIB` mebibytes (default: half of the memory, up to 4096)")
	f.IntVar(&o.MaxConcurrent, "max-concurrent", server.DefaultMaxConcurrent, "work on `N` requests at a time")
	f.DurationVar(&o.Timeout, "timeout", server.DefaultTimeout, "give up on a request after a `DURATION`")
	f.StringVar(&flags.logLevel, "log-level", "info", "log from this `LEVEL` up: debug, info, warn or error")
	flags.backup.register(cmd)
	flags.feed.register(cmd)
	flags.cluster.register(cmd)
	completeFlag(cmd, "log-level", fixedChoices("debug", "info", "warn", "error"))
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	return a.command(cmd, func(ctx context.Context, _ []string) error {
		options, err := flags.resolve(ctx, a)
		if err != nil {
			return err
		}
		cluster, err := flags.cluster.resolve()
		if err != nil {
			return err
		}
		flags.feed.clustered = cluster != nil
		flags.feed.webhooks, err = readWebhooks(flags.feed.webhooksFile, options.Store)
		if err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop) // a second signal does not wait for requests
		l, err := openToServe(ctx, options, cluster)
		if err != nil {
			return err
		}
		stopBackup, err := flags.backup.start(ctx, l, &options)
		if err == nil {
			err = errors.Join(a.serve(ctx, l, options, &flags.feed), stopBackup())
		}
		return errors.Join(err, l.Close())
	})
}

func (f *serveFlags) resolve(ctx context.Context, a *app) (o server.Options, err error) {
	o = f.options
	o.Tasks = map[string]func() bool{}
	var level slog.Level
	switch {
	case a.serverFlag != "":
		return o, errors.New("serve needs a store, not --server; to choose its address, give --listen")
	case f.maxBodyMiB == 0 || o.MaxConcurrent <= 0 || o.Timeout <= 0:
		return o, errors.New("--max-body, --max-concurrent and --timeout must be above zero")
	case f.maxMemoryMiB != 0 && f.maxMemoryMiB < server.LeastMemory>>20:
		return o, fmt.Errorf("--max-memory must be %d or more", server.LeastMemory>>20)
	case level.UnmarshalText([]byte(f.logLevel)) != nil:
		return o, errors.New("--log-level: choose debug, info, warn or error")
	}
	if f.certFile != "" || f.keyFile != "" {
		c := &certificateFiles{certFile: f.certFile, keyFile: f.keyFile}
		if _, err := c.get(nil); err != nil {
			return o, fmt.Errorf("--tls-cert %s and --tls-key %s: %w", f.certFile, f.keyFile, err)
		}
		o.TLS, o.Tasks["certificate"] = &tls.Config{GetCertificate: c.get}, c.failing
	}
	p, err := a.locate(ctx)
	if err != nil {
		return o, err
	}
	o.MaxMemory = cmp.Or(int64(f.maxMemoryMiB)<<20, fitMemory())
	o.Store, o.MaxBody, o.Version = p.store, int64(f.maxBodyMiB)<<20, version()
	o.Logger = slog.New(slog.NewTextHandler(a.stderr, &slog.HandlerOptions{Level: level}))
	if a.format == report.JSON {
		o.Logger = slog.New(slog.NewJSONHandler(a.stderr, &slog.HandlerOptions{Level: level}))
	}
	return o, nil
}

func openToServe(ctx context.Context, o server.Options, cluster *ledger.Cluster) (*ledger.Ledger, error) {
	options := environmentOptions()
	options.Create, options.Cluster, options.Notify = true, cluster, func(message string) { o.Logger.Warn(message) }
	opened, err := ledger.Connect(ctx, o.Store, options)
	if other, served := opened.(*ledger.Client); served {
		return nil, errors.Join(fmt.Errorf("the ledger at %s is served already, at %s", o.Store, other.URL()), other.Close())
	}
	l, _ := opened.(*ledger.Ledger)
	return l, err
}

func (a *app) serve(ctx context.Context, l *ledger.Ledger, o server.Options, feed *feedFlags) error {
	// Projections that need rebuilding are rebuilt now: no request's time limit is meant for that.
	if _, err := l.Position(ctx, ledger.AsOf{}); err != nil && l.Damage() == nil {
		return err
	}
	if d := l.Damage(); d != nil {
		o.Logger.Error("writes are refused", "cause", d, "advice", damageAdvice)
	}
	o.Pages = dashboard.New(l)
	var s *server.Server
	natsURL, stopFeed, err := feed.start(ctx, l, &o)
	if err == nil {
		defer stopFeed()
		s, err = server.Listen(ctx, l, o)
	}
	if errors.Is(err, server.ErrNoTokens) {
		return fmt.Errorf("%w; make one with 'benchledger token create NAME --role admin'", err)
	}
	if err != nil {
		return err
	}
	if natsURL != "" {
		o.Logger.Info("serving verdict events to NATS clients", "url", natsURL)
	}
	if err := a.print(report.Serving(o.Store, s.URL(), natsURL)); err != nil {
		o.Logger.Warn("cannot print the address", "cause", err)
	}
	return s.Serve(ctx)
}

// certificateFiles follows a certificate that is renewed on disk, so that a server does not outlive it.
type certificateFiles struct {
	certFile, keyFile string

	mu      sync.Mutex
	current *tls.Certificate
	readAt  time.Time
}

// get reads the files at most once a second. While they are unsound, as halfway
// through a renewal, the last sound certificate serves.
func (c *certificateFiles) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.readAt) < time.Second {
		return c.current, nil
	}
	switch read, err := tls.LoadX509KeyPair(c.certFile, c.keyFile); {
	case err == nil:
		c.current = &read
	case c.current == nil:
		return nil, err
	}
	c.readAt = time.Now()
	return c.current, nil
}

// failing reports whether the certificate that is served has expired.
func (c *certificateFiles) failing() bool {
	served, err := c.get(nil)
	return err != nil || time.Now().After(served.Leaf.NotAfter)
}

// fitMemory returns the default of --max-memory: half of what the process may use. It
// also has garbage collected before that would fill the other half.
func fitMemory() int64 {
	const largestDefault = 4 << 30
	available := uint64(debug.SetMemoryLimit(-1)) // GOMEMLIMIT, or no limit
	for _, source := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup, dataLimit} {
		if limit, err := source(); err == nil && limit > 0 {
			available = min(available, limit)
		}
	}
	if available == math.MaxInt64 {
		return server.DefaultMaxMemory
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(available / 5 * 3))
	}
	return int64(min(max(available/2, server.LeastMemory), largestDefault))
}
