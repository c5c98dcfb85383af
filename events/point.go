package events

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vmihailenco/msgpack/v5"
)

// Point assigns a value to each free parameter of a signature.
type Point map[string]Number

// EncodeMsgpack writes the parameters in name order.
func (p Point) EncodeMsgpack(enc *msgpack.Encoder) error { return encodeSorted(enc, p) }

func (p Point) check(r *rules, field string) {
	for _, name := range slices.Sorted(maps.Keys(p)) {
		r.token(field+" parameter", name)
		r.number(field+"."+name, p[name])
	}
}

// CheckPoint reports why p is not a point of the signature: it must give exactly
// the free parameters, each in its type's range.
func (s *Signature) CheckPoint(p Point) error {
	free := s.freeNames()
	for _, name := range slices.Sorted(maps.Keys(p)) {
		if !free[name] {
			return s.notFree(name)
		}
	}
	for _, param := range s.Free {
		value, ok := p[param.Name]
		if !ok {
			return fmt.Errorf("the point gives no value for %s", param.Name)
		}
		if !fitsType(value, param.Type) {
			return fmt.Errorf("%s = %s does not fit its type, %s", param.Name, value, param.Type)
		}
	}
	return nil
}

func (s *Signature) freeNames() map[string]bool {
	free := make(map[string]bool, len(s.Free))
	for _, param := range s.Free {
		free[param.Name] = true
	}
	return free
}

func (s *Signature) notFree(name string) error {
	var names []string
	for _, param := range s.Free {
		names = append(names, param.Name)
	}
	return fmt.Errorf("%.80q is not a free parameter of %s, which has [%.400s]", name, s.Kernel, strings.Join(names, ", "))
}

func fitsType(n Number, scalar string) bool {
	bits := scalarBits[scalar]
	var err error
	switch scalar[0] {
	case 'i':
		_, err = strconv.ParseInt(string(n), 10, bits)
	case 'u':
		_, err = strconv.ParseUint(string(n), 10, bits)
	default:
		var f float64
		f, err = strconv.ParseFloat(string(n), bits)
		return err == nil && !math.IsInf(f, 0)
	}
	return err == nil
}

// PointName names a point by its free parameters in signature order: N1024-L2.
// The only point of a signature with no free parameters is named "default".
func (s *Signature) PointName(p Point) string {
	if len(s.Free) == 0 {
		return "default"
	}
	var name strings.Builder
	for i, param := range s.Free {
		if i > 0 {
			name.WriteByte('-')
		}
		name.WriteString(param.Name)
		name.WriteString(string(p[param.Name]))
	}
	return name.String()
}

// ParsePoint reads a point's name without regard to case.
func (s *Signature) ParsePoint(name string) (Point, error) {
	point, example := Point{}, Point{}
	rest, ok := strings.ToLower(name), true
	for i, param := range s.Free {
		example[param.Name] = "1"
		if !ok {
			continue
		}
		var text string
		rest, ok = strings.CutPrefix(rest, strings.ToLower(param.Name))
		if !ok {
			continue
		}
		text, rest = rest, ""
		if i+1 < len(s.Free) {
			if before, _, found := strings.Cut(text, "-"+strings.ToLower(s.Free[i+1].Name)); found {
				text, rest = before, text[len(before)+1:]
			}
		}
		value, err := ParseNumber(text)
		point[param.Name], ok = value, err == nil
	}
	if !ok || (len(s.Free) == 0 && rest != s.PointName(nil)) {
		return nil, fmt.Errorf("%.80q does not name a point of %s; names look like %s", name, s.Kernel, s.PointName(example))
	}
	return point, s.CheckPoint(point)
}

// ComparePoints orders points by value, parameter by parameter.
func (s *Signature) ComparePoints(a, b Point) int {
	for _, param := range s.Free {
		if x, y := a[param.Name], b[param.Name]; x != y {
			return x.Compare(y)
		}
	}
	return 0
}
