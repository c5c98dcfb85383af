package runners

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/profiles"
)

// Frame is a function in a tree of calls, with its cost on both sides.
type Frame = profiles.Frame

// CompareProfiles merges the files of a [ProfilePair].
func CompareProfiles(baseline, contender []byte) (root *Frame, unit string, _ error) {
	return profiles.Calls(baseline, contender)
}

// ProfilePair names the attachments that hold a benchmark's profiles: the baseline's, and then the contender's.
type ProfilePair struct {
	Benchmark string
	Files     [2]string
}

func profileName(number int, workload, role string) string {
	return events.FileName(fmt.Sprintf("%d-%.40s.%s.pprof", number, events.Untoken(workload), role))
}

var baselineProfile = regexp.MustCompile(`^(\d-(.*))\.baseline\.pprof$`)

// ProfilePairs finds them among the names of a paired run's attachments.
func ProfilePairs(names []string) (pairs []ProfilePair) {
	for _, name := range slices.Sorted(slices.Values(names)) {
		if m := baselineProfile.FindStringSubmatch(name); m != nil && len(pairs) < mostExplained && slices.Contains(names, m[1]+".contender.pprof") {
			pairs = append(pairs, ProfilePair{m[2], [2]string{name, m[1] + ".contender.pprof"}})
		}
	}
	return pairs
}
