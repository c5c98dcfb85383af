package history

const pageSize = 32

type page [pageSize][]*search

// bySeries finds the searches that want a stored series. Entries mostly come in the
// order of their series, so it needs far fewer lookups than a map would.
type bySeries struct {
	pages  map[uint64]*page
	number uint64
	last   *page
}

func (b *bySeries) add(series uint64, s *search) {
	p := b.pages[series/pageSize]
	if p == nil {
		p = new(page)
		b.pages[series/pageSize] = p
	}
	p[series%pageSize] = append(p[series%pageSize], s)
}

func (b *bySeries) get(series uint64) []*search {
	if number := series / pageSize; b.last == nil || number != b.number {
		b.number, b.last = number, b.pages[number]
	}
	if b.last == nil {
		return nil
	}
	return b.last[series%pageSize]
}
