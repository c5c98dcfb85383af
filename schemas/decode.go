package schemas

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// decode reads one JSON value as the validator wants it. Unlike the validator's
// own reader, it refuses repeated members and invalid UTF-8.
func decode(text []byte) (any, error) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(text))
	value, err := decodeValue(dec)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errors.New("the JSON is cut short")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, fmt.Errorf("invalid JSON at byte %d: %w", syntax.ByteOffset+1, syntax.Err)
	}
	if err == nil && len(bytes.Trim(text[dec.InputOffset():], " \t\r\n")) > 0 {
		err = errors.New("more text follows the JSON value")
	}
	return value, err
}

func decodeValue(dec *jsontext.Decoder) (any, error) {
	tok, err := dec.ReadToken()
	if err != nil {
		return nil, err
	}
	switch tok.Kind() {
	case '{':
		return decodeObject(dec)
	case '[':
		return decodeList(dec)
	case '"':
		return tok.String(), nil
	case '0':
		return decodeNumber(dec, tok.String())
	case 'n':
		return nil, nil
	default:
		return tok.Bool(), nil
	}
}

func decodeObject(dec *jsontext.Decoder) (map[string]any, error) {
	object := map[string]any{}
	for {
		tok, err := dec.ReadToken()
		if err != nil || tok.Kind() == '}' {
			return object, err
		}
		name := tok.String()
		if object[name], err = decodeValue(dec); err != nil {
			return nil, err
		}
	}
}

func decodeList(dec *jsontext.Decoder) ([]any, error) {
	list := []any{}
	for dec.PeekKind() != ']' {
		item, err := decodeValue(dec)
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	_, err := dec.ReadToken()
	return list, err
}

// decodeNumber keeps integers exact and rounds other numbers to float64, as
// readers do. The validator computes with exact fractions: it is slow on
// 1e-999999, and panics on a longer exponent.
func decodeNumber(dec *jsontext.Decoder, text string) (json.Number, error) {
	f, err := strconv.ParseFloat(text, 64)
	if err != nil {
		var path []string
		for step := range dec.StackPointer().Tokens() {
			path = append(path, step)
		}
		return "", fmt.Errorf("%s must be finite, not %.40s", FieldPath(path), text)
	}
	if strings.ContainsAny(text, ".eE") {
		text = strconv.FormatFloat(f, 'g', -1, 64)
	}
	return json.Number(text), nil
}
