package ledger

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"time"

	"github.com/benchledger/benchledger/ledger/internal/folder"
)

// Connect is [Open] for a store that a server may hold: it returns a [*Client] of
// that server, with the rights of the store's owner, or else the [*Ledger]. While
// it waits for the store, it notices a server that takes it.
func Connect(ctx context.Context, dir string, o Options) (API, error) {
	if c := dialBeacon(ctx, dir, o); c != nil {
		return c, nil
	}
	waiting, stop := context.WithCancel(ctx)
	found := make(chan *Client, 1)
	go func() { found <- awaitServer(waiting, stop, dir, o) }()
	l, err := Open(waiting, dir, o)
	stop()
	switch c := <-found; {
	case c != nil && l == nil: // finding it ended the wait
		return c, nil
	case c != nil: // it has stopped since
		_ = c.Close() // which cannot fail
	case err != nil:
		return nil, err
	}
	_ = folder.RemoveBeacon(dir) // a killed server's; if it stays, it costs the next command a refused connection
	return l, nil
}

// awaitServer looks for a server until ctx ends, and ends it on finding one.
func awaitServer(ctx context.Context, stop context.CancelFunc, dir string, o Options) *Client {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(100 * time.Millisecond):
		}
		if c := dialBeacon(ctx, dir, o); c != nil {
			stop()
			return c
		}
	}
}

// dialBeacon returns nil unless a server of this very store answers.
func dialBeacon(ctx context.Context, dir string, o Options) *Client {
	beacon := folder.ReadBeacon(dir)
	if beacon == nil {
		return nil
	}
	certificate, err := x509.ParseCertificate(beacon.Certificate)
	if err != nil {
		return nil
	}
	// One quick curve: the handshake is paid by every command, and never leaves this computer.
	only := &tls.Config{RootCAs: x509.NewCertPool(), CurvePreferences: []tls.CurveID{tls.X25519}}
	only.RootCAs.AddCert(certificate)
	c, err := newClient(beacon.URL, DialOptions{Token: beacon.Secret, Author: o.Author, TLS: only, Notify: o.Notify})
	if err != nil || !c.local {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	c.shown, c.fleeting = beacon.PublicURL, true
	c, _ = c.greet(ctx, -1) // why it does not answer makes no difference
	return c
}
