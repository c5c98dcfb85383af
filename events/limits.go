package events

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"
)

// Limits on input. Each is far above real use; past one, input is refused.
const (
	// MaxNameBytes bounds names, keys and other tokens.
	MaxNameBytes = 4096
	// MaxTextBytes bounds notes, reasons, signatures and each open JSON object.
	MaxTextBytes = 1 << 20
	// MaxDepth bounds the nesting of JSON and msgpack.
	MaxDepth = 32
	// MaxSamples bounds the observations of one result and the cases of one plan.
	MaxSamples = 1_000_000
	// MaxShards bounds the shards of one run.
	MaxShards = 1024
	// MaxEventBytes bounds one stored event.
	MaxEventBytes = 16 << 20
	// MaxLineBytes bounds one event or document written as JSON.
	MaxLineBytes = 64 << 20
	// MaxBatchEvents and MaxBatchBytes bound one batch, before compression.
	MaxBatchEvents = 5_000_000
	MaxBatchBytes  = 2 << 30
)

// CheckLists fails if a list in some JSON has more than [MaxSamples] items. Decoding
// one first would take many times its size in memory. Faults of syntax are left to the decoder.
func CheckLists(json []byte) error {
	if len(json) <= 2*MaxSamples {
		return nil
	}
	for dec := jsontext.NewDecoder(bytes.NewBuffer(json), jsontext.AllowDuplicateNames(true)); ; {
		if _, err := dec.ReadToken(); err != nil {
			return nil //nolint:nilerr // the end, or a fault of syntax
		}
		if kind, items := dec.StackIndex(dec.StackDepth()); kind == '[' && items > MaxSamples {
			return fmt.Errorf("the list at %.80q has more than %d items", dec.StackPointer().Parent(), MaxSamples)
		}
	}
}
