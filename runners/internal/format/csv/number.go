package csv

import (
	"errors"
	"regexp"
	"strings"

	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/units"
)

// numbers reads the value column. A value such as 1,234 has two readings, so
// the column's other values must show which mark is the decimal one.
type numbers struct {
	separator rune
	// point and comma record the decimal marks that clear values have shown.
	point, comma bool
	doubts       [2]doubts // about a point, and about a comma
}

// number is a value whose only mark, if it is in doubt, is taken as decimal.
type number struct {
	plain float64
	// grouped is the other reading, and doubt the mark in doubt, or 0.
	grouped float64
	doubt   byte
}

type doubts struct {
	line    int
	written string // the first
	values  []doubt
}

type doubt struct {
	result  *harness.Result
	index   int
	grouped float64
}

var (
	// Groups of two come before the last group of three in India.
	groupedDigits = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(?:(?:[., ]\d{3})+|(?:,\d\d)+,\d{3})$`)
	spacers       = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\u2009", " ", "'", " ", "’", " ", "_", " ", "−", "-")
	groupMarks    = strings.NewReplacer(".", "", ",", "", " ", "")
	errGrouping   = errors.New("is not a number")
)

func (n *numbers) read(written string, unit *units.Unit) (number, error) {
	value, err := unit.Value(written)
	if err != nil && !errors.Is(err, units.ErrNotFinite) {
		return n.readLocal(spacers.Replace(written), unit)
	}
	return n.weigh(written, value, unit), err
}

// readLocal reads decimal commas and grouped digits.
func (n *numbers) readLocal(written string, unit *units.Unit) (number, error) {
	whole, fraction, mark := written, "", ""
	if i := strings.LastIndexAny(written, ".,"); i >= 0 && strings.IndexByte(written, written[i]) == i {
		whole, mark, fraction = written[:i], written[i:i+1], written[i+1:]
	}
	digits := groupMarks.Replace(whole)
	if digits != whole && (!groupedDigits.MatchString(whole) || strings.Contains(whole, ".") && strings.Contains(whole, ",")) {
		return number{}, errGrouping
	}
	if mark != "" {
		digits += "." + fraction
	}
	value, err := unit.Value(digits)
	if err != nil {
		return number{}, err
	}
	if mark == "" { // a mark that groups shows that the other is the decimal one
		n.point = n.point || strings.Contains(whole, ",")
		n.comma = n.comma || strings.Contains(whole, ".")
		return number{plain: value}, nil
	}
	return n.weigh(written, value, unit), nil
}

// weigh takes a value's last mark as evidence, or else as a doubt.
func (n *numbers) weigh(written string, value float64, unit *units.Unit) number {
	i := strings.LastIndexAny(written, ".,")
	if i < 0 {
		return number{plain: value}
	}
	whole, fraction := strings.TrimLeft(written[:i], "+-"), written[i+1:]
	if len(fraction) == 3 && len(whole) >= 1 && len(whole) <= 3 && whole[0] != '0' && !strings.ContainsAny(fraction, "eE") {
		if grouped, err := unit.Value(written[:i] + fraction); err == nil {
			return number{value, grouped, written[i]}
		}
	}
	n.point, n.comma = n.point || written[i] == '.', n.comma || written[i] == ','
	return number{plain: value}
}

// keep remembers the result's last observation, if it is in doubt.
func (n *numbers) keep(value number, written string, result *harness.Result, line int) {
	if value.doubt == 0 {
		return
	}
	d := &n.doubts[strings.IndexByte(".,", value.doubt)]
	if d.values == nil {
		d.line, d.written = line, written
	}
	d.values = append(d.values, doubt{result, len(result.Values) - 1, value.grouped})
}

// settle decides the doubts. With nothing to go by, a point is decimal unless
// the separator is a semicolon, which spreadsheets use where it is not.
func (n *numbers) settle(f *harness.File) error {
	if !n.point && !n.comma && n.separator != ';' && n.doubts[1].values == nil {
		return nil
	}
	for i, d := range n.doubts {
		if d.values == nil {
			continue
		}
		if n.point == n.comma {
			digits := groupMarks.Replace(d.written)
			return f.At(d.line).Errorf("the value %q is ambiguous; write %s, or %s0 if its mark is the decimal one", d.written, digits, d.written)
		}
		if markGroups := n.point == (i == 1); markGroups {
			for _, v := range d.values {
				v.result.Values[v.index] = v.grouped
			}
		}
	}
	return nil
}
