package row

import (
	"regexp"
	"strings"

	"github.com/benchledger/benchledger/runners/internal/jsonstream"
)

var (
	grouped = regexp.MustCompile(`^[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?$`)
	dotted  = regexp.MustCompile(`^[1-9]\d{0,2}(?:\.\d{3})+$`)
)

// Ungroup takes the commas out of 1,234.56, for harnesses that print at most two
// decimals in every locale. So 83,3333 and 1.234 were rewritten, and are refused.
func (r *Row) Ungroup(written string) jsonstream.Number {
	switch {
	case grouped.MatchString(written):
		return jsonstream.Number(strings.ReplaceAll(written, ",", ""))
	case dotted.MatchString(written) || strings.ContainsAny(written, ",'’ \u00a0\u202f"):
		r.Refuse("has the figure %.40q, with another locale's decimal comma or digit grouping; write it as 1,234.56", written)
		return ""
	}
	return jsonstream.Number(written)
}
