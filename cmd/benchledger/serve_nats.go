package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"

	"github.com/benchledger/benchledger/ledger"
)

// clusterFlags say how to reach the NATS cluster that has the log.
type clusterFlags struct {
	ledger.Cluster
	creds, nkey, ca, cert, key string
}

func (c *clusterFlags) register(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringVar(&c.URL, "nats", "", "keep the log in the NATS cluster at `URL`, or several with commas (default: $BENCHLEDGER_NATS)")
	f.StringVar(&c.Name, "nats-ledger", "", "the ledger's `NAME`, where one NATS account has several")
	f.IntVar(&c.Replicas, "nats-replicas", 3, "keep a new log on `N` servers")
	f.StringVar(&c.creds, "nats-creds", "", "the NATS credentials `FILE`; a user and password, or a token, go in the URL")
	f.StringVar(&c.nkey, "nats-nkey", "", "the `FILE` with a NATS nkey seed")
	f.StringVar(&c.ca, "nats-ca", "", "trust NATS servers signed by the authority in this PEM `FILE`")
	f.StringVar(&c.cert, "nats-cert", "", "show NATS the client certificate in this PEM `FILE`")
	f.StringVar(&c.key, "nats-key", "", "the PEM `FILE` with that certificate's key")
	cmd.MarkFlagsRequiredTogether("nats-cert", "nats-key")
	cmd.MarkFlagsMutuallyExclusive("nats-creds", "nats-nkey")
}

// resolve returns nil for a log that is kept in the store.
func (c *clusterFlags) resolve() (*ledger.Cluster, error) {
	cluster := c.Cluster
	cluster.URL = cmp.Or(c.URL, os.Getenv("BENCHLEDGER_NATS"))
	switch {
	case cluster.URL == "" && (c.Name+c.creds+c.nkey+c.ca+c.cert != "" || c.Replicas != 3):
		return nil, errors.New("the flags of a cluster need --nats URL")
	case cluster.URL == "":
		return nil, nil
	case c.Replicas < 1 || c.Replicas > 5:
		return nil, errors.New("--nats-replicas must be from 1 to 5")
	}
	if c.creds != "" {
		cluster.Options = append(cluster.Options, nats.UserCredentials(c.creds))
	}
	if c.nkey != "" {
		option, err := nats.NkeyOptionFromSeed(c.nkey)
		if err != nil {
			return nil, fmt.Errorf("--nats-nkey: %w", err)
		}
		cluster.Options = append(cluster.Options, option)
	}
	if c.ca != "" {
		cluster.Options = append(cluster.Options, nats.RootCAs(c.ca))
	}
	if c.cert != "" {
		cluster.Options = append(cluster.Options, nats.ClientCert(c.cert, c.key))
	}
	return &cluster, nil
}
