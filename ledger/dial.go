package ledger

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/klauspost/compress/gzip"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger/internal/wire"
)

// DialOptions configure [Dial]. The zero value suits a server on loopback.
type DialOptions struct {
	// Token is the secret of a token.
	Token string
	// Author goes on events that name none, unless a token names the author.
	Author string
	// TLS replaces the default configuration, as to trust a private authority.
	TLS *tls.Config
	// RetryFor is how long a request is tried again while the server is busy or
	// away. The default is 30 seconds; a negative one means a single try.
	RetryFor time.Duration
	// Notify is told when a request has to be tried again.
	Notify func(message string)
}

// Client is a ledger behind a server. It is safe for concurrent use.
//
// A request that meets a busy server or a broken connection is sent again. That
// is safe for appends too: the ledger knows the batch, and if the first try was
// stored, the receipt counts its events as duplicates.
type Client struct {
	queries
	options DialOptions
	base    string
	// shown is the server's URL as people know it.
	shown string
	local bool
	// neverRetry is for a store's owner port, whose address changes when the server restarts.
	neverRetry bool
	http       *http.Client
	damage     atomic.Pointer[Damage]
	closed     atomic.Bool
}

// Dial connects to the server at a URL such as https://bench.example.org, and
// checks that it is one and that it takes the token.
func Dial(ctx context.Context, address string, o DialOptions) (*Client, error) {
	c, err := newClient(address, o)
	if err != nil {
		return nil, err
	}
	// An address that has never answered is more often wrong than restarting.
	return c.checkServer(ctx, min(c.options.RetryFor, 2*time.Second))
}

func newClient(address string, o DialOptions) (*Client, error) {
	u, err := url.Parse(address)
	// A password with a "/" in it parses as a port and a path, so any "@" is refused.
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" || strings.Contains(address, "@") || u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("the server's URL must look like https://bench.example.org or http://127.0.0.1:8470, with no password or query")
	}
	o.Token = strings.TrimSpace(o.Token)
	if strings.ContainsFunc(o.Token, func(c rune) bool { return c <= ' ' || c > '~' }) {
		return nil, fmt.Errorf("%w: the token has characters that no token has", ErrUnauthorized)
	}
	o.RetryFor = cmp.Or(o.RetryFor, 30*time.Second)
	if o.Notify == nil {
		o.Notify = func(string) {}
	}
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, TLSClientConfig: o.TLS.Clone(), TLSHandshakeTimeout: 10 * time.Second,
		MaxIdleConnsPerHost: 128, IdleConnTimeout: time.Minute, ExpectContinueTimeout: 15 * time.Second,
	}
	c := &Client{options: o, base: strings.TrimSuffix(strings.TrimRight(u.String(), "/"), wire.Root), local: wire.IsLoopback(u.Hostname())}
	transport.DisableCompression, c.shown = c.local, c.base
	c.server = c
	// A redirect would turn a write into a read, or take the token elsewhere.
	c.http = &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return c, nil
}

