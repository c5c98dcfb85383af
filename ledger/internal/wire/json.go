package wire

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Marshal writes an answer as one line of JSON. A figure that has overflowed,
// for which JSON has no number, is written as a string such as "+Inf".
func Marshal[T any](answer T) ([]byte, error) {
	options := json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	text, err := json.Marshal(answer, options)
	if err != nil { // only now, as a function for each figure is slow
		text, err = json.Marshal(answer, options, json.WithMarshalers(json.MarshalToFunc(func(enc *jsontext.Encoder, f float64) error {
			if !math.IsInf(f, 0) && !math.IsNaN(f) {
				return errors.ErrUnsupported
			}
			return enc.WriteToken(jsontext.String(strconv.FormatFloat(f, 'g', -1, 64)))
		})))
	}
	return append(text, '\n'), err
}

// Strict reads JSON that a person may have written, and words its errors for one.
func Strict[T any](text []byte, into *T) error {
	err := json.Unmarshal(text, into, json.RejectUnknownMembers(true))
	wrong, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case err == nil:
		return nil
	case !ok:
		return fmt.Errorf("malformed JSON: %s", strings.TrimPrefix(err.Error(), "jsontext: "))
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Errorf("%.80q is not a field", wrong.JSONPointer)
	case wrong.JSONPointer == "":
		return errors.New("expected a JSON object")
	}
	return fmt.Errorf("%.80q has the wrong type", wrong.JSONPointer)
}

// Unmarshal undoes [Marshal].
func Unmarshal[T any](text []byte) (answer T, err error) {
	if err = json.Unmarshal(text, &answer); err != nil {
		answer = *new(T)
		err = json.Unmarshal(text, &answer, json.WithUnmarshalers(json.UnmarshalFromFunc(func(dec *jsontext.Decoder, f *float64) error {
			if dec.PeekKind() != '"' {
				return errors.ErrUnsupported
			}
			token, err := dec.ReadToken()
			if err == nil {
				*f, err = strconv.ParseFloat(token.String(), 64)
			}
			return err
		})))
	}
	emptyToNil(reflect.ValueOf(&answer).Elem())
	return answer, err
}

// emptyToNil makes lists what they are in an embedded ledger's answers. JSON has [] for nil.
func emptyToNil(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		if v.Elem().Kind() == reflect.Struct { // a pointer to an empty list says something
			emptyToNil(v.Elem())
		}
	case reflect.Struct:
		for i := range v.NumField() { //nolint:modernize // Fields would also describe each field, which is slow
			if field := v.Field(i); field.CanSet() {
				emptyToNil(field)
			}
		}
	case reflect.Slice:
		if v.Len() == 0 {
			v.SetZero()
		}
		for i := range v.Len() {
			emptyToNil(v.Index(i))
		}
	}
}
