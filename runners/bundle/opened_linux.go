package bundle

import (
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// watchOpening returns a function that ends the watch, and gives the latest moment at which none
// of the files had been opened. If no opening was seen, that is when the watch began.
func watchOpening(paths []string) (unopenedUntil func() time.Time) {
	began := time.Now()
	watch, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return func() time.Time { return began }
	}
	for _, path := range paths {
		if err == nil {
			_, err = unix.InotifyAddWatch(watch, path, unix.IN_OPEN)
		}
	}
	ended, found := make(chan struct{}), make(chan time.Time, 1)
	go func() {
		defer func() { _ = unix.Close(watch) }() // only read
		// It polls, since the moment at which a blocked read returns could be put off by keeping every core busy.
		event, unopened := make([]byte, 4096), began
		for last := false; err == nil && !last; {
			select {
			case <-ended:
				last = true
			case <-time.After(200 * time.Microsecond):
			}
			now := time.Now()
			if n, _ := unix.Read(watch, event); n > 0 { // it fails while there is no event
				found <- unopened
				return
			}
			unopened = now
		}
		found <- began
	}()
	return sync.OnceValue(func() time.Time {
		close(ended)
		return <-found
	})
}