// checkServer makes sure that a benchledger server answers and takes the token. If not, it closes the client.
func (c *Client) checkServer(ctx context.Context, retryFor time.Duration) (*Client, error) {
	silence := fmt.Errorf("the server at %s does not answer", c.shown)
	ctx, cancel := context.WithTimeoutCause(ctx, retryFor+20*time.Second, silence)
	defer cancel()
	hello, err := fetch[wire.Hello](ctx, c, exchange{path: wire.Root, retryFor: retryFor})
	if err == nil && hello.Product != wire.Product {
		err = fmt.Errorf("%s is not a benchledger server", c.shown)
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// URL returns the server's address.
func (c *Client) URL() string { return c.shown }

// Close releases the client's connections. The server carries on.
func (c *Client) Close() error {
	c.closed.Store(true)
	c.http.CloseIdleConnections()
	return nil
}

// Damage returns the damage that the server knew of at its last answer, or nil.
func (c *Client) Damage() *Damage { return c.damage.Load() }

// exchange is one request.
type exchange struct {
	method, path  string
	params        wire.Params
	body          []byte
	media, accept string
	// once is for a request that must not be repeated if it may have arrived.
	once bool
	// retryFor replaces the client's.
	retryFor time.Duration
}

// fetch reads an answer in JSON. One that breaks off is asked for again.
func fetch[T any](ctx context.Context, c *Client, x exchange) (answer T, err error) {
	text, err := c.download(ctx, x)
	if err != nil {
		return answer, err
	}
	if answer, err = wire.Unmarshal[T](text); err != nil {
		return answer, fmt.Errorf("%s does not answer as a benchledger server does: %w", c.shown, err)
	}
	return answer, nil
}

func (c *Client) download(ctx context.Context, x exchange) (whole []byte, err error) {
	err = c.send(ctx, x, func(body io.Reader) (err error) {
		whole, err = io.ReadAll(body)
		if err != nil {
			return transient{error: fmt.Errorf("the answer of %s breaks off: %w", c.shown, err)}
		}
		return nil
	})
	return whole, err
}

// transient is a failure that another try may not meet.
type transient struct {
	error
	// notActedOn says that the server turned the request away before acting on it.
	notActedOn bool
	wait       time.Duration
}

// send makes a request, and makes it again while it fails in a way that may pass. The time for that
// counts from the first failure, and not from the start as in [backoff.Retry]: a request may itself take long.
func (c *Client) send(ctx context.Context, x exchange, read func(io.Reader) error) error {
	header := c.header(&x)
	pauses := backoff.ExponentialBackOff{InitialInterval: 50 * time.Millisecond, MaxInterval: 2 * time.Second, Multiplier: 2, RandomizationFactor: 0.5}
	var deadline time.Time
	for {
		err := c.try(ctx, &x, header, read)
		if err != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		failure, mayPass := errors.AsType[transient](err)
		if !mayPass {
			return err
		}
		first, pause := deadline.IsZero(), failure.wait+pauses.NextBackOff()
		if first {
			deadline = time.Now().Add(cmp.Or(x.retryFor, c.options.RetryFor))
		}
		if (x.once && !failure.notActedOn) || time.Until(deadline) < pause {
			return failure.error
		}
		if first && x.retryFor == 0 {
			c.options.Notify(failure.Error() + "; trying again")
		}
		sleep(ctx, pause)
	}
}

// header also compresses the body, where that saves more than it costs.
func (c *Client) header(x *exchange) http.Header {
	h := http.Header{"Accept": {cmp.Or(x.accept, wire.JSON)}, "User-Agent": {wire.Product}}
	if c.options.Token != "" {
		h.Set("Authorization", "Bearer "+c.options.Token)
	}
	if c.options.Author != "" {
		h.Set(wire.AuthorHeader, url.PathEscape(c.options.Author))
	}
	if x.media != "" {
		h.Set("Content-Type", x.media)
	}
	if len(x.body) > 1<<20 { // a refusal then comes before the upload, not in the middle of it
		h.Set("Expect", "100-continue")
	}
	if len(x.body) > 1<<10 && !c.local {
		var packed bytes.Buffer
		w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is valid
		if _, err := w.Write(x.body); errors.Join(err, w.Close()) == nil {
			x.body = packed.Bytes()
			h.Set("Content-Encoding", "gzip")
		}
	}
	return h
}

func (c *Client) try(ctx context.Context, x *exchange, header http.Header, read func(io.Reader) error) error {
	if c.closed.Load() {
		return ErrClosed
	}
	request, err := http.NewRequestWithContext(ctx, x.method, c.base+x.path, bytes.NewReader(x.body))
	if err != nil {
		return err
	}
	request.Header, request.URL.RawQuery = header, x.params.Encode()
	response, err := c.http.Do(request)
	if err != nil {
		err = fmt.Errorf("cannot reach the server at %s: %w", c.shown, cmp.Or(errors.Unwrap(err), err))
		if errors.As(err, new(*tls.CertificateVerificationError)) || errors.Is(err, http.ErrSchemeMismatch) || c.neverRetry {
			return err
		}
		return transient{error: err}
	}
	defer func() { _ = response.Body.Close() }() // only read
	c.noteDamage(response.Header.Get(wire.DamageHeader))
	if response.StatusCode/100 != 2 {
		return c.refusal(response)
	}
	err = read(response.Body)
	if p, ends := err.(*Problem); ends { //nolint:errorlint // a visitor's own errors are passed on as they are
		return received{p}
	}
	return err
}

func (c *Client) noteDamage(header string) {
	var damage *Damage
	if text, err := url.PathUnescape(header); err == nil && text != "" {
		damage, _ = wire.Unmarshal[*Damage]([]byte(text)) // writes are refused with it, however this reads
	}
	c.damage.Store(damage)
}

func (c *Client) refusal(response *http.Response) error {
	text, _ := io.ReadAll(io.LimitReader(response.Body, 16<<20)) // the status says enough without it
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16)
	wait := time.Duration(seconds) * time.Second
	if p, err := wire.Unmarshal[Problem](text); err == nil && wire.Statuses[p.Code] != 0 {
		if p.Code == wire.Busy || p.Code == wire.Unavailable {
			return transient{received{&p}, p.Code == wire.Busy, wait}
		}
		return received{&p}
	}
	err := fmt.Errorf("%s answered %s, and not as a benchledger server does: %.120q", c.shown, response.Status,
		cmp.Or(events.SafeURL(response.Header.Get("Location")), string(bytes.TrimSpace(text))))
	switch response.StatusCode {
	case http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout: // a proxy's
		return transient{error: err, wait: wait}
	}
	return err
}

func asking(asOf AsOf, params wire.Params, segments ...string) exchange {
	return exchange{path: wire.Path(segments...), params: append(params, asOf.param())}
}

// asForm moves parameters to the body, since a policy or a base's ancestors may not fit in a URL.
func (x exchange) asForm() exchange {
	return exchange{method: http.MethodPost, path: x.path, body: []byte(x.params.Encode()), media: "application/x-www-form-urlencoded"}
}

func postJSON[Answer, Body any](ctx context.Context, c *Client, x exchange, body Body) (answer Answer, err error) {
	if x.body, err = wire.Marshal(body); err != nil {
		return answer, err
	}
	x.method, x.media = http.MethodPost, wire.JSON
	return fetch[Answer](ctx, c, x)
}

func postBatches[Answer any](ctx context.Context, c *Client, x exchange, batches ...*events.Batch) (answer Answer, err error) {
	for _, b := range batches {
		if x.body, err = b.AppendBinary(x.body); err != nil {
			return answer, err
		}
	}
	x.method, x.media = http.MethodPost, wire.Batches
	return fetch[Answer](ctx, c, x)
}
