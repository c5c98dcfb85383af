//go:build !linux

package bundle

import "time"

// watchOpening cannot see files being opened on this system, so it takes them to be opened at once.
func watchOpening([]string) (unopenedUntil func() time.Time) {
	began := time.Now()
	return func() time.Time { return began }
}
