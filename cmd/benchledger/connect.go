package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/benchledger/benchledger/ledger"
)

// connect reaches the ledger: by the server that was named, by the one that holds the store, or directly.
func (a *app) connect(ctx context.Context, p *place, create bool) (ledger.API, error) {
	o := a.storeOptions(create)
	if p.server == "" {
		return ledger.Connect(ctx, p.store, o)
	}
	trust, err := clientTLS(cmp.Or(a.serverCAFlag, os.Getenv("BENCHLEDGER_SERVER_CA")))
	if err != nil {
		return nil, fmt.Errorf("--server-ca: %w", err)
	}
	client, err := ledger.Dial(ctx, p.server, ledger.DialOptions{Token: os.Getenv("BENCHLEDGER_TOKEN"), Author: o.Author, TLS: trust, Notify: o.Notify})
	if errors.As(err, new(x509.UnknownAuthorityError)) {
		err = fmt.Errorf("%w; name the authority's certificate with --server-ca", err)
	}
	if err != nil {
		return nil, err
	}
	return client, nil
}

// environmentOptions are those that a server shares with the other commands.
func environmentOptions() ledger.Options {
	wait, _ := time.ParseDuration(os.Getenv("BENCHLEDGER_LOCK_TIMEOUT")) // checkEnvironment has refused a malformed one
	return ledger.Options{SigningKey: os.Getenv("BENCHLEDGER_SIGNING_KEY"), LockTimeout: wait}
}

func checkEnvironment() error {
	text := os.Getenv("BENCHLEDGER_LOCK_TIMEOUT")
	if wait, err := time.ParseDuration(text); text != "" && (err != nil || wait <= 0) {
		return fmt.Errorf("BENCHLEDGER_LOCK_TIMEOUT is %.40q; give a duration such as 30s or 1h", text)
	}
	return nil
}

func (a *app) storeOptions(create bool) ledger.Options {
	o := environmentOptions()
	o.Create, o.Author, o.Progress = create, author(), a.progress.events
	o.Notify = func(message string) { a.say("note", "%s", message) }
	if url := os.Getenv("BENCHLEDGER_NATS"); url != "" { // the command is then a node for as long as it runs
		o.Cluster = &ledger.Cluster{URL: url}
	}
	return o
}

func withStoreAdvice(err error) error {
	if errors.Is(err, ledger.ErrNoLedger) {
		return fmt.Errorf("%w; make one with 'benchledger record FILE', or name another with --store", err)
	}
	return err
}

// clientTLS returns nil, which trusts the system's authorities, if there is no file.
func clientTLS(file string) (*tls.Config, error) {
	if file == "" {
		return nil, nil
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	config := &tls.Config{RootCAs: x509.NewCertPool()}
	if !config.RootCAs.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("%s holds no certificate in PEM form", file)
	}
	return config, nil
}
