package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/cmd/benchledger/internal/report"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/server"
	"github.com/benchledger/benchledger/ledger/webhook"
	"github.com/benchledger/benchledger/projections/feed"
)

// feedFlags say where a server sends verdict events, besides to those who ask over HTTP.
type feedFlags struct {
	webhooksFile, natsAddress string

	webhooks  []*webhook.Sender
	clustered bool
}

func (f *feedFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.webhooksFile, "webhooks", "", "post verdict events to the endpoints in this TOML `FILE`")
	cmd.Flags().StringVar(&f.natsAddress, "nats-listen", "", "let NATS clients read verdict events at `ADDR`, such as 127.0.0.1:4222")
}

// start begins to deliver. It returns where NATS clients connect, if anywhere, and what ends it all.
func (f *feedFlags) start(ctx context.Context, l *ledger.Ledger, o *server.Options) (natsURL string, stop func(), err error) {
	for _, sender := range f.webhooks {
		if err := sender.Begin(ctx, l); err != nil {
			return "", nil, fmt.Errorf("--webhooks: %w", err)
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	var working sync.WaitGroup
	stop = func() {
		cancel()
		working.Wait()
	}
	if f.natsAddress != "" {
		listener, err := listenNATS(ctx, l, f.natsAddress, o)
		if err != nil {
			stop()
			return "", nil, fmt.Errorf("--nats-listen: %w", err)
		}
		natsURL = "nats://" + listener.Addr().String()
		working.Go(func() {
			<-ctx.Done()
			listener.Close()
		})
	}
	for _, sender := range f.webhooks {
		working.Go(func() { sender.Run(ctx, l, o.Logger) })
	}
	if f.webhooks != nil {
		o.Tasks["webhooks"] = func() bool { return slices.ContainsFunc(f.webhooks, (*webhook.Sender).Failing) }
		o.Tasks["delivery"] = func() bool { return slices.ContainsFunc(f.webhooks, (*webhook.Sender).HasRefused) }
		o.RefusedEvents = func() (count uint64) {
			for _, sender := range f.webhooks {
				count += sender.PassedOver()
			}
			return count
		}
	}
	var stopped atomic.Bool
	o.Tasks["feed"] = func() bool { return stopped.Load() || l.PublishingFails() }
	work := l.KeepFeedReady
	if f.clustered {
		work = l.PublishVerdicts
	}
	working.Go(func() {
		if err := work(ctx); ctx.Err() == nil {
			stopped.Store(true)
			o.Logger.Error("verdict events are now derived only on request", "cause", err)
		}
	})
	return natsURL, stop, nil
}

// listenNATS admits whoever could read every project over HTTP, and asks for tokens wherever HTTP would.
func listenNATS(ctx context.Context, l *ledger.Ledger, address string, o *server.Options) (*ledger.NATSListener, error) {
	loopback := func(address string) bool {
		resolved, err := net.ResolveTCPAddr("tcp", address)
		return err == nil && resolved.IP.IsLoopback()
	}
	local := !o.RequireTokens && loopback(address) && loopback(o.Address)
	inForce := func(t ledger.Token) bool { return t.RevokedAt.IsZero() }
	if tokens, err := l.Tokens(ctx); err != nil || (!o.PublicRead && !local && !slices.ContainsFunc(tokens, inForce)) {
		return nil, errors.Join(err, fmt.Errorf("clients of %s would need tokens, and %w", address, server.ErrNoTokens))
	}
	if !loopback(address) && o.TLS == nil && !o.PlainHTTP && !o.PublicRead {
		return nil, fmt.Errorf("clients of %s would send their tokens in the clear; give --tls-cert, or on a network that you trust --plain-http", address)
	}
	return l.ListenNATS(ctx, ledger.NATSOptions{Address: address, TLS: o.TLS, Admit: func(secret string) bool {
		if secret == "" {
			had, err := l.EverHadTokens(ctx)
			return o.PublicRead || (local && !had && err == nil)
		}
		token, err := l.Authenticate(ctx, secret)
		return err == nil && token.Project == ""
	}})
}

// webhookEntry is an endpoint as the operator writes it.
type webhookEntry struct {
	Name           string   `toml:"name"`
	URL            string   `toml:"url"`
	URLEnv         string   `toml:"url_env"`
	Format         string   `toml:"format"`
	Gather         string   `toml:"gather"`
	Secret         string   `toml:"secret"`
	SecretEnv      string   `toml:"secret_env"`
	From           string   `toml:"from"`
	Project        string   `toml:"project"`
	Types          []string `toml:"types"`
	Spec           string   `toml:"spec"`
	Implementation string   `toml:"implementation"`
	Machine        string   `toml:"machine"`
	Suite          string   `toml:"suite"`
	Pattern        string   `toml:"pattern"`
}

// readWebhooks reads a file of their own, since benchledger.toml is open to pull requests.
func readWebhooks(path, store string) (senders []*webhook.Sender, err error) {
	if path == "" {
		return nil, nil
	}
	var file struct {
		Webhooks []webhookEntry `toml:"webhook"`
	}
	if err := readTOML(path, &file); err != nil {
		return nil, err
	}
	if len(file.Webhooks) == 0 {
		return nil, fmt.Errorf("%s has no [[webhook]]", path)
	}
	named := map[string]bool{}
	for i, entry := range file.Webhooks {
		sender, err := entry.sender(filepath.Join(store, "webhooks"))
		if err == nil && named[entry.Name] {
			err = fmt.Errorf("the name %s is taken", entry.Name)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: webhook[%d]: %w", path, i+1, err)
		}
		senders, named[entry.Name] = append(senders, sender), true
	}
	return senders, nil
}

func (w *webhookEntry) sender(dir string) (_ *webhook.Sender, err error) {
	e := webhook.Endpoint{Name: w.Name, Filter: feed.Filter{
		Project: w.Project, Types: eventTypes(w.Types), Spec: w.Spec, Implementation: w.Implementation, Machine: w.Machine, Suite: w.Suite, Pattern: w.Pattern,
	}}
	if e.Slack, err = w.slack(); err != nil {
		return nil, err
	}
	if e.URL, err = secretSetting("url", w.URL, w.URLEnv); err != nil {
		return nil, err
	}
	if e.Slack == nil || w.Secret+w.SecretEnv != "" {
		if e.Secret, err = secretSetting("secret", w.Secret, w.SecretEnv); err != nil {
			return nil, err
		}
	}
	if w.From != "" {
		e.From, err = feed.ParseCursor(w.From)
		if err != nil {
			return nil, fmt.Errorf("from: %w", err)
		}
	}
	return webhook.New(e, dir)
}

// slack returns nil for a webhook that takes the events themselves.
func (w *webhookEntry) slack() (*webhook.Slack, error) {
	switch cmp.Or(w.Format, "json") {
	case "slack":
		gather, err := time.ParseDuration(cmp.Or(w.Gather, "30s"))
		if err != nil || gather < 0 || gather > time.Hour {
			return nil, errors.New(`gather must be a duration of up to an hour, such as "30s" or "10m"`)
		}
		return &webhook.Slack{Compose: report.Alert, Gather: gather}, nil
	case "json":
		if w.Gather != "" {
			return nil, errors.New(`gather is only for format = "slack"`)
		}
		return nil, nil
	}
	return nil, errors.New(`the format must be "json" or "slack", which Mattermost and Discord take too`)
}

var variableName = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)

// secretSetting returns a setting that is given either as it is or by a variable.
func secretSetting(name, value, variable string) (string, error) {
	if (value == "") == (variable == "") {
		return "", fmt.Errorf("give either %s or %[1]s_env", name)
	}
	value = cmp.Or(value, strings.TrimSpace(os.Getenv(variable)))
	switch {
	case value != "":
		return value, nil
	case variableName.MatchString(variable):
		return "", fmt.Errorf("%s_env: the variable %s is not set", name, variable)
	}
	return "", fmt.Errorf("%s_env must name a variable that is set", name) // it may hold the secret itself
}
