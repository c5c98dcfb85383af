package ledger

import (
	"context"
	"errors"

	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/analysis"
	"github.com/benchledger/benchledger/projections/feed"
	"github.com/benchledger/benchledger/projections/regressions"
)

func openRegressions(ctx context.Context, l *Ledger, q question[none]) ([]analysis.Regression, error) {
	return queryJudged(ctx, l, q.AsOf, func(v *projections.View) ([]analysis.Regression, error) { return regressions.Open(v, q.Project), nil })
}

// errNotJudged says that open regressions must first be brought up to date. Writes leave that to whoever asks.
var errNotJudged = errors.New("the latest runs have not been judged")

// queryJudged is [query] for a question that reads open regressions.
func queryJudged[T any](ctx context.Context, l *Ledger, asOf AsOf, ask func(*projections.View) (T, error)) (answer T, err error) {
	position, err := l.Position(ctx, asOf)
	for err == nil {
		var judged uint64
		answer, err = queryFolded(ctx, l, AtPosition(position), func(v *projections.View) (nothing T, _ error) {
			judged = feed.Progress(v)
			if judged < position {
				return nothing, nil
			}
			return ask(v)
		})
		if err != nil || judged >= position {
			break
		}
		l.options.Progress("judging", judged, position)
		err = l.derive(ctx, judged)
	}
	return answer, err
}

// judgeAll brings open regressions up to the present.
func (l *Ledger) judgeAll(ctx context.Context) error {
	_, err := queryJudged(ctx, l, AsOf{}, func(*projections.View) (none, error) { return none{}, nil })
	return err
}
