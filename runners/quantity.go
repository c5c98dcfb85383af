package runners

import (
	"fmt"
	"regexp"

	"github.com/benchledger/benchledger/runners/internal/units"
)

var amount = regexp.MustCompile(`^\s*([-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?)\s*([^\s0-9,].*?)?\s*$`)

// ParseAmount reads a number and any unit that a harness might print, such as
// "1.5 ms", into the canonical unit. A bare number has no unit.
func ParseAmount(text string) (value float64, unit string, err error) {
	m := amount.FindStringSubmatch(text)
	if m == nil {
		return 0, "", fmt.Errorf(`%.40q is not an amount such as "1.5 ms" or "64 KiB"`, text)
	}
	u := units.Lookup(m[2])
	if value, err = u.Value(m[1]); err != nil {
		return 0, "", fmt.Errorf("%.40q %w", m[1], err)
	}
	if m[2] == "" {
		return value, "", nil
	}
	return value, u.Quantity.Unit, nil
}
