package schemas

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// location is a schema file, or one of its definitions.
type location struct{ file, def string }

const (
	baseURL    = "embedded:///"
	defsPrefix = "#/$defs/"
)

var cache = struct {
	sync.Mutex
	documents map[string]map[string]any
	schemas   map[location]*jsonschema.Schema
}{documents: map[string]map[string]any{}, schemas: map[location]*jsonschema.Schema{}}

// compiled returns a schema, which it compiles on first use.
func compiled(at location) (*jsonschema.Schema, error) {
	cache.Lock()
	defer cache.Unlock()
	if schema := cache.schemas[at]; schema != nil {
		return schema, nil
	}
	doc, err := document(at.file)
	if err != nil {
		return nil, err
	}
	root, needed := at.file, excerpt{}
	if at.file == Event {
		// Only the names of event types have a dot.
		if !strings.Contains(at.def, ".") || definitions(doc)[at.def] == nil {
			return nil, fmt.Errorf("%.80q is not an event type", at.def)
		}
		root += defsPrefix + at.def
		if err := needed.add(at); err != nil {
			return nil, err
		}
	} else {
		needed[at.file] = doc
	}
	c := jsonschema.NewCompiler()
	c.DefaultDraft(jsonschema.Draft2020)
	c.AssertFormat()
	c.UseRegexpEngine(compilePattern)
	for file, doc := range needed {
		if err := c.AddResource(baseURL+file, doc); err != nil {
			return nil, err
		}
	}
	schema, err := c.Compile(baseURL + root)
	cache.schemas[at] = schema
	return schema, err
}

func document(file string) (map[string]any, error) {
	if doc := cache.documents[file]; doc != nil {
		return doc, nil
	}
	text, err := files.ReadFile(file)
	if err != nil {
		return nil, err
	}
	value, err := decode(text)
	doc, _ := value.(map[string]any)
	cache.documents[file] = doc
	return doc, err
}

func definitions(doc map[string]any) map[string]any {
	defs, _ := doc["$defs"].(map[string]any)
	return defs
}

// excerpt is schema files cut down to some of their definitions. The compiler
// checks all that it is given against the metaschema, which is most of its cost.
type excerpt map[string]map[string]any

// add takes in a definition and all that it refers to.
func (e excerpt) add(at location) error {
	if e[at.file] == nil {
		e[at.file] = map[string]any{"$defs": map[string]any{}}
	}
	defs := definitions(e[at.file])
	if _, done := defs[at.def]; done {
		return nil
	}
	doc, err := document(at.file)
	if err != nil {
		return err
	}
	defs[at.def] = definitions(doc)[at.def]
	for _, ref := range appendRefs(nil, defs[at.def]) {
		file, def, _ := strings.Cut(ref, defsPrefix)
		if err := e.add(location{cmp.Or(file, at.file), def}); err != nil {
			return err
		}
	}
	return nil
}

func appendRefs(refs []string, value any) []string {
	switch value := value.(type) {
	case map[string]any:
		if ref, ok := value["$ref"].(string); ok {
			refs = append(refs, ref)
		}
		for _, member := range value {
			refs = appendRefs(refs, member)
		}
	case []any:
		for _, item := range value {
			refs = appendRefs(refs, item)
		}
	}
	return refs
}

// pattern keeps a schema's own spelling of a regular expression, for errors.
type pattern struct {
	*regexp.Regexp
	source string
}

func (p pattern) String() string { return p.source }

// compilePattern gives \S the meaning that JSON Schema does. Go's knows only ASCII.
func compilePattern(source string) (jsonschema.Regexp, error) {
	re, err := regexp.Compile(strings.ReplaceAll(source, `\S`, `[^\s\v\p{Z}\x{FEFF}]`))
	return pattern{re, source}, err
}
