package catch2_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/benchledger/benchledger/runners/internal/format/catch2"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
	"github.com/benchledger/benchledger/runners/internal/row/rowtest"
)

var (
	rule   = strings.Repeat("-", 79) + "\n"
	totals = "\n" + strings.Repeat("=", 79) + "\n"
)

// table puts its rows on line 8.
func table(testCase, rows string) string {
	return rule + testCase + "\n" + rule + "benchmark name                       samples       iterations    estimated\n" +
		"   mean   low mean   high mean\n   std dev   low std dev   high std dev\n" + rule + rows
}

const (
	figures = "    1 us    990 ns    1.1 us \n    2 ns    1 ns    3 ns \n"
	read    = "wall-time mean=1e-06 mean=9.9e-07..1.1e-06 stddev=2e-09 stddev=1e-09..3e-09"
	rowA    = "a    100    2    7 ms \n" + figures
)

var cases = map[string]harnesstest.Case{
	"the first line is not the mean": {Text: table("T", rowA) + totals, Results: []string{`a {"test_case":"T"} ` + read}},
	"one name in two test cases": {
		Text:    table("T", rowA) + table("T\n  s", rowA) + totals,
		Results: []string{`a {"test_case":"T"} ` + read, `a {"test_case":"T s"} ` + read},
	},
	"one name twice in a test case": {
		Text:     table("T", rowA+rowA) + totals,
		Results:  []string{`a {"test_case":"T"} ` + read, `a {"occurrence":2,"test_case":"T"} ` + read},
		Warnings: []string{"in:11"},
	},
	"a name wrapped beside the figures": {
		Text:    table("T", "a 10    100    2    7 ms \nb 20"+figures) + totals,
		Results: []string{`a%2010%20b%2020 {"test_case":"T"} ` + read},
	},
	"what a test prints is not a name": {
		Text: table("T", "ready\n"+rowA) + totals, Results: []string{`a {"test_case":"T"} ` + read}, Warnings: []string{"in:8: passed over"},
	},
	"a failure after the counts": {
		Text: table("T", "a    100    2    7 ms \nBenchmark failed (x) \n") + totals, Results: []string{`a {"test_case":"T"} wall-time error failed`},
	},
	"a failed assertion": {
		Text:    table("T", rowA) + "\na.cc:6: FAILED:\n  CHECK( x )\n\n" + table("U", rowA) + totals + "test cases: 2 | 1 passed | 1 failed\n",
		Results: []string{`a {"test_case":"T"} ` + read + " partial assertion-failed", `a {"test_case":"U"} ` + read},
	},
	"an assertion that may fail": {
		Text:    table("T", rowA) + "\na.cc:6: FAILED:\n" + totals + "test cases: 1 | 1 failed as expected\n",
		Results: []string{`a {"test_case":"T"} ` + read},
	},
	"a failed test case without benchmarks": {
		Text:    table("T", rowA) + "\n" + rule + "U\n" + rule + "a.cc(6): FAILED:\n" + totals,
		Results: []string{`a {"test_case":"T"} ` + read}, Warnings: []string{`the test case "U" failed`},
	},
	"failed test cases in XML": {
		Text: `<Catch2TestRun name="x"><TestCase name="T"><BenchmarkResults name="a"><mean value="5"/></BenchmarkResults><OverallResult success="false"/>` +
			`</TestCase><TestCase name="U"><OverallResult success="false"/></TestCase></Catch2TestRun>`,
		Results: []string{`a {"test_case":"T"} wall-time mean=5e-09 partial assertion-failed`}, Warnings: []string{`the test case "U" failed`},
	},
	"decimal comma":    {Text: table("T", strings.Replace(rowA, "1 us", "83,3333 us", 1)) + totals, Err: `in:8: the mean of wall-time in "a" is "83,3333"`},
	"no mean":          {Text: table("T", "a    100    2    7 ms \n"+rowA) + totals, Err: `in:8: "a" lacks its mean`},
	"cut in a row":     {Text: table("T", "a    100    2    7 ms \n"), Err: "in:8: the output ends before"},
	"cut between rows": {Text: table("T", rowA), Err: "cut short"},
	"XML of version 2": {
		Text: `<?xml version="1.0"?>` + "\n" + `<Catch name="x"><Group name="x"><TestCase name="T"><BenchmarkResults name="a">` +
			`<mean value="5" lowerBound="4" upperBound="6" ci="0.95"/></BenchmarkResults></TestCase></Group></Catch>`,
		Results: []string{`a {"test_case":"T"} wall-time mean=5e-09 mean=4e-09..6e-09`},
	},
	"XML cut short": {Text: "log\n<Catch2TestRun name=\"x\">\n<TestCase>", Err: "in:3: invalid XML"},
}

func TestEveryReporterGivesTheSameWorkloads(t *testing.T) {
	long := "a very long name that Catch2 has to wrap over more lines than the three that hold the figures of one benchmark, and then some more 100"
	for _, name := range []string{"3.16.0.txt", "3.16.0-no-analysis.txt", "3.16.0.xml"} {
		assert.Equal(t, []string{
			`sum%2010 {"test_case":"Sums"} wall-time success 0`,
			strings.ReplaceAll(long, " ", "%20") + ` {"test_case":"Sums"} wall-time success 0`,
			`an_unbroken_name_that_is_longer_than_the_column_is {"test_case":"Sums"} wall-time success 0`,
			`std::vector<std::pair<int,int>>::push_back(value)/1024 {"test_case":"Sums"} wall-time success 0`,
			`sum%2010 {"test_case":"Other small"} wall-time success 0`,
			`throws {"test_case":"Broken"} wall-time error 0`, `asserts {"test_case":"Late"} wall-time error 0`,
		}, rowtest.Outline(rowtest.Documents(t, rowtest.Fixture(t, name))), name)
	}
}

func TestRead(t *testing.T) { harnesstest.Check(t, catch2.Format, cases) }

func FuzzRead(f *testing.F) {
	var seeds []string
	for _, c := range cases {
		seeds = append(seeds, c.Text)
	}
	rowtest.Fuzz(f, catch2.Format.Name, seeds...)
}
