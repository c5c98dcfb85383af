package events

import (
	"fmt"
	"maps"
	"math/big"
	"reflect"
	"slices"
	"strings"

	"github.com/vmihailenco/msgpack/v5"
)

// Coverage is the region of points that an implementation answers for. A nil
// *Coverage claims every point; an empty one claims none.
type Coverage []Block

// Block constrains parameters by name. A parameter that it does not name is free.
type Block map[string]Range

// Range is what a block demands of one parameter: all that is set must hold.
type Range struct {
	// Min and Max are both included.
	Min         Number    `json:"min,omitzero"`
	Max         Number    `json:"max,omitzero"`
	In          *Set      `json:"in,omitzero"`
	Is          Predicate `json:"is,omitzero"`
	DivisibleBy Number    `json:"divisible_by,omitzero"`
}

// Set lists the values that a parameter may take.
type Set []Number

// Predicate is a property of an integer.
type Predicate string

// The predicates.
const (
	PowerOfTwo Predicate = "power-of-two"
	Even       Predicate = "even"
	Odd        Predicate = "odd"
)

// Claims reports whether p satisfies every constraint of at least one block.
func (c *Coverage) Claims(p Point) bool {
	if c == nil {
		return true
	}
	return slices.ContainsFunc(*c, func(b Block) bool {
		for name, allowed := range b {
			if value, ok := p[name]; !ok || !allowed.holds(value) {
				return false
			}
		}
		return true
	})
}

func (g Range) holds(n Number) bool {
	if (g.Min != "" && n.Compare(g.Min) < 0) || (g.Max != "" && n.Compare(g.Max) > 0) {
		return false
	}
	if g.In != nil && !slices.Contains(*g.In, n) {
		return false
	}
	value := n.rat()
	if g.DivisibleBy != "" && !new(big.Rat).Quo(value, g.DivisibleBy.rat()).IsInt() {
		return false
	}
	if g.Is == "" {
		return true
	}
	whole := value.Num()
	switch {
	case !value.IsInt():
		return false
	case g.Is == PowerOfTwo:
		return whole.Sign() > 0 && int(whole.TrailingZeroBits()) == whole.BitLen()-1
	}
	return (whole.Bit(0) == 1) == (g.Is == Odd)
}

// CheckCoverage reports a block that names something other than a free parameter.
func (s *Signature) CheckCoverage(c *Coverage) error {
	if c == nil {
		return nil
	}
	free := s.freeNames()
	for i, block := range *c {
		for _, name := range slices.Sorted(maps.Keys(block)) {
			if !free[name] {
				return fmt.Errorf("coverage[%d]: %w", i, s.notFree(name))
			}
		}
	}
	return nil
}

func (c *Coverage) check(r *rules) {
	if c == nil {
		return
	}
	for i, block := range *c {
		r.within("coverage", i, func() {
			for _, name := range slices.Sorted(maps.Keys(block)) {
				r.token("parameter", name)
				block[name].check(r, name)
			}
		})
	}
}

func (g Range) check(r *rules, name string) {
	numbers := []Number{g.Min, g.Max, g.DivisibleBy}
	if g.In != nil {
		numbers = append(numbers, *g.In...)
	}
	for i, n := range numbers {
		if n != "" || i >= 3 {
			r.number(name, n)
		}
	}
	oneOf(r, name+".is", g.Is, "", PowerOfTwo, Even, Odd)
	if r.err != nil {
		return
	}
	if g.Min != "" && g.Max != "" && g.Min.Compare(g.Max) > 0 {
		r.failf(name+".min", "%s is above max %s", g.Min, g.Max)
	}
	if d := g.DivisibleBy.rat(); g.DivisibleBy != "" && (!d.IsInt() || d.Sign() <= 0) {
		r.failf(name+".divisible_by", "is %s; it must be a positive integer", g.DivisibleBy)
	}
}

// The library writes nil for a nil slice or map without asking its type, even
// behind a pointer once it has seen the type elsewhere. A registered encoder is
// always asked.
func init() {
	for _, value := range []msgpack.CustomEncoder{Coverage{}, Set{}, Block{}} {
		msgpack.Register(value, func(enc *msgpack.Encoder, v reflect.Value) error {
			return v.Interface().(msgpack.CustomEncoder).EncodeMsgpack(enc)
		}, nil)
	}
}

// EncodeMsgpack writes a list even for a nil slice: nil would read back as "everything".
func (c Coverage) EncodeMsgpack(enc *msgpack.Encoder) error {
	return enc.Encode(append([]Block{}, c...))
}

// EncodeMsgpack writes a list even for a nil slice: nil would read back as "any value".
func (s Set) EncodeMsgpack(enc *msgpack.Encoder) error { return enc.Encode(append([]Number{}, s...)) }

// EncodeMsgpack writes the constraints in name order.
func (b Block) EncodeMsgpack(enc *msgpack.Encoder) error { return encodeSorted(enc, b) }

// String describes the region for people: "N 2..4096 power-of-two, L in {1, 2}; or …".
func (c *Coverage) String() string {
	if c == nil {
		return "every point"
	}
	if len(*c) == 0 {
		return "no point"
	}
	var blocks []string
	for _, block := range *c {
		var parts []string
		for _, name := range slices.Sorted(maps.Keys(block)) {
			parts = append(parts, name+" "+block[name].describe())
		}
		if parts == nil {
			parts = []string{"every point"}
		}
		blocks = append(blocks, strings.Join(parts, ", "))
	}
	return strings.Join(blocks, "; or ")
}

func (g Range) describe() string {
	var parts []string
	if g.Min != "" || g.Max != "" {
		parts = append(parts, string(g.Min+".."+g.Max))
	}
	if g.In != nil {
		values := make([]string, len(*g.In))
		for i, n := range *g.In {
			values[i] = string(n)
		}
		parts = append(parts, "in {"+strings.Join(values, ", ")+"}")
	}
	if g.Is != "" {
		parts = append(parts, string(g.Is))
	}
	if g.DivisibleBy != "" {
		parts = append(parts, "divisible by "+string(g.DivisibleBy))
	}
	if parts == nil {
		return "any"
	}
	return strings.Join(parts, " ")
}
