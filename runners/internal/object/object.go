// Package object combines open JSON objects. It touches no file, clock or network.
package object

import (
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
	if delete(members, name); len(members) == 0 {
		return events.Object{}, nil
	}
	return events.NewObject(members)
}
