package server

import (
	"context"
	"slices"
	"sync"
)

// party is whom a pool shares among: a token, the store's owner, or an address without a token.
type party struct {
	name      string
	anonymous bool
}

// pool shares something scarce, such as turns or bytes, so that no party can shut out another.
//
// A party may hold three quarters of what the others leave, and all anonymous parties
// together half. So a newcomer always finds some left. Of those who wait, the party
// that was served longest ago goes first.
type pool struct {
	capacity int64

	mu sync.Mutex
	// used includes usedAnonymously.
	used, usedAnonymously int64
	accounts              map[party]*account
	queue                 []*waiter
	grants                uint64
}

// account is kept while a party holds or waits.
type account struct {
	party
	held    int64
	waiting int
	// served is the number of the party's last grant.
	served uint64
}

type waiter struct {
	*account
	amount  int64
	granted chan struct{}
}

func newPool(capacity int64) *pool { return &pool{capacity: capacity, accounts: map[party]*account{}} }

// fraction leaves the last unit to be taken, or a pool of one would serve nobody.
func fraction(of, numerator, denominator int64) int64 {
	return max(of*numerator/denominator, min(of, 1))
}

// limit returns what a party may hold, given what the others do.
func (p *pool) limit(who party, withTokens, anonymously int64) int64 {
	left := p.capacity - withTokens
	if who.anonymous {
		left = fraction(left, 1, 2)
	}
	return fraction(left-anonymously, 3, 4)
}

// most returns what a party may hold while it is alone.
func (p *pool) most(who party) int64 { return p.limit(who, 0, 0) }

func (p *pool) fits(a *account, amount int64) bool {
	withTokens, anonymously := p.used-p.usedAnonymously, p.usedAnonymously
	if a.anonymous {
		anonymously -= a.held
	} else {
		withTokens -= a.held
	}
	return a.held+amount <= p.limit(a.party, withTokens, anonymously)
}

func (p *pool) account(who party) *account {
	if p.accounts[who] == nil {
		p.accounts[who] = &account{party: who}
	}
	return p.accounts[who]
}

func (p *pool) forgetIfIdle(a *account) {
	if a.held == 0 && a.waiting == 0 {
		delete(p.accounts, a.party)
	}
}

func (p *pool) book(a *account, amount int64) {
	a.held += amount
	p.used += amount
	if a.anonymous {
		p.usedAnonymously += amount
	}
	if amount > 0 {
		p.grants++
		a.served = p.grants
	}
}

// tryTake reports whether the party could have an amount at once.
func (p *pool) tryTake(who party, amount int64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	a := p.account(who)
	defer p.forgetIfIdle(a)
	if !p.fits(a, amount) {
		return false
	}
	p.book(a, amount)
	return true
}

// take waits for an amount until ctx ends. A request must hold nothing of the pool
// meanwhile, or two could wait for each other.
func (p *pool) take(ctx context.Context, who party, amount int64) error {
	p.mu.Lock()
	w := &waiter{p.account(who), amount, make(chan struct{})}
	w.waiting++
	p.queue = append(p.queue, w)
	p.serve()
	p.mu.Unlock()
	select {
	case <-w.granted:
		return nil
	case <-ctx.Done():
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	at := slices.Index(p.queue, w)
	if at < 0 { // it was granted just now
		return nil
	}
	p.queue = slices.Delete(p.queue, at, at+1)
	w.waiting--
	p.forgetIfIdle(w.account)
	return context.Cause(ctx)
}

func (p *pool) giveBack(who party, amount int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	a := p.account(who)
	p.book(a, -amount)
	p.serve()
	p.forgetIfIdle(a)
}

// serve grants all that fits.
func (p *pool) serve() {
	for {
		next := -1
		for i, w := range p.queue {
			if (next < 0 || w.served < p.queue[next].served) && p.fits(w.account, w.amount) {
				next = i
			}
		}
		if next < 0 {
			return
		}
		w := p.queue[next]
		p.queue = slices.Delete(p.queue, next, next+1)
		w.waiting--
		p.book(w.account, w.amount)
		close(w.granted)
	}
}

// inUse returns what all parties hold together.
func (p *pool) inUse() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.used
}
