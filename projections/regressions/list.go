package regressions

import (
	"crypto/sha256"
	"errors"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/internal/memo"
)

// list refers to entries by their content, since most runs change nothing but their ages, and the others few entries.
type list struct {
	Content events.Digest
	Ages    []int
}

// item is an entry as it is stored, without its age.
type item struct {
	entry
	digest [16]byte
}

// sharedItems spares each run the decoding of what the one before it wrote. They are by the list's content.
var sharedItems memo.Memo[events.Digest, []*item]

// entrySize is about what one takes in memory, with its texts.
const entrySize = 1 << 10

func writeList(o *projections.Outbox, entries []entry) (l list) {
	if len(entries) == 0 {
		return l
	}
	var all []*item
	var content []byte
	for _, e := range entries {
		stored := writeItem(o, e)
		l.Ages, all, content = append(l.Ages, e.Age), append(all, stored), append(content, stored.digest[:]...)
	}
	l.Content = sha256.Sum256(content)
	setOnce(o, append(contents.Key(), l.Content[:]...), content)
	sharedItems.Keep(&o.View, l.Content, 0, all, entrySize*len(all))
	return l
}

func writeItem(o *projections.Outbox, e entry) *item {
	was := e.was
	e.Age, e.Accepted, e.Latest, e.was = 0, false, nil, nil
	if was != nil && was.entry == e {
		return was
	}
	stored := &item{entry: e}
	row := projections.Encode(&o.View, &stored.entry)
	sum := sha256.Sum256(row)
	copy(stored.digest[:], sum[:])
	setOnce(o, append(items.Key(), stored.digest[:]...), row)
	return stored
}

func setOnce(o *projections.Outbox, key projections.Key, value []byte) {
	if _, written := o.Fact(key); !written {
		o.Set(key, value)
	}
}

func (l list) read(v *projections.View) []entry {
	if len(l.Ages) == 0 {
		return nil
	}
	all := sharedItems.Get(v, l.Content, 0, func() (all []*item, size int) {
		content, _ := v.Fact(append(contents.Key(), l.Content[:]...))
		for digest := range slices.Chunk(content, len(item{}.digest)) {
			stored := &item{entry: projections.Need[entry](v, append(items.Key(), digest...))}
			copy(stored.digest[:], digest)
			all = append(all, stored)
		}
		if len(all) != len(l.Ages) {
			v.Fail(errors.New("a list of regressions is missing"))
		}
		return all, entrySize * len(all)
	})
	v.Spend(entrySize * len(all))
	entries := make([]entry, min(len(all), len(l.Ages)))
	for i := range entries {
		entries[i] = all[i].entry
		entries[i].Age, entries[i].was = l.Ages[i], all[i]
	}
	return entries
}
