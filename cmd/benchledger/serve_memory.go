package main

import (
	"math"
	"os"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/benchledger/benchledger/ledger/server"
)

// fitMemory returns the default of --max-memory: half of what the process may use. It
// also has garbage collected before that would fill the other half.
func fitMemory() int64 {
	const largestDefault = 4 << 30
	available := uint64(debug.SetMemoryLimit(-1)) // GOMEMLIMIT, or no limit
	for _, source := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup, dataLimit} {
		if limit, err := source(); err == nil && limit > 0 {
			available = min(available, limit)
		}
	}
	if available == math.MaxInt64 {
		return server.DefaultMaxMemory
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(available / 5 * 3))
	}
	return int64(min(max(available/2, server.LeastMemory), largestDefault))
}
