//go:build !linux

package count

import "errors"

func processor() (*Counter, error) { return nil, errors.New("its counters are read only on Linux") }
