package ledger

import (
	"context"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/ancestry"
)

// MissingAncestry returns the commits whose parents the project would still not
// know if the chains were appended. A recorder sends the newest few commits, and
// asks its repository for more only from these.
func (l *Ledger) MissingAncestry(ctx context.Context, project string, chains []events.Chain) ([]string, error) {
	sent := map[string]bool{}
	for _, chain := range chains {
		for _, commit := range chain.Commits {
			sent[commit] = true
		}
	}
	return query(ctx, l, AsOf{}, func(v *projections.View) (missing []string, _ error) {
		for _, chain := range chains {
			if sent[chain.Parent] {
				continue
			}
			if commit := ancestry.Frontier(v, project, chain.Parent); commit != "" && !sent[commit] && !slices.Contains(missing, commit) {
				missing = append(missing, commit)
			}
		}
		return missing, nil
	})
}
