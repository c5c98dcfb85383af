// Package object combines open JSON objects.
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
