package ledger

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/benchledger/benchledger/ledger/internal/cost"
	"github.com/benchledger/benchledger/ledger/internal/wire"
	"github.com/benchledger/benchledger/projections"
)

// Scope says what a query looks at.
type Scope struct {
	Project string
	AsOf    AsOf
}

// AsOf is a moment in the life of the log. The zero AsOf is the present.
type AsOf struct {
	position uint64
	bounded  bool
	time     time.Time
}

// AtPosition is the end of the last batch that ends at or before a position.
func AtPosition(position uint64) AsOf { return AsOf{position: position, bounded: true} }

// AtTime is what had been appended by t, whenever the events themselves happened.
func AtTime(t time.Time) AsOf { return AsOf{time: t, bounded: true} }

// ParseAsOf reads a position, an RFC 3339 time, or a date, which means the end of
// that day. Without an offset, times are in UTC. The empty string is the present.
func ParseAsOf(s string) (AsOf, error) {
	s = strings.TrimSpace(s)
	if s == "" {
		return AsOf{}, nil
	}
	if position, err := strconv.ParseUint(s, 10, 64); err == nil {
		return AtPosition(position), nil
	}
	if t, ok := ParseTime(s); ok {
		return AtTime(t), nil
	}
	return AsOf{}, fmt.Errorf("%.60q is not a position, a date such as 2026-01-05 or a time such as 2026-01-05T10:00:00Z", s)
}

// ParseTime reads a time, which is in UTC unless it says otherwise, or a date, which stands for its end.
func ParseTime(s string) (time.Time, bool) {
	s = strings.TrimSuffix(strings.Join(strings.Fields(s), " "), " UTC")
	if day, err := time.Parse(time.DateOnly, s); err == nil {
		return day.AddDate(0, 0, 1).Add(-time.Nanosecond), true
	}
	for _, layout := range []string{time.RFC3339Nano, "2006-01-02 15:04:05Z07:00", "2006-01-02T15:04:05", time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04Z07:00", "2006-01-02T15:04"} {
		if t, err := time.Parse(layout, s); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// String returns what [ParseAsOf] reads.
func (a AsOf) String() string {
	switch {
	case !a.bounded, a.time.Year() > 2200:
		return ""
	case a.time.Year() < 1700:
		return strconv.FormatUint(a.position, 10)
	}
	return a.time.UTC().Format(time.RFC3339Nano)
}

func (a *AsOf) param() wire.Param { return wire.AsOf(a, ParseAsOf) }

func (a AsOf) rewind(v *projections.View) {
	switch {
	case !a.bounded, a.time.Year() > 2200:
	case a.time.Year() < 1700: // a position, or 0 for a time before any log
		v.RewindTo(a.position)
	default:
		v.RewindToTime(a.time.UnixNano())
	}
}

// query answers from a view that has every acknowledged write.
func query[T any](ctx context.Context, l *Ledger, asOf AsOf, ask func(*projections.View) (T, error)) (answer T, err error) {
	if err := l.sync(ctx); err != nil {
		return answer, err
	}
	return queryFolded(ctx, l, asOf, ask)
}

// queryFolded answers from what this node has seen. Projections that turn out to
// be damaged are rebuilt, and the question is asked again.
func queryFolded[T any](ctx context.Context, l *Ledger, asOf AsOf, ask func(*projections.View) (T, error)) (answer T, err error) {
	for repaired := false; ; {
		err = ctx.Err()
		if err == nil && !l.current.Load() {
			l.writing.Lock()
			err = ErrClosed
			if !l.closed {
				err = l.catchUp(ctx)
			}
			l.writing.Unlock()
		}
		if err == nil {
			answer, err = askView(ctx, l, asOf, ask)
		}
		if errors.Is(err, errRebuilding) {
			continue
		}
		if repaired || !errors.Is(err, projections.ErrDamaged) {
			return answer, err
		}
		l.writing.Lock()
		repaired, err = true, l.dropProjections(err)
		l.writing.Unlock()
		if err != nil {
			return answer, err
		}
	}
}

var errRebuilding = errors.New("the projections are being rebuilt")

func askView[T any](ctx context.Context, l *Ledger, asOf AsOf, ask func(*projections.View) (T, error)) (answer T, err error) {
	l.views.RLock()
	defer l.views.RUnlock()
	if l.closed {
		return answer, ErrClosed
	}
	if !l.current.Load() {
		return answer, errRebuilding
	}
	v := l.worker.View()
	asOf.rewind(v)
	got, err := projections.Metered(v, cost.Of(ctx), func() (T, error) { return ask(v) })
	if v.Err() != nil {
		return answer, v.Err()
	}
	return got, asInvalid(err)
}

// Position returns the last event that queries see at a moment.
func (l *Ledger) Position(ctx context.Context, asOf AsOf) (uint64, error) {
	return query(ctx, l, asOf, func(v *projections.View) (uint64, error) { return v.Position(), nil })
}
