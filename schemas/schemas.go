// Package schemas holds the JSON Schemas (2020-12) of what benchledger reads and writes, and validates
// against them. Errors are one line and name the field. All functions are safe for concurrent use.
package schemas

import (
	"embed"
	"io/fs"
)

// The names of the schema files. Event refers to Result by name, so the two
// must be kept side by side.
const (
	Event      = "event.schema.json"
	Result     = "measurement-result.schema.json"
	Comparison = "comparison-document.schema.json"
)

//go:embed *.schema.json
var files embed.FS

// Files returns the schema files, all at the root.
func Files() fs.FS { return files }

//go:embed openapi.json
var openAPI string

// OpenAPI returns the description of the HTTP API.
func OpenAPI() []byte { return []byte(openAPI) }

// ValidateEvent checks one line of an event file against its type's definition.
func ValidateEvent(eventType string, line []byte) error {
	return validate(location{Event, eventType}, line)
}

// ValidateResult checks a measurement result.
func ValidateResult(text []byte) error { return validate(location{file: Result}, text) }

// ValidateComparison checks a comparison document against its schema, and then
// against the rules that relate its parts: inputs lists every result referred
// to, no failed invariant affects a unit, and no target is its own reference.
func ValidateComparison(text []byte) error {
	if err := validate(location{file: Comparison}, text); err != nil {
		return err
	}
	return checkComparison(text)
}

func validate(at location, text []byte) error {
	schema, err := compiled(at)
	if err != nil {
		return err
	}
	value, err := decode(text)
	if err != nil {
		return err
	}
	return explain(schema.Validate(value))
}
