package events

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
)

// maxTensorBytes bounds one argument or result.
const maxTensorBytes = 1 << 40

// Tensor is an argument, a result or a derived parameter at one point. As bytes it
// is little-endian and row-major, with no header.
type Tensor struct {
	Name string `json:"name"`
	// Type is the scalar type of each element, such as i64.
	Type string `json:"type"`
	// Shape is empty for a scalar.
	Shape []int64 `json:"shape"`
}

// ElementSize returns the bytes that one element takes.
func (t Tensor) ElementSize() int64 { return int64(scalarBits[t.Type] / 8) }

// Size returns the bytes that the tensor takes.
func (t Tensor) Size() int64 {
	size := t.ElementSize()
	for _, n := range t.Shape {
		size *= n
	}
	return size
}

// Layout is what a point makes of a signature.
type Layout struct {
	// Derived holds the scalar parameters that are not free.
	Derived map[string]Number
	// Constants are the tensor parameters, which a bundle derives.
	Constants, Arguments, Results []Tensor
	// Awaited names the scalars that a bundle has yet to derive. Until it has,
	// whatever depends on them is absent from Derived, and is -1 in a shape.
	Awaited []string
}

// Layout works out the derived parameters and the shapes at a point. given holds
// the scalars that a bundle has derived, if it has.
func (s *Signature) Layout(p Point, given map[string]Number) (*Layout, error) {
	if err := s.CheckPoint(p); err != nil {
		return nil, err
	}
	l, values := &Layout{Derived: map[string]Number{}}, map[string]Number{}
	maps.Copy(values, p)
	var constants, formulas []declaration
	for _, d := range s.derived {
		switch value, isGiven := given[d.name]; {
		case d.formula != nil:
			formulas = append(formulas, d)
		case len(s.settle(d.typ).dims) > 0:
			constants = append(constants, d)
		case !isGiven:
			l.Awaited = append(l.Awaited, d.name)
		default:
			if err := s.assign(d, value, values, l.Derived); err != nil {
				return nil, err
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if l.Derived[name] == "" {
			return nil, fmt.Errorf("%.80q is not a scalar that the bundle derives", name)
		}
	}
	for known := -1; known != len(values); { // a formula may use one that follows it
		known = len(values)
		for _, d := range formulas {
			value, err := evaluate(d, values)
			if err == nil && value != "" {
				err = s.assign(d, value, values, l.Derived)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	var errs [3]error
	l.Constants, errs[0] = s.tensors(constants, values, l.Awaited)
	l.Arguments, errs[1] = s.tensors(s.arguments, values, l.Awaited)
	l.Results, errs[2] = s.tensors(s.results, values, l.Awaited)
	return l, cmp.Or(errs[:]...)
}

// settle replaces type parameters by what they stand for. The parser has refused cycles.
func (s *Signature) settle(t typeExpr) typeExpr {
	for inner, ok := s.types[t.element]; ok && scalarBits[t.element] == 0; inner, ok = s.types[t.element] {
		t = typeExpr{slices.Concat(t.dims, inner.dims), inner.element}
	}
	return t
}

func (s *Signature) assign(d declaration, value Number, to ...map[string]Number) error {
	t := s.settle(d.typ)
	if scalarBits[t.element] == 0 || len(t.dims) > 0 {
		return fmt.Errorf("%s needs a scalar type, such as u32", d.name)
	}
	if !fitsType(value, t.element) {
		return fmt.Errorf("%s = %.40s does not fit its type, %s", d.name, value, t.element)
	}
	for _, values := range to {
		values[d.name] = value
	}
	return nil
}

// valueOf reads an operand, which is "" while it is unknown.
func valueOf(operand string, values map[string]Number) Number {
	if isDigit(rune(operand[0])) {
		return Number(operand)
	}
	return values[operand]
}

// evaluate works out a formula exactly, with floor division. It returns "" if an operand is unknown.
func evaluate(d declaration, values map[string]Number) (Number, error) {
	var stack []*big.Int
	for _, token := range d.formula {
		if isWordRune(rune(token[0])) {
			value := valueOf(token, values)
			n, whole := new(big.Int).SetString(string(value), 10)
			if value == "" {
				return "", nil
			} else if !whole {
				return "", fmt.Errorf("the formula of %s needs whole numbers, and %s is %s", d.name, token, value)
			}
			stack = append(stack, n)
			continue
		}
		x, y := stack[len(stack)-2], stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		switch {
		case token == "+":
			x.Add(x, y)
		case token == "-":
			x.Sub(x, y)
		case token == "*":
			x.Mul(x, y)
		case y.Sign() == 0:
			return "", fmt.Errorf("the formula of %s divides by zero", d.name)
		case y.Sign() < 0: // Div floors only for a positive divisor
			x.Div(x.Neg(x), y.Neg(y))
		default:
			x.Div(x, y)
		}
	}
	return Number(stack[0].String()), nil
}

func (s *Signature) tensors(declared []declaration, values map[string]Number, awaited []string) (found []Tensor, _ error) {
	for _, d := range declared {
		typ := s.settle(d.typ)
		t := Tensor{Name: d.name, Type: typ.element, Shape: []int64{}}
		if scalarBits[t.Type] == 0 {
			return nil, fmt.Errorf("the type %s of %s is open; settle it, as in type %[1]s = i64", t.Type, d.name)
		}
		size := float64(t.ElementSize())
		for _, dim := range typ.dims {
			value := valueOf(dim, values)
			n, err := strconv.ParseInt(string(value), 10, 64)
			if value == "" && awaited != nil {
				n = -1
			} else if err != nil || n < 0 {
				return nil, fmt.Errorf("the dimension %s of %s is %.40q, which is not a length", dim, d.name, value)
			}
			size *= float64(max(n, 1))
			if size > maxTensorBytes {
				return nil, fmt.Errorf("%s would take more than 1 TiB", d.name)
			}
			t.Shape = append(t.Shape, n)
		}
		found = append(found, t)
	}
	return found, nil
}
