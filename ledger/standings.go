package ledger

import (
	"cmp"
	"context"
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

// Standings returns a board for each spec, point, machine and category.
func (l *Ledger) Standings(ctx context.Context, s Scope, f SpecFilter) ([]standings.Board, error) {
	return querySpecs(ctx, l, s, f, standings.Boards)
}

// Verdicts returns the current verdict of each implementation, at each point and
// on each machine where it ran.
func (l *Ledger) Verdicts(ctx context.Context, s Scope, f SpecFilter) ([]standings.Current, error) {
	return querySpecs(ctx, l, s, f, standings.Verdicts)
}

// Coverage returns what each implementation claims, beside what runs have confirmed.
func (l *Ledger) Coverage(ctx context.Context, s Scope, f SpecFilter) ([]standings.Coverage, error) {
	return querySpecs(ctx, l, s, f, standings.Covered)
}

func citesSpec(ref, id string) bool {
	name, _, _ := strings.Cut(id, "@")
	return ref == "" || ref == id || ref == name
}

func querySpecs[T any](ctx context.Context, l *Ledger, s Scope, f SpecFilter,
	view func(*projections.View, string, catalog.Spec, standings.Filter) []T,
) ([]T, error) {
	return query(ctx, l, s.AsOf, func(v *projections.View) (found []T, _ error) {
		specs, err := resolveSpecs(v, s.Project, f.Spec)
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
			found = append(found, view(v, s.Project, spec, filter)...)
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
