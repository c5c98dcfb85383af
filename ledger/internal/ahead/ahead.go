// Package ahead runs an iterator on another core than the loop over it. Decoding events is a third of
// the work of replaying them.
package ahead

import "iter"

// chunkSize is how many items are handed over at a time.
const chunkSize = 128

// Of yields the items of source, which runs ahead. An error is the last thing yielded.
// When the loop ends, source has returned.
func Of[T any](source iter.Seq2[T, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		chunks, stop := make(chan []T, 8), make(chan struct{})
		var failure error // read once chunks is closed
		go func() {
			defer close(chunks)
			failure = inChunks(source, func(chunk []T) bool {
				select {
				case chunks <- chunk:
					return true
				case <-stop:
					return false
				}
			})
		}()
		defer func() {
			close(stop)
			for range chunks {
				continue
			}
		}()
		for chunk := range chunks {
			for _, item := range chunk {
				if !yield(item, nil) {
					return
				}
			}
		}
		if failure != nil {
			var none T
			yield(none, failure)
		}
	}
}

func inChunks[T any](source iter.Seq2[T, error], send func([]T) bool) error {
	chunk := make([]T, 0, chunkSize)
	for item, err := range source {
		if err != nil {
			send(chunk)
			return err
		}
		chunk = append(chunk, item)
		if len(chunk) == chunkSize {
			if !send(chunk) {
				return nil
			}
			chunk = make([]T, 0, chunkSize)
		}
	}
	send(chunk)
	return nil
}
