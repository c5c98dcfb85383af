//go:build !unix

package main

import "errors"

func dataLimit() (uint64, error) { return 0, errors.ErrUnsupported }
