package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/benchledger/benchledger/ledger/webhook"
	"github.com/benchledger/benchledger/projections/feed"
)

// webhookEntry is an endpoint as the operator writes it.
type webhookEntry struct {
	Name           string   `toml:"name"`
	URL            string   `toml:"url"`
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
	e := webhook.Endpoint{Name: w.Name, URL: w.URL, Secret: w.Secret, Filter: feed.Filter{
		Project: w.Project, Types: eventTypes(w.Types), Spec: w.Spec, Implementation: w.Implementation, Machine: w.Machine, Suite: w.Suite, Pattern: w.Pattern,
	}}
	if (w.Secret == "") == (w.SecretEnv == "") {
		return nil, errors.New("give either secret or secret_env")
	}
	if w.SecretEnv != "" {
		e.Secret = os.Getenv(w.SecretEnv)
		if e.Secret == "" {
			return nil, fmt.Errorf("secret_env: the variable %s is not set", w.SecretEnv)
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
