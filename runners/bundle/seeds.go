package bundle

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/benchledger/benchledger/events"
)

// ParseSeeds reads seeds and ranges of them, such as "1-5,9".
func ParseSeeds(list string) (seeds []uint64, _ error) {
	seen := map[uint64]bool{}
	for item := range strings.SplitSeq(list, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(strings.TrimSpace(from), 10, 64)
		last, lastErr := strconv.ParseUint(strings.TrimSpace(to), 10, 64)
		if firstErr != nil || lastErr != nil || first > last {
			return nil, fmt.Errorf("%.60q is not a seed from 0 to 2^64 − 1, or a range such as 1-5", item)
		}
		if last-first >= uint64(events.MaxSamples-len(seeds)) {
			return nil, fmt.Errorf("there are more than %d seeds", events.MaxSamples)
		}
		for offset := range last - first + 1 {
			seed := first + offset
			if seen[seed] {
				return nil, fmt.Errorf("seed %d is listed twice", seed)
			}
			seeds, seen[seed] = append(seeds, seed), true
		}
	}
	return seeds, nil
}

// sampleSeed returns the seed of a sample in an Offline case. The first is the case's
// own; the others have 32 bits, which every generator takes.
func sampleSeed(seed uint64, sample int) uint64 {
	if sample == 0 {
		return seed
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%d|%d", seed, sample))
	return uint64(binary.LittleEndian.Uint32(sum[:]))
}
