package workflow

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/runners/git"
)

// parcel is a file that was read, or why it could not be.
type parcel struct {
	git.File
	batches []*events.Batch
	err     error
}

// loaded is what came of storing files.
type loaded struct {
	files  map[string]notedFile
	events int
	runs   []string
	unread []Unread
}

// load stores files in order. Those that are refused are tried again after the others, since
// the clocks that named them may have disagreed, or what they need may have been put back later.
func (x *exchange) load(ctx context.Context, l Appender, files []git.File) (done loaded, err error) {
	done.files = map[string]notedFile{}
	var refused []parcel
	for group, err := range x.parcels(ctx, files) {
		if err != nil {
			return done, err
		}
		left, err := done.append(ctx, l, group)
		if err != nil {
			return done, err
		}
		refused = append(refused, left...)
	}
	for tried := len(files); len(refused) < tried; {
		tried = len(refused)
		if refused, err = done.append(ctx, l, refused); err != nil {
			return done, err
		}
	}
	for _, p := range refused {
		done.unread = append(done.unread, Unread{p.Path, p.err.Error(), p.err})
	}
	slices.SortFunc(done.unread, func(a, b Unread) int { return strings.Compare(a.File, b.File) })
	return done, nil
}

// append stores parcels in one write or, if one is refused, half by half. It returns those that were.
func (done *loaded) append(ctx context.Context, l Appender, parcels []parcel) (refused []parcel, err error) {
	if len(parcels) == 0 {
		return nil, nil
	}
	var batches []*events.Batch
	for _, p := range parcels {
		batches = append(batches, p.batches...)
	}
	var receipt ledger.Receipt
	if len(batches) > 0 {
		receipt, err = l.Append(ctx, batches...)
	}
	done.events += receipt.Events
	switch {
	case errors.Is(err, ledger.ErrRefused) && len(parcels) == 1:
		parcels[0].err = err
		return parcels, nil
	case errors.Is(err, ledger.ErrRefused):
		first, err := done.append(ctx, l, parcels[:len(parcels)/2])
		if err != nil {
			return nil, err
		}
		second, err := done.append(ctx, l, parcels[len(parcels)/2:])
		return slices.Concat(first, second), err
	case err != nil:
		return nil, err
	}
	done.runs = append(done.runs, receipt.Runs...)
	for _, p := range parcels {
		if p.batches == nil && p.err != nil {
			done.unread = append(done.unread, Unread{p.Path, p.err.Error(), p.err})
			continue
		}
		noted := notedFile{Blob: p.Blob}
		for _, b := range p.batches {
			noted.Heads, noted.Projects = append(noted.Heads, b.Heads()...), distinct(append(noted.Projects, projectOf(b)))
		}
		done.files[p.Path] = noted
	}
	return nil, nil
}

// projectOf returns that of a batch's first event. No command makes a batch of several.
func projectOf(b *events.Batch) string {
	for d := range b.Drafts() {
		return d.Project
	}
	return ""
}

// parcels yields files in groups that are worth one write, and reads the next while one is stored.
func (x *exchange) parcels(ctx context.Context, files []git.File) iter.Seq2[[]parcel, error] {
	return func(yield func([]parcel, error) bool) {
		ctx, stop := context.WithCancel(ctx)
		groups := make(chan []parcel)
		var failure error // read once groups is closed
		go func() {
			defer close(groups)
			failure = x.readAll(ctx, files, groups)
		}()
		defer func() {
			stop()
			for range groups {
				continue
			}
		}()
		for group := range groups {
			if !yield(group, nil) {
				return
			}
		}
		if failure != nil {
			yield(nil, failure)
		}
	}
}

func (x *exchange) readAll(ctx context.Context, files []git.File, groups chan<- []parcel) error {
	const bytesAtOnce, bytesInGroup = 32 << 20, 4 << 20
	var group []parcel
	var grouped int
	for len(files) > 0 {
		if f := files[0]; f.Size > events.MaxBatchBytes {
			group = append(group, parcel{File: f, err: events.Origin{File: f.Path}.Errorf("it is larger than %d GiB", events.MaxBatchBytes>>30)})
			files = files[1:]
			continue
		}
		n := 1
		for size := files[0].Size; n < len(files) && size+files[n].Size < bytesAtOnce; n++ {
			size += files[n].Size
		}
		contents, err := x.mirror.Read(ctx, files[:n])
		if err != nil {
			return err
		}
		for i, data := range contents {
			p := parcel{File: files[i]}
			p.batches, p.err = readFile(p.Path, data, x.Project)
			group = append(group, p)
			for _, b := range p.batches {
				grouped += b.Size()
			}
			if grouped >= bytesInGroup {
				groups <- group
				group, grouped = nil, 0
			}
			if err := ctx.Err(); err != nil {
				return err
			}
		}
		files = files[n:]
	}
	groups <- group
	return nil
}
