package support

import (
	"fmt"
	"strconv"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/driver"
)

// Number takes benchmarks in the order of the user's results, and tells namesakes apart as a reader of those does.
// It returns those that are wanted. One with no command cannot be parted from its namesake, which the error says.
func Number(t *driver.Tree, all []driver.Benchmark) (wanted []driver.Benchmark, err error) {
	seen := map[string]int{}
	for _, b := range all {
		seen[b.Name]++
		if n := seen[b.Name]; n > 1 {
			b.Variant = "occurrence=" + strconv.Itoa(n)
			b.Parameters, _ = events.ParseObject([]byte(`{"occurrence":` + strconv.Itoa(n) + `}`)) // it is valid
		}
		switch {
		case !t.Wants(b.Name):
		case b.Command != nil:
			wanted = append(wanted, b)
		case err == nil:
			err = fmt.Errorf("%.80q cannot be run alone, since the harness has another benchmark of that name", events.Untoken(b.Name))
		}
	}
	return wanted, err
}
