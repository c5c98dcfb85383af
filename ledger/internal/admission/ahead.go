package admission

import (
	"iter"

	"github.com/benchledger/benchledger/events"
)

// draftsAhead is [events.Batch.Drafts], decoded on another core while the drafts
// before them are admitted. Decoding is a third of the work of a large batch.
func draftsAhead(b *events.Batch) iter.Seq2[*events.Draft, error] {
	const chunkSize = 64
	if b.Len() <= chunkSize {
		return b.Drafts()
	}
	return func(yield func(*events.Draft, error) bool) {
		chunks, stop := make(chan []*events.Draft, 8), make(chan struct{})
		var failure error // read once chunks is closed
		go func() {
			defer close(chunks)
			failure = decodeChunks(b, chunkSize, func(chunk []*events.Draft) bool {
				select {
				case chunks <- chunk:
					return true
				case <-stop:
					return false
				}
			})
		}()
		defer func() { // the batch is the caller's again only when the decoder has let go
			close(stop)
			for range chunks {
				continue
			}
		}()
		for chunk := range chunks {
			for _, d := range chunk {
				if !yield(d, nil) {
					return
				}
			}
		}
		if failure != nil {
			yield(nil, failure)
		}
	}
}

func decodeChunks(b *events.Batch, size int, send func([]*events.Draft) bool) error {
	chunk := make([]*events.Draft, 0, size)
	for d, err := range b.Drafts() {
		if err != nil {
			return err
		}
		if chunk = append(chunk, d); len(chunk) == size {
			if !send(chunk) {
				return nil
			}
			chunk = make([]*events.Draft, 0, size)
		}
	}
	send(chunk)
	return nil
}
