package server

import (
	"bytes"
	"cmp"
	"flag"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/projections/comparator"
	"github.com/benchledger/benchledger/schemas"
)

var update = flag.Bool("update", false, "rewrite schemas/openapi.json")

// TestOpenAPI holds the file to the routes, their parameters and their types, so that
// a change to the API shows in review. [TestEveryRoute] holds real answers to the file.
func TestOpenAPI(t *testing.T) {
	want, err := json.Marshal(describeAPI(), json.Deterministic(true))
	require.NoError(t, err)
	want = append(layOut(want, 0), '\n')
	if *update {
		require.NoError(t, os.WriteFile("../../schemas/openapi.json", want, 0o644))
		return
	}
	assert.Equal(t, string(want), string(schemas.OpenAPI()), "if the change is meant, run: go test ./ledger/server -run TestOpenAPI -update")
}

// layOut indents JSON, keeping on one line whatever is short.
func layOut(value jsontext.Value, depth int) []byte {
	if kind := value.Kind(); len(value) < 200 || (kind != '{' && kind != '[') {
		return value
	}
	dec, indent := jsontext.NewDecoder(bytes.NewReader(value)), "\n"+strings.Repeat("  ", depth)
	var items []string
	for _, _ = dec.ReadToken(); dec.PeekKind() != '}' && dec.PeekKind() != ']'; {
		var name string
		if value.Kind() == '{' {
			name = string(must(dec.ReadValue())) + ": "
		}
		items = append(items, indent+"  "+name+string(layOut(must(dec.ReadValue()).Clone(), depth+1)))
	}
	return []byte(string(value[:1]) + strings.Join(items, ",") + indent + string(value[len(value)-1:]))
}

// node is open JSON.
type node = map[string]any

var wildcards = regexp.MustCompile(`\{(\w+)\}`)

var wildcardHelp = map[string]string{
	"project": "The project's name", "run": `A run's key, a unique prefix of one, or "last"`, "name": "The baseline's name",
	"bundle": "The bundle's id", "position": "The correction's position", "id": "The token's id", "file": "The schema's file name",
}

func describeAPI() node {
	types, paths := typeSchemas{}, map[string]node{}
	for _, r := range routes(nil) {
		if paths[r.path] == nil {
			paths[r.path] = node{}
		}
		for _, method := range r.methods() {
			paths[r.path][strings.ToLower(method)] = describeOperation(&r, method != r.method, types)
		}
	}
	problem := node{"description": "An error, as RFC 9457 has it", "content": node{wire.ProblemJSON: node{"schema": types.of(reflect.TypeFor[wire.Problem]())}}}
	return node{
		"openapi": "3.1.0",
		"info": node{"title": "benchledger", "version": "1", "description": "Fields, parameters and routes are only ever added. " +
			"A read that follows an acknowledged write sees it. A server on loopback may ask for no token, and another may let anyone read."},
		"paths": paths,
		"components": node{
			"schemas": types, "responses": node{"Problem": problem}, "securitySchemes": node{"token": node{"type": "http", "scheme": "bearer"}},
		},
	}
}

func describeOperation(r *route, asForm bool, types typeSchemas) node {
	parameters, fields := []node{}, node{}
	for _, m := range wildcards.FindAllStringSubmatch(r.path, -1) {
		parameters = append(parameters, node{"name": m[1], "in": "path", "required": true, "description": wildcardHelp[m[1]], "schema": node{"type": "string"}})
	}
	params, _ := r.bind(&call{request: &http.Request{}})
	for _, p := range params {
		schema := node{"type": p.Type}
		if p.Type == "array" {
			schema["items"] = node{"type": "string"}
		}
		fields[p.Name] = schema
		if !asForm {
			parameters = append(parameters, node{"name": p.Name, "in": "query", "description": p.Help, "schema": schema})
		}
	}
	op := node{"operationId": r.id, "summary": r.summary, "parameters": parameters, "security": []node{}, "responses": node{
		"200": node{"description": "The answer", "content": types.contents(r.gives)}, "default": node{"$ref": "#/components/responses/Problem"},
	}}
	if r.role != "" {
		op["security"] = []node{{"token": []ledger.Role{r.role}}}
	}
	if asForm {
		op["operationId"], op["summary"] = r.id+"ByForm", r.summary+", with parameters too long for a URL"
		op["requestBody"] = node{"content": node{"application/x-www-form-urlencoded": node{"schema": node{"type": "object", "properties": fields}}}}
	} else if r.takes != nil {
		op["requestBody"] = node{"content": types.contents(r.takes)}
	}
	return op
}

