// Package ledgertest is test support: a real ledger in a scratch folder, and builders of runs to
// put in it. The tests of the ledger, of admission and of the projections import it with a dot.
package ledgertest

import (
	"flag"
	"os"
	"testing"
)

// Main is the TestMain of a package with property tests. It fixes rapid's seed.
// Pass -rapid.seed=0 and -rapid.checks=N to explore.
func Main(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true", "rapid.checks": "15"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}
