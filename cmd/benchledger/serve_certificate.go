package main

import (
	"crypto/tls"
	"sync"
	"time"
)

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
