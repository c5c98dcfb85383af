package count

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/benchledger/benchledger/runners/internal/child"
)

// Few virtual machines have the processor's counters. The kernel's count of page faults takes the same path.
func TestAnEventIsCountedInTheCommandAndItsChildrenAlone(t *testing.T) {
	faults := event{unix.PERF_TYPE_SOFTWARE, unix.PERF_COUNT_SW_PAGE_FAULTS}
	counter, err := faults.counter()
	if err != nil {
		t.Skip(err)
	}
	counts, outcome, err := counter.Count(t.Context(), child.Shell(":"))
	require.NoError(t, err)
	assert.Nil(t, counts.Functions)
	assert.LessOrEqual(t, counts.Total, float64(minorAndMajorFaults(outcome)), "no other process is counted")
	assert.Greater(t, total(t, counter, `sh -c 'for i in 1 2 3 4 5 6 7 8 9 10; do sh -c :; done'; :`), 8*counts.Total)

	_, err = event{unix.PERF_TYPE_SOFTWARE, unix.PERF_COUNT_SW_DUMMY}.counter()
	require.EqualError(t, err, "the counter did not move")
}

func minorAndMajorFaults(o child.Outcome) int64 {
	usage := o.State.SysUsage().(*syscall.Rusage)
	return int64(usage.Minflt + usage.Majflt) //nolint:unconvert // 32 bits on some systems
}
