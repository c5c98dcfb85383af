// Package object combines open JSON objects.
package object

import (
	"regexp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
)

// Merge returns the members of both objects. Where both have a name, over's value wins.
func Merge(base, over events.Object) (events.Object, error) {
	if over.IsZero() {
		return base, nil
	}
	members := map[string]jsontext.Value{}
	for _, m := range append(base.Members(), over.Members()...) {
		members[m.Name] = jsontext.Value(m.JSON)
	}
	return events.NewObject(members)
}

// With returns base with the given members added or replaced.
func With(base events.Object, members map[string]any) (events.Object, error) {
	if len(members) == 0 {
		return base, nil
	}
	over, err := events.NewObject(members)
	if err != nil {
		return base, err
	}
	return Merge(base, over)
}

// Without returns base without the member of a name. An object that is left empty is absent.
func Without(base events.Object, name string) (events.Object, error) {
	members := map[string]jsontext.Value{}
	for _, m := range base.Members() {
		members[m.Name] = jsontext.Value(m.JSON)
	}
	delete(members, name)
	if len(members) == 0 {
		return events.Object{}, nil
	}
	return events.NewObject(members)
}

// stringOrName matches a JSON string, with the colon that follows a member's name.
var stringOrName = regexp.MustCompile(`"(?:[^"\\]|\\.)*":?`)

// MapStrings returns o with change applied to its string values, at any depth. An object that
// outgrows the limit on its size is absent.
func MapStrings(o events.Object, change func(string) string) events.Object {
	changed, _ := events.ParseObject(stringOrName.ReplaceAllFunc([]byte(o.String()), func(quoted []byte) []byte {
		if quoted[len(quoted)-1] == ':' {
			return quoted
		}
		text, _ := jsontext.AppendUnquote(nil, quoted) // an Object holds valid strings
		quoted, _ = jsontext.AppendQuote(nil, change(string(text)))
		return quoted
	}))
	return changed
}
