package jsonstream

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// Number is a figure as it was written, so that it can be converted exactly: a
// JSON number, or a string such as "NaN" or "12.5". It is empty for null.
type Number string

// UnmarshalJSONFrom reads a number, a string or null.
func (n *Number) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	token, err := dec.ReadToken()
	if err != nil {
		return err
	}
	switch token.Kind() {
	case 'n':
		*n = ""
	case '0', '"':
		*n = Number(strings.TrimSpace(token.String()))
	default:
		return errors.New("expected a number")
	}
	return nil
}
