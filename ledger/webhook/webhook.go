// Package webhook posts a ledger's verdict events to HTTP endpoints, in order and at least once: each
// event signed as Standard Webhooks with its id, or those of a commit as one message in Slack's format.
package webhook

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/folder"
	"github.com/benchledger/benchledger/projections/feed"
)

// Endpoint is where some events go.
type Endpoint struct {
	// Name keeps the endpoint's cursor, so it outlasts a change of URL.
	Name string
	// URL may be a credential, so no part of it is ever shown.
	URL string
	// Secret is the signing key: whsec_ and then at least 24 bytes in base64. Slack's format has none.
	Secret string
	// Slack, unless nil, sends messages for people in place of the events.
	Slack *Slack
	// Filter picks the events. Without types, Slack's format takes regressions that open or are resolved.
	feed.Filter
	// From is where a new endpoint starts; nil is the present.
	From *feed.Cursor
}

// Source is the ledger whose events are sent.
type Source interface {
	ledger.Watcher
	Run(ctx context.Context, s ledger.Scope, ref string) (*ledger.RunDetail, error)
}

// Sender delivers to one endpoint.
type Sender struct {
	endpoint                Endpoint
	signer                  *standardwebhooks.Webhook
	cursorFile, refusedFile string
	client                  http.Client
	failing                 atomic.Bool
	passedOver              atomic.Uint64
}

// minSecretBytes is what Standard Webhooks asks for.
const minSecretBytes = 24

var endpointName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

// New checks an endpoint. Its cursor, and what it refuses, are kept in files in dir, which one process at a time may use.
func New(e Endpoint, dir string) (_ *Sender, err error) {
	if !endpointName.MatchString(e.Name) {
		return nil, errors.New("the name must be up to 64 lower-case letters, digits, hyphens and underscores") // a URL may be in its place
	}
	if u, err := url.Parse(e.URL); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return nil, errors.New("the url must start with https:// or http:// and a host")
	}
	s := &Sender{endpoint: e, cursorFile: filepath.Join(dir, e.Name+".cursor"), refusedFile: filepath.Join(dir, e.Name+".refused")}
	switch {
	case e.Slack == nil:
		s.signer, err = newSigner(e.Secret)
	case e.Secret != "":
		err = errors.New("messages in Slack's format are not signed, so leave the secret out")
	case len(e.Types) == 0:
		s.endpoint.Types = []feed.Type{feed.Opened, feed.Resolved}
	}
	if err != nil {
		return nil, err
	}
	// Only the operator chooses where events go, so a redirection is a failure.
	s.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return s, e.Check()
}

func newSigner(secret string) (*standardwebhooks.Webhook, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(secret, "whsec_"))
	if err != nil || len(key) < minSecretBytes {
		return nil, fmt.Errorf(`the secret must be whsec_ and then at least %d bytes in base64, such as "whsec_$(openssl rand -base64 32)" prints`, minSecretBytes)
	}
	return standardwebhooks.NewWebhookRaw(key)
}

// Begin fixes a new endpoint's cursor. Call it before the ledger takes writes, or some may precede the cursor.
func (s *Sender) Begin(ctx context.Context, l ledger.Watcher) error {
	if _, err := s.cursor(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := folder.MakeDir(filepath.Dir(s.cursorFile)); err != nil {
		return err
	}
	if from := s.endpoint.From; from != nil {
		return s.save(*from)
	}
	return l.Watch(ctx, ledger.WatchOptions{NoFollow: true, Reached: s.save}, func(*feed.Event) error { return nil })
}

func (s *Sender) cursor() (c feed.Cursor, err error) {
	text, err := os.ReadFile(s.cursorFile)
	if err != nil {
		return c, err
	}
	if err := c.UnmarshalText(bytes.TrimSpace(text)); err != nil {
		return c, fmt.Errorf("%s: %w", s.cursorFile, err)
	}
	return c, nil
}

func (s *Sender) save(c feed.Cursor) error {
	return folder.WriteFile(s.cursorFile, []byte(c.String()+"\n"))
}

// Failing reports whether the sender is waiting to try something again.
func (s *Sender) Failing() bool { return s.failing.Load() }

// PassedOver counts the events that this sender has given up, since the endpoint refused them for good.
func (s *Sender) PassedOver() uint64 { return s.passedOver.Load() }

// HasRefused reports whether the file of such events is there. The operator deletes it once it is read.
func (s *Sender) HasRefused() bool {
	_, err := os.Stat(s.refusedFile)
	return err == nil
}
