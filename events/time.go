package events

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/vmihailenco/msgpack/v5"
)

// Time is an instant in UTC, or absent when zero. It is RFC 3339 in JSON and
// nanoseconds since 1970 in the log, and can be compared with ==.
type Time struct{ t time.Time }

// At converts t. The zero time.Time gives the absent Time.
func At(t time.Time) Time {
	if t.IsZero() {
		return Time{}
	}
	return Time{time.Unix(t.Unix(), int64(t.Nanosecond())).UTC()}
}

// AtUnixNano returns the instant ns nanoseconds after the start of 1970.
func AtUnixNano(ns int64) Time { return At(time.Unix(0, ns)) }

// Std returns the instant as a time.Time in UTC.
func (t Time) Std() time.Time { return t.t }

// UnixNano returns nanoseconds since 1970. The time must not be absent.
func (t Time) UnixNano() int64 { return t.t.UnixNano() }

// IsZero reports whether the time is absent.
func (t Time) IsZero() bool { return t.t.IsZero() }

// Compare orders times, the absent one first.
func (t Time) Compare(u Time) int { return t.t.Compare(u.t) }

func (t Time) String() string {
	if t.IsZero() {
		return ""
	}
	return t.t.Format(time.RFC3339Nano)
}

// rangeError refuses what 64 bits of nanoseconds cannot hold.
func (t Time) rangeError() error {
	switch {
	case t.IsZero():
		return nil
	case t.t.Year() < 1700:
		return fmt.Errorf("%s is too far in the past", t)
	case t.t.Year() > 2200:
		return fmt.Errorf("%s is too far in the future", t)
	}
	return nil
}

// MarshalJSONTo writes RFC 3339, or null when the time is absent.
func (t Time) MarshalJSONTo(enc *jsontext.Encoder) error {
	if t.IsZero() {
		return enc.WriteToken(jsontext.Null)
	}
	return enc.WriteToken(jsontext.String(t.String()))
}

// UnmarshalJSONFrom reads RFC 3339 with any offset.
func (t *Time) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	tok, err := dec.ReadToken()
	if err != nil {
		return err
	}
	if tok.Kind() == 'n' {
		*t = Time{}
		return nil
	}
	parsed, err := time.Parse(time.RFC3339Nano, tok.String())
	if err != nil {
		return fmt.Errorf("%.80q is not an RFC 3339 time such as 2026-01-05T10:00:00Z", tok.String())
	}
	*t = At(parsed)
	return nil
}

// EncodeMsgpack writes nanoseconds since 1970, or nil when the time is absent.
func (t Time) EncodeMsgpack(enc *msgpack.Encoder) error {
	if t.IsZero() {
		return enc.EncodeNil()
	}
	return enc.EncodeInt(t.UnixNano())
}

// DecodeMsgpack reads what EncodeMsgpack wrote.
func (t *Time) DecodeMsgpack(dec *msgpack.Decoder) error {
	if absent, err := skipNil(dec); absent || err != nil {
		*t = Time{}
		return err
	}
	ns, err := dec.DecodeInt64()
	*t = AtUnixNano(ns)
	return err
}
