package catch2

import "github.com/benchledger/benchledger/runners/internal/harness"

// testCase is the benchmarks of one test case, and where it failed.
type testCase struct {
	name    string
	results []*harness.Result
	// failedAt is a line, or 0.
	failedAt int
}

// end fails the benchmarks of a test case that failed, since a wrong answer is often quick.
func (t *testCase) end(f *harness.File) {
	if t.failedAt == 0 {
		return
	}
	if len(t.results) == 0 {
		f.Failf(t.failedAt, "the test case %.80q failed", t.name)
	}
	for _, result := range t.results {
		if result.Details().Status == "" {
			result.Fail("assertion-failed")
		}
	}
}
