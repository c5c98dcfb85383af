// Package webhook posts a ledger's verdict events to HTTP endpoints, signed as Standard Webhooks: in
// order, and at least once, with the event's id.
package webhook

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-json-experiment/json"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/folder"
	"github.com/benchledger/benchledger/projections/feed"
)

// Endpoint is where some events go.
type Endpoint struct {
	// Name keeps the endpoint's cursor, so it outlasts a change of URL.
	Name string
	URL  string
	// Secret is the signing key: whsec_ and then at least 24 bytes in base64.
	Secret string
	feed.Filter
	// From is where a new endpoint starts; nil is the present.
	From *feed.Cursor
}

// Sender delivers to one endpoint.
type Sender struct {
	endpoint Endpoint
	signer   *standardwebhooks.Webhook
	file     string
	client   http.Client
	failing  atomic.Bool
}

const (
	// minSecretBytes is what Standard Webhooks asks for.
	minSecretBytes = 24
	attemptTimeout = 15 * time.Second
	// Waits between attempts double from the first to the longest.
	firstWait, longestWait = 250 * time.Millisecond, 5 * time.Minute
)

var endpointName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

// New checks an endpoint. Its cursor is kept in a file in dir, which one process at a time may use.
func New(e Endpoint, dir string) (*Sender, error) {
	if !endpointName.MatchString(e.Name) {
		return nil, fmt.Errorf("the name %.70q must be up to 64 lower-case letters, digits, hyphens and underscores", e.Name)
	}
	if u, err := url.Parse(e.URL); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, errors.New("the url must start with https:// or http:// and a host") // it may hold a secret, so it is not shown
	}
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(e.Secret, "whsec_"))
	if err != nil || len(key) < minSecretBytes {
		return nil, fmt.Errorf(`the secret must be whsec_ and then at least %d bytes in base64, such as "whsec_$(openssl rand -base64 32)" prints`, minSecretBytes)
	}
	signer, err := standardwebhooks.NewWebhookRaw(key)
	if err != nil {
		return nil, err
	}
	s := &Sender{endpoint: e, signer: signer, file: filepath.Join(dir, e.Name+".cursor")}
	// Only the operator chooses where events go, so a redirection is a failure.
	s.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return s, e.Check()
}

// Begin fixes a new endpoint's cursor. Call it before the ledger takes writes, or some may precede the cursor.
func (s *Sender) Begin(ctx context.Context, l ledger.Watcher) error {
	if _, err := s.cursor(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(s.file), 0o700); err != nil {
		return err
	}
	if from := s.endpoint.From; from != nil {
		return s.save(*from)
	}
	return l.Watch(ctx, ledger.WatchOptions{NoFollow: true, Reached: s.save}, func(*feed.Event) error { return nil })
}

func (s *Sender) cursor() (c feed.Cursor, err error) {
	text, err := os.ReadFile(s.file)
	if err != nil {
		return c, err
	}
	if err := c.UnmarshalText(bytes.TrimSpace(text)); err != nil {
		return c, fmt.Errorf("%s: %w", s.file, err)
	}
	return c, nil
}

func (s *Sender) save(c feed.Cursor) error { return folder.WriteFile(s.file, []byte(c.String()+"\n")) }

// Run delivers until ctx ends. It never gives an event up: a failure is logged, and tried again.
func (s *Sender) Run(ctx context.Context, l ledger.Watcher, log *slog.Logger) {
	log = log.With("webhook", s.endpoint.Name)
	s.retry(ctx, log, func() error {
		if err := s.Begin(ctx, l); err != nil {
			return err
		}
		from, err := s.cursor()
		if err != nil {
			return err
		}
		following := func(feed.Cursor) error {
			s.failing.Store(false)
			return nil
		}
		return l.Watch(ctx, ledger.WatchOptions{Filter: s.endpoint.Filter, From: &from, Reached: following}, func(e *feed.Event) error {
			if !s.retry(ctx, log.With("event", e.ID), func() error { return s.post(ctx, e) }) {
				return ctx.Err()
			}
			return s.save(e.Cursor)
		})
	})
}

// Failing reports whether the sender is waiting to try something again.
func (s *Sender) Failing() bool { return s.failing.Load() }

// retry reports whether try succeeded before ctx ended.
func (s *Sender) retry(ctx context.Context, log *slog.Logger, try func() error) bool {
	pauses := &backoff.ExponentialBackOff{InitialInterval: firstWait, MaxInterval: longestWait, Multiplier: 2}
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := try()
		s.failing.Store(err != nil)
		return struct{}{}, err
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0), backoff.WithNotify(func(err error, wait time.Duration) {
		log.Warn("delivery failed", "error", err.Error(), "retry_in", wait)
	}))
	return err == nil
}

func (s *Sender) post(ctx context.Context, e *feed.Event) error {
	body, err := json.Marshal(e, json.Deterministic(true))
	if err != nil {
		return err
	}
	now := time.Now()
	signature, err := s.signer.Sign(e.ID, now, body)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.endpoint.URL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "benchledger")
	request.Header.Set(standardwebhooks.HeaderWebhookID, e.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	response, err := s.client.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err // without the URL
	} else if err != nil {
		return err
	}
	_, _ = io.CopyN(io.Discard, response.Body, 64<<10) // only so that the connection is used again
	_ = response.Body.Close()
	if response.StatusCode/100 == 2 {
		return nil
	}
	if seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 16); seconds > 0 {
		asked := &backoff.RetryAfterError{Duration: min(time.Duration(seconds)*time.Second, longestWait)}
		return fmt.Errorf("the endpoint answered %d, and said to %w", response.StatusCode, asked)
	}
	return fmt.Errorf("the endpoint answered %d", response.StatusCode)
}
