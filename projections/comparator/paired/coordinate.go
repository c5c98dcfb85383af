package paired

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
)

// coordinate reads one dotted path of measurement results.
type coordinate struct {
	path string
	// pointer is the path as a JSON Pointer, known once a result has had it.
	pointer string
	// known spares parsing the few objects that a run's many results share.
	known map[events.Object]string
}

// newCoordinate takes a full path, or a name to look up within a profile's usual place.
func newCoordinate(given, within string) *coordinate {
	roots := []string{"coordinates", "provenance", "procedure", "revision", "source", "benchmark", "producer"}
	if root, _, dotted := strings.Cut(given, "."); !dotted || !slices.Contains(roots, root) {
		given = within + given
	}
	return &coordinate{path: events.Untoken(given), known: map[events.Object]string{}}
}

// of returns a result's value as canonical JSON, or "" if it is absent or null.
func (c *coordinate) of(d *events.Document) string {
	switch {
	case c.path == treePath && d.Provenance.SubjectTree == "":
		return ""
	case c.path == treePath:
		c.pointer = treeFact
		return `"` + d.Provenance.SubjectTree + `"`
	case strings.HasPrefix(c.path, parametersPath):
		return c.in(d.Coordinates.Workload.Parameters, parametersPath)
	case strings.HasPrefix(c.path, labelsPath):
		return c.in(d.Provenance.Labels, labelsPath)
	}
	text, _ := json.Marshal(d) // it was read from the log
	return c.find(string(text), "")
}

func (c *coordinate) in(o events.Object, prefix string) string {
	value, ok := c.known[o]
	if !ok {
		value = c.find(o.String(), prefix)
		c.known[o] = value
	}
	return value
}

func (c *coordinate) find(text, prefix string) string {
	value, pointer := lookUp(text, strings.TrimPrefix(c.path, prefix))
	if value == "" || value == "null" {
		return ""
	}
	if c.pointer == "" {
		c.pointer = strings.TrimSuffix(strings.ReplaceAll("."+prefix, ".", "/"), "/") + string(pointer)
	}
	return canonicalJSON(value)
}

// lookUp follows a dotted path through JSON objects. Names may hold dots
// themselves, so the longest name that leads to a value wins.
func lookUp(text, path string) (value string, pointer jsontext.Pointer) {
	var members map[string]jsontext.Value
	if json.Unmarshal([]byte(text), &members) != nil {
		return "", ""
	}
	if whole, ok := members[path]; ok {
		return string(whole), pointer.AppendToken(path)
	}
	for end := strings.LastIndex(path, "."); end >= 0; end = strings.LastIndex(path[:end], ".") {
		if member, ok := members[path[:end]]; ok {
			if value, rest := lookUp(string(member), path[end+1:]); value != "" {
				return value, pointer.AppendToken(path[:end]) + rest
			}
		}
	}
	return "", ""
}

// canonicalJSON returns "" for text that is not JSON.
func canonicalJSON(text string) string {
	value := jsontext.Value(text)
	if value.Canonicalize(jsontext.CanonicalizeRawInts(false)) != nil {
		return ""
	}
	return string(value)
}

// without returns parameters less the varying one, and absent if none is left.
func (c *coordinate) without(parameters events.Object) events.Object {
	name, varies := strings.CutPrefix(c.path, parametersPath)
	kept := map[string]jsontext.Value{}
	for _, m := range parameters.Members() {
		if !varies || m.Name != name {
			kept[m.Name] = jsontext.Value(m.JSON)
		}
	}
	if len(kept) == 0 {
		return events.Object{}
	}
	rest, _ := events.NewObject(kept) // part of a valid object
	return rest
}
