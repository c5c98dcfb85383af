package ledger

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/catalog"
	"github.com/benchledger/benchledger/projections/standings"
)

// SpecFilter narrows a view of judged runs. Empty fields match everything.
type SpecFilter struct {
	// Spec is a spec's id, or its name for every version.
	Spec string
	// Point is a point's name, in any letter case.
	Point   string
	Machine string
}

func citesSpec(ref, id string) bool {
	name, _, _ := strings.Cut(id, "@")
	return ref == "" || ref == id || ref == name
}

// onSpecs answers with a view of each spec that the filter picks.
func onSpecs[T any](view func(*projections.View, string, catalog.Spec, standings.Filter) []T) answerer[SpecFilter, []T] {
	return onView(func(v *projections.View, q question[SpecFilter]) (found []T, _ error) {
		f := q.options
		specs, err := resolveSpecs(v, q.Project, f.Spec)
		if err != nil {
			return nil, err
		}
		var misfits []error
		for _, spec := range specs {
			filter := standings.Filter{Machine: f.Machine}
			if f.Point != "" {
				if filter.Point, err = spec.Signature.ParsePoint(f.Point); err != nil {
					misfits = append(misfits, err)
					continue
				}
			}
			found = append(found, view(v, q.Project, spec, filter)...)
		}
		if len(misfits) > 0 && len(misfits) == len(specs) {
			return nil, fmt.Errorf("point: %w", misfits[0])
		}
		return found, nil
	})
}

func resolveSpecs(v *projections.View, project, ref string) ([]catalog.Spec, error) {
	if spec, ok := catalog.FindSpec(v, project, ref); ok {
		return []catalog.Spec{spec}, nil
	}
	var ids []string
	specs := slices.DeleteFunc(catalog.Specs(v, project), func(spec catalog.Spec) bool {
		ids = append(ids, spec.ID)
		return !citesSpec(ref, spec.ID)
	})
	if len(specs) == 0 && ref != "" {
		return nil, notFoundf("project %s has no spec %q; it has %s", project, ref, cmp.Or(strings.Join(ids, ", "), "none"))
	}
	return specs, nil
}
