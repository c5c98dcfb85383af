package count

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzCachegrind holds what is read to the file's summary, and a fork that did nothing more to a count of nothing.
func FuzzCachegrind(f *testing.F) {
	f.Add("cmd: a\nevents: Ir\nfl=a.c\nfn=main@@V1\n3 10\n4 5\nfn=scan\n3 7\nsummary: 22\n")
	f.Add("cmd: a\nevents: Ir\n1 18446744073709551615\n2 3\nsummary: 2\n")
	f.Fuzz(func(t *testing.T, output string) {
		lines, err := parseCachegrind(output)
		if err != nil {
			return
		}
		total := new(big.Int)
		for _, n := range lines {
			total.Add(total, new(big.Int).SetUint64(n))
		}
		require.Contains(t, output, "summary: "+total.String())
		alone := sum([]process{{id: "1", lines: lines}})
		require.InEpsilon(t, alone.Total, sum([]process{{id: "1", lines: lines}, {id: "2", parent: "1", forked: true, lines: lines}}).Total, 1e-9)
	})
}
