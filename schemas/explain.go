package schemas

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

// fault is one leaf of the validator's tree of errors, in words.
type fault struct {
	field, problem string
	// weak marks a field that is merely not allowed. When a subschema fails, the
	// validator says that of all its fields, so any other fault is the better one.
	weak bool
}

// explain reduces a validation error to one line, the same one every time.
func explain(err error) error {
	tree, ok := errors.AsType[*jsonschema.ValidationError](err)
	if !ok {
		return err
	}
	best := slices.MinFunc(appendFaults(nil, tree), func(a, b fault) int {
		switch {
		case a.weak == b.weak:
			// An object's faults explain those that follow from them in the object around it.
			return cmp.Or(b.depth()-a.depth(), cmp.Compare(a.field, b.field), cmp.Compare(a.problem, b.problem))
		case a.weak:
			return 1
		}
		return -1
	})
	return errors.New(best.field + " " + best.problem)
}

func (f fault) depth() int { return strings.Count(f.field, ".") }

func appendFaults(faults []fault, e *jsonschema.ValidationError) []fault {
	at := func(name string) string { return FieldPath(append(slices.Clip(e.InstanceLocation), name)) }
	switch k := e.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf, *kind.AnyOf:
		for _, cause := range e.Causes {
			faults = appendFaults(faults, cause)
		}
		return faults
	case *kind.Required:
		return append(faults, fault{at(k.Missing[0]), "is required", false})
	case *kind.AdditionalProperties:
		return append(faults, fault{at(slices.Min(k.Properties)), "is not a known field", false})
	case *kind.FalseSchema:
		return append(faults, fault{FieldPath(e.InstanceLocation), "is not allowed here", true})
	}
	return append(faults, fault{FieldPath(e.InstanceLocation), problem(e.ErrorKind), false})
}

func problem(k jsonschema.ErrorKind) string {
	switch k := k.(type) {
	case *kind.Type:
		return fmt.Sprintf("must be of type %s, not %s", strings.Join(k.Want, " or "), k.Got)
	case *kind.Const:
		return fmt.Sprintf("must be %q", k.Want)
	case *kind.Enum:
		var names []string
		for _, want := range k.Want {
			if name, ok := want.(string); ok {
				names = append(names, name)
			}
		}
		return "must be one of " + strings.Join(names, ", ")
	case *kind.Pattern:
		return fmt.Sprintf("%.80q must match %s", k.Got, k.Want)
	case *kind.Format:
		return fmt.Sprintf("%.80q is not an RFC 3339 time", k.Got)
	case *kind.Minimum:
		return "must be at least " + k.Want.RatString()
	case *kind.ExclusiveMinimum:
		return "must be above " + k.Want.RatString()
	case *kind.Maximum:
		return "must be at most " + k.Want.RatString()
	case *kind.MinLength, *kind.MinItems:
		return "is empty"
	case *kind.MaxLength:
		return fmt.Sprintf("has more than %d characters", k.Want)
	case *kind.MaxItems:
		return fmt.Sprintf("has more than %d items", k.Want)
	case *kind.UniqueItems:
		return fmt.Sprintf("has the same item at [%d] and [%d]", k.Duplicates[0], k.Duplicates[1])
	case *kind.Contains:
		return "lacks an item of the kind that it needs"
	case *kind.MaxContains:
		return fmt.Sprintf("has %d items of a kind that may occur only once", len(k.Got))
	}
	return "has a value that is not allowed"
}

// FieldPath writes the steps of a JSON Pointer as plan[0].seeds.
func FieldPath(steps []string) string {
	if len(steps) == 0 {
		return "the value"
	}
	var path strings.Builder
	for _, step := range steps {
		switch {
		case step != "" && strings.Trim(step, "0123456789") == "":
			fmt.Fprintf(&path, "[%s]", step)
		case step == "" || strings.ContainsFunc(step, func(c rune) bool { return c <= ' ' }):
			fmt.Fprintf(&path, ".%.80q", step)
		default:
			fmt.Fprintf(&path, ".%.80s", step)
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}
