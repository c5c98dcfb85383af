//go:build unix

package main

import "syscall"

// dataLimit returns what ulimit -d allows.
func dataLimit() (uint64, error) {
	var limit syscall.Rlimit
	err := syscall.Getrlimit(syscall.RLIMIT_DATA, &limit)
	return uint64(limit.Cur), err //nolint:unconvert // it is signed on FreeBSD
}