// typeSchemas has a JSON Schema for each named struct.
type typeSchemas map[string]node

func (s typeSchemas) contents(all []content) node {
	described := node{}
	for _, c := range all {
		described[c.media] = (node{})
		if c.holds != nil {
			described[c.media] = node{"schema": s.of(c.holds)}
		}
	}
	return described
}

// ownSchemas is for the types whose JSON does not follow from their fields.
var ownSchemas = map[reflect.Type]node{
	reflect.TypeFor[events.Time]():            {"type": []string{"string", "null"}, "format": "date-time"},
	reflect.TypeFor[events.Digest]():          {"type": "string"},
	reflect.TypeFor[[]byte]():                 {"type": "string", "contentEncoding": "base64"},
	reflect.TypeFor[events.Object]():          {"type": []string{"object", "null"}},
	reflect.TypeFor[events.Number]():          {"type": "number"},
	reflect.TypeFor[events.Verdict]():         {"enum": []any{events.Passed, events.Failed, events.Lost, nil}},
	reflect.TypeFor[ledger.Role]():            {"enum": []ledger.Role{ledger.RoleRead, ledger.RoleWrite, ledger.RoleAdmin, ledger.RoleEntrant, ledger.RoleJudge}},
	reflect.TypeFor[wire.Code]():              {"enum": slices.Sorted(maps.Keys(wire.Statuses))},
	reflect.TypeFor[comparator.Document]():    {"$ref": "schemas/" + schemas.Comparison},
	reflect.TypeFor[comparator.RunDocument](): {"$ref": "schemas/" + schemas.Comparison},
}

func (s typeSchemas) of(t reflect.Type) node {
	if own, ok := ownSchemas[t]; ok {
		return own
	}
	switch t.Kind() {
	case reflect.Pointer:
		return s.of(t.Elem())
	case reflect.Slice:
		return node{"type": "array", "items": s.of(t.Elem())}
	case reflect.Map:
		return node{"type": "object", "additionalProperties": s.of(t.Elem())}
	case reflect.Struct:
	default:
		kinds := map[reflect.Kind]string{
			reflect.String: "string", reflect.Bool: "boolean", reflect.Float64: "number", reflect.Int: "integer", reflect.Int64: "integer", reflect.Uint64: "integer",
		}
		return node{"type": kinds[t.Kind()]}
	}
	properties, required := node{}, []string{}
	s.fields(t, properties, &required)
	schema := node{"type": "object", "properties": properties, "required": required}
	if strings.Contains(t.Name(), "[") { // a page is described where it is used
		return schema
	}
	name := path.Base(t.PkgPath()) + "." + t.Name()
	name = cmp.Or(publishedAs[name], name)
	s[name] = schema
	return node{"$ref": "#/components/schemas/" + name}
}

func (s typeSchemas) fields(t reflect.Type, properties node, required *[]string) {
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		switch {
		case f.Anonymous && name == "" && f.Type.Kind() == reflect.Pointer:
			s.fields(f.Type.Elem(), properties, required)
		case f.Anonymous && name == "":
			s.fields(f.Type, properties, required)
		case !f.IsExported() || name == "-":
		case strings.Contains(options, "omit"):
			properties[name] = s.of(f.Type)
		case f.Type.Kind() == reflect.Pointer:
			properties[name], *required = node{"anyOf": []node{s.of(f.Type), {"type": "null"}}}, append(*required, name)
		default:
			properties[name], *required = s.of(f.Type), append(*required, name)
		}
	}
}

const describedAt = "https://example.invalid/api/v1/"

var described = sync.OnceValue(func() *jsonschema.Compiler {
	c := jsonschema.NewCompiler()
	add := func(name string, text []byte) {
		must(0, c.AddResource(describedAt+name, must(jsonschema.UnmarshalJSON(bytes.NewReader(text)))))
	}
	add("openapi.json", schemas.OpenAPI())
	for _, name := range must(fs.Glob(schemas.Files(), "*")) {
		add("schemas/"+name, must(fs.ReadFile(schemas.Files(), name)))
	}
	return c
})

// conforms validates JSON against the schema at a place in the OpenAPI file.
func conforms(t *testing.T, text string, place ...string) {
	t.Helper()
	var pointer strings.Builder
	for _, step := range append(place, "schema") {
		pointer.WriteString("/" + strings.NewReplacer("/", "~1", "{", "%7B", "}", "%7D").Replace(step))
	}
	schema, err := described().Compile(describedAt + "openapi.json#" + pointer.String())
	require.NoError(t, err)
	assert.NoError(t, schema.Validate(must(jsonschema.UnmarshalJSON(strings.NewReader(text)))), place)
}
