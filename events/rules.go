package events

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// rules keeps the first broken rule, so that checks read as a plain list.
type rules struct{ err error }

func (r *rules) failf(field, format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("%s %s", field, fmt.Sprintf(format, args...))
	}
}

// within runs check and prefixes what it finds with a list item's place.
func (r *rules) within(list string, i int, check func()) {
	if r.err != nil {
		return
	}
	check()
	if r.err != nil {
		r.err = fmt.Errorf("%s[%d].%w", list, i, r.err)
	}
}

func (r *rules) require(field string, present bool) {
	if !present {
		r.failf(field, "is required")
	}
}

func (r *rules) bounded(field, s string, limit int) {
	if len(s) > limit {
		r.failf(field, "is %d bytes long; the limit is %d", len(s), limit)
	} else if !utf8.ValidString(s) {
		r.failf(field, "%.80q is not valid UTF-8", s)
	}
}

func (r *rules) optionalText(field, s string) { r.bounded(field, s, MaxTextBytes) }

func (r *rules) text(field, s string) {
	r.require(field, strings.TrimSpace(s) != "")
	r.optionalText(field, s)
}

// optionalName allows spaces but no NUL, which ends a name in a projection's keys.
func (r *rules) optionalName(field, s string) {
	r.bounded(field, s, MaxNameBytes)
	if strings.IndexByte(s, 0) >= 0 {
		r.failf(field, "%.80q holds a NUL character", s)
	}
}

func (r *rules) name(field, s string) {
	r.require(field, strings.TrimSpace(s) != "")
	r.optionalName(field, s)
}

func (r *rules) optionalToken(field, s string) {
	if len(s) <= MaxNameBytes && isGraphicASCII(s) {
		return
	}
	r.optionalName(field, s)
	if strings.ContainsFunc(s, isSpace) {
		r.failf(field, "%.80q holds white space", s)
	}
}

func (r *rules) token(field, s string) {
	r.require(field, s != "")
	r.optionalToken(field, s)
}

func (r *rules) optionalTime(field string, t Time) {
	if err := t.rangeError(); err != nil {
		r.failf(field, "%v", err)
	}
}

func (r *rules) time(field string, t Time) {
	r.require(field, !t.IsZero())
	r.optionalTime(field, t)
}

func (r *rules) finite(field string, v *float64) {
	if v != nil && !isFinite(*v) {
		r.failf(field, "is %v; it must be finite", *v)
	}
}

func (r *rules) optionalSHA256(field, s string) {
	if s != "" && (len(s) != 64 || !isLowerHex(s)) {
		r.failf(field, "%.80q is not 64 lower-case hex digits", s)
	}
}

func oneOf[T ~string](r *rules, field string, v T, allowed ...T) {
	if slices.Contains(allowed, v) {
		return
	}
	var names []string
	for _, a := range allowed {
		if a != "" {
			names = append(names, string(a))
		}
	}
	if v == "" {
		r.failf(field, "is required: one of %s", strings.Join(names, ", "))
	}
	r.failf(field, "is %.80q; it must be one of %s", v, strings.Join(names, ", "))
}

func isFinite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }

func isLowerHex(s string) bool { return strings.Trim(s, "0123456789abcdef") == "" }

func isGraphicASCII(s string) bool {
	for i := range len(s) {
		if s[i] <= ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}
