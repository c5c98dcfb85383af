package events

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/schemas"
)

// unmarshalStrict refuses unknown and repeated members, and words its errors
// for someone who knows the JSON and not our Go types.
func unmarshalStrict(text []byte, out any) error {
	return explainJSON(json.Unmarshal(text, out, json.RejectUnknownMembers(true)))
}

func explainJSON(err error) error {
	var syntax *jsontext.SyntacticError
	var meaning *json.SemanticError
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the JSON is cut short")
	case errors.As(err, &syntax) && errors.Is(err, jsontext.ErrDuplicateName):
		return fmt.Errorf("%s is given twice", fieldPath(syntax.JSONPointer))
	case errors.As(err, &syntax):
		return fmt.Errorf("invalid JSON at byte %d: %w", syntax.ByteOffset+1, syntax.Err)
	case !errors.As(err, &meaning):
		return err
	}
	field := fieldPath(meaning.JSONPointer)
	want := expectedJSON(meaning.GoType)
	switch {
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Errorf("%s is not a known field", field)
	case meaning.Err != nil && len(meaning.JSONValue) == 0:
		return fmt.Errorf("%s: %w", field, meaning.Err)
	case len(meaning.JSONValue) > 0:
		return fmt.Errorf("%s must be %s, not %.40s", field, want, meaning.JSONValue)
	}
	return fmt.Errorf("%s must be %s", field, want)
}

func fieldPath(pointer jsontext.Pointer) string {
	return schemas.FieldPath(slices.Collect(pointer.Tokens()))
}

func expectedJSON(t reflect.Type) string {
	if t == nil {
		return "of another type"
	}
	switch t.Kind() {
	case reflect.String, reflect.Array:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Uint64:
		return "an integer from 0 to 2^64-1"
	case reflect.Int, reflect.Int64:
		return "an integer"
	case reflect.Float64:
		return "a finite number"
	case reflect.Slice:
		return "a list"
	default:
		return "an object"
	}
}
