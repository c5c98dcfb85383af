package dashboard

import (
	"context"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/projections/changes"
)

// searches keeps what searching whole projects for changes has found. That takes seconds in a large
// ledger, so it is done beside the requests, one search at a time, and pages meanwhile show the last result.
type searches struct {
	sync.Mutex
	running *reading
	done    *lru.Cache[searchKey, *searched]
	// newest has each project's search of the highest position.
	newest map[string]*searched
}

type searchKey struct {
	project  string
	position uint64
}

// searched is shared, and never changed.
type searched struct {
	*changes.Report
	position uint64
	ended    time.Time
	took     time.Duration
}

func newSearches() *searches {
	done, _ := lru.New[searchKey, *searched](16) // the size is valid
	return &searches{done: done, newest: map[string]*searched{}}
}

// searchChanges returns the changes at the visit's position. A served page may get those of an earlier one or nil, and is then marked as searching.
func (v *visit) searchChanges() (*searched, error) {
	timeUp := v.patience()
	for {
		found, stale, r := v.searches.find(v, timeUp == nil)
		if found != nil {
			return found, nil
		}
		if timeUp != nil && (r == nil || (stale != nil && stale.took > catchUpWait)) {
			return v.makeDo(stale), nil
		}
		select {
		case <-r.done:
			if r.err != nil {
				return nil, r.err
			}
		case <-timeUp:
			return v.makeDo(stale), nil
		case <-v.ctx.Done():
			return nil, context.Cause(v.ctx)
		}
	}
}

func (v *visit) makeDo(stale *searched) *searched {
	v.searching = true
	if v.past != "" {
		return nil
	}
	return stale
}

// find returns the visit's search, or else the project's newest and the one that is under way. Unless the
// visit must have it, a ledger that is written all the time is searched for at most a fifth of the time.
func (s *searches) find(v *visit, must bool) (found, stale *searched, _ *reading) {
	s.Lock()
	defer s.Unlock()
	key := searchKey{v.scope.Project, v.position}
	if found, ok := s.done.Get(key); ok {
		return found, nil, nil
	}
	stale = s.newest[key.project]
	if s.running != nil || (!must && stale != nil && stale.took > catchUpWait && time.Since(stale.ended) < 4*stale.took) {
		return nil, stale, s.running
	}
	r, ctx := &reading{done: make(chan struct{})}, context.Background()
	if v.site != nil {
		ctx = v.ctx
	}
	s.running = r
	go func(source Ledger, scope ledger.Scope) {
		defer close(r.done)
		started := time.Now()
		report, err := source.Changes(ctx, scope, changes.Options{MinEffect: changes.UsualMinEffect})
		s.Lock()
		defer s.Unlock()
		s.running, r.err = nil, err
		if err == nil {
			s.keep(key, &searched{report, key.position, time.Now(), time.Since(started)})
		}
	}(v.ledger, v.scope)
	return nil, stale, r
}

func (s *searches) keep(key searchKey, found *searched) {
	s.done.Add(key, found)
	if old := s.newest[key.project]; old == nil || old.position < found.position {
		s.newest[key.project] = found
	}
}
