package comparator

import (
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/series"
)

// unmatched returns the JSON Pointers of the facts that identity ignores and in
// which two origins differ.
func (c *comparison) unmatched(a, b *series.Origin) []string {
	pair := [2]uint64{a.Position, b.Position}
	pointers, ok := c.differences[pair]
	if !ok {
		pointers = differences(nil, "", c.ignoredFacts(a), c.ignoredFacts(b))
		c.differences[pair] = pointers
	}
	return pointers
}

func (c *comparison) ignoredFacts(o *series.Origin) string {
	var facts struct {
		Source      events.Source     `json:"source"`
		Benchmark   *events.Benchmark `json:"benchmark,omitzero"`
		Coordinates struct {
			Environment struct {
				System events.Object `json:"system,omitzero"`
			} `json:"environment"`
		} `json:"coordinates"`
	}
	context := c.Context(o)
	facts.Source, facts.Benchmark, facts.Coordinates.Environment.System = context.Source, context.Benchmark, context.Environment.System
	object, err := events.NewObject(facts)
	c.Fail(err)
	return object.String()
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// differences appends the pointers of the leaves in which two canonical JSON
// values differ. An absent value is empty.
func differences(pointers []string, at, a, b string) []string {
	if a == b {
		return pointers
	}
	before, values := len(pointers), map[string][2]string{}
	for side, text := range []string{a, b} {
		object, err := events.ParseObject([]byte(text))
		if err != nil && text != "" {
			return append(pointers, events.Token(at))
		}
		for _, m := range object.Members() {
			pair := values[m.Name]
			pair[side] = m.JSON
			values[m.Name] = pair
		}
	}
	for name, pair := range values { // callers sort
		pointers = differences(pointers, at+"/"+pointerEscapes.Replace(name), pair[0], pair[1])
	}
	if len(pointers) == before {
		return append(pointers, events.Token(at))
	}
	return pointers
}
