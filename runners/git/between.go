package git

import (
	"context"
	"fmt"
	"strings"
)

// Between returns an ancestor's id, and then those of the first parents that follow it up to a descendant.
func (r *Repository) Between(ctx context.Context, ancestor, descendant string) ([]string, error) {
	commits, err := r.Commits(ctx, ancestor, descendant)
	for _, name := range []string{ancestor, descendant} {
		if _, known := commits[name]; !known && err == nil {
			err = fmt.Errorf("%.80q: %w; check the name, or fetch it", name, ErrUnknownRevision)
		}
	}
	if err != nil {
		return nil, err
	}
	from, to := commits[ancestor], commits[descendant]
	common, err := r.mergeBase(ctx, from, to)
	if err == nil && (common != from.ID || from.ID == to.ID) {
		err = fmt.Errorf("%.80s does not come before %.80s; give the older commit first", ancestor, descendant)
	}
	if err != nil {
		return nil, err
	}
	out, err := output(command(ctx, r.Root, "rev-list", "--first-parent", "--reverse", from.ID+".."+to.ID))
	return append([]string{from.ID}, strings.Fields(out)...), err
}
