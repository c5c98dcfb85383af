// Package goname gives a Go benchmark the same identity in every format that can hold one.
package goname

import (
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/events"
)

// Parameters tell apart Go benchmarks of one name. Each is zero when unknown.
type Parameters struct {
	Package string `json:"pkg,omitzero"`
	Procs   int    `json:"gomaxprocs,omitzero"`
}

// Object returns the workload parameters, which are absent if none is known.
func (p Parameters) Object() (events.Object, error) {
	if p == (Parameters{}) {
		return events.Object{}, nil
	}
	return events.NewObject(p)
}

// Split takes GOMAXPROCS off the end of a result's name. Go writes no suffix
// for 1, so "-1", like "-0" and "-08", is part of the name.
func Split(printed string) (name string, procs int) {
	if i := strings.LastIndexByte(printed, '-'); i >= 0 && i+1 < len(printed) && printed[i+1] > '0' {
		if procs, err := strconv.Atoi(printed[i+1:]); err == nil && procs > 1 {
			return printed[:i], procs
		}
	}
	return printed, 1
}
