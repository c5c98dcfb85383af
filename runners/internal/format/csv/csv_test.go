package csv_test

import (
	stdcsv "encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/internal/format/csv"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
)

type cases = map[string]harnesstest.Case

const header = "name,value,unit\n"

func TestTables(t *testing.T) {
	harnesstest.Check(t, csv.Format, cases{
		"units are converted, and a workload's results are together": {
			Text:    header + "a,990,ns\nb,1,req/s\na,2,KiB\na,1.1,µs\n",
			Results: []string{"a wall-time [9.9e-07 1.1e-06]", "a size [2048]", "b value:req/s [1]"},
		},
		"a spreadsheet": {
			Text:    "sep=;\nNightly \"timings;;\n\n UNIT ;Name;Value;\nms;\"x; \"\"y\"\"\";1,5;\n;;;\n# note\nUnit;name;value;\nms; De\u0301code\u00a0a ;2\n",
			Results: []string{`x;%20"y" wall-time [0.0015]`, "Décode%20a wall-time [0.002]"},
		},
		"tabs and an empty cell": {Text: "time\tname\tvalue\tunit\n\ta\t1.234\ts\n", Results: []string{"a wall-time [1.234]"}},
		"doubts": {
			Text: "name,value,unit,threads\na,1,s,2\na,NaN,s,4\n", Results: []string{"a wall-time [1]"},
			Warnings: []string{`in:1: passed over the columns "threads"`, "in:3: dropped"},
		},
		"one revision on two days": {
			Text:    "name,value,unit,revision,time\na,1,s,r,2026-01-02\na,2,s,r,2026-01-01\n",
			Results: []string{"a wall-time [1 2]"}, Warnings: []string{"in:3: rows more than 12 hours apart are one run"},
		},
		"quantities and parameters keep rows apart": {
			Text:    "name,parameters,quantity,value,unit\na,,cpu-time,1,ms\na,,,2,s\na,n=4,,3,s\n",
			Results: []string{"a cpu-time [0.001]", "a wall-time [2]", `a {"parameters":"n=4"} wall-time [3]`},
		},
		"bad parameters":    {Text: "name,value,unit,parameters\na,1,s,{n\n", Err: `in:2: the parameters "{n" are not a JSON object`},
		"unknown status":    {Text: "name,value,unit,status\na,1,s,green\n", Err: `in:2: the status "green" is unknown`},
		"two units":         {Text: "name,value,unit,quantity\na,1,s,q\na,1,B,q\n", Err: `in:3: "q" of "a" is in By here and in s`},
		"no header":         {Text: "a,1,s\n", Err: "in:1: no header"},
		"missing column":    {Text: "\nname,value\na,1\n", Err: `in:2: the header has no "unit" column`},
		"column twice":      {Text: "name,value,unit,Value\n", Err: `in:1: the header has two "value" columns`},
		"empty value":       {Text: "Title\n" + header + "\"two\nlines\",1,s\n\nb,,s\n", Err: "in:6: the row has no value"},
		"empty revision":    {Text: "name,value,unit,revision\na,1,s\n", Err: "in:2: the row has no revision"},
		"unquoted comma":    {Text: header + "a,83,3333,ns\n", Err: "in:2: the row has 4 cells and the header 3"},
		"shifted cells":     {Text: "name,value,unit,note\na,83,3333,ns\n", Err: `in:2: the unit "3333" is a number`},
		"unclosed quote":    {Text: header + "a,1,s\n\"b,1,s\nc,1,s\n", Err: "in:3: extraneous or missing"},
		"unknown direction": {Text: "name,value,unit,direction\na,1,x,up\n", Err: `in:2: the direction "up" is unknown`},
		"two directions":    {Text: "name,value,unit,direction\na,1,x,lower\na,1,x,higher\n", Err: "in:3: \"a\" is higher-is-better here"},
	})
}

func TestOneRowCanStateTheDirection(t *testing.T) {
	f, err := harnesstest.Read(csv.Format, "name,value,unit,direction\na,1,x,\na,1,x,Higher is better\nb,1,x,\n")
	require.NoError(t, err)
	results := slices.Collect(f.Reports[0].Results())
	assert.Equal(t, events.HigherIsBetter, results[0].Unit.Quantity.Direction)
	assert.Empty(t, results[1].Unit.Quantity.Direction)
}

func TestNumbers(t *testing.T) {
	all := cases{}
	for values, want := range map[string]string{
		"83,3333":                 "[83.3333]",
		"1,5e-3":                  "[0.0015]",
		"0,123":                   "[0.123]",
		"1.234,5|1 234,5|1'234.5": "[1234.5 1234.5 1234.5]",
		"1,23,456":                "[123456]",
		"1,234|2,5":               "[1.234 2.5]",
		"1,234|2.5":               "[1234 2.5]",
		"1.234|2,5":               "[1234 2.5]",
		"1,234|1,234,567":         "[1234 1.234567e+06]",
		"−1\u202f000":             "[-1000]",
		"7|1,234":                 `in:3: the value "1,234" is ambiguous; write 1234, or 1,2340`,
		"1.234":                   `in:2: the value "1.234" is ambiguous`,
		"1,234|2,5|2.5":           `in:2: the value "1,234" is ambiguous`,
		"1,2,3":                   `in:2: the value "1,2,3" is not a number`,
		"12 34":                   `in:2: the value "12 34" is not a number`,
		"0x10":                    `in:2: the value "0x10" is not a number`,
		"5%":                      `in:2: the value "5%" is not a number`,
	} {
		c := harnesstest.Case{Text: "name;unit;value\na;s;" + strings.ReplaceAll(values, "|", "\na;s;"), Results: []string{"a wall-time " + want}}
		if want[0] != '[' {
			c.Err = want
		}
		all[values] = c
	}
	harnesstest.Check(t, csv.Format, all)
}

func TestTimes(t *testing.T) {
	const ten, midnight = "2026-01-05T10:00:00Z", "2026-01-05T00:00:00Z"
	for times, want := range map[string]string{
		"2026-01-05T11:00:00+01:00": ten, "2026-01-05 10:00": ten, "2026-01-05 11:00:00 +0100": ten, "2026/1/5 10:00:00 am": ten,
		"2026-01-05 10:00:00.000 UTC": ten, "Mon Jan 5 11:00:00 2026 +0100": ten, "Mon, 05 Jan 2026 10:00:00 GMT": ten,
		"1767607200": ten, "1767607200000": ten, "05.01.2026 10:00": ten,
		"20260105": midnight, "5 Jan 2026": midnight, "January 5, 2026": midnight,
		"05/01/2026|13/01/2026": midnight, "1/5/2026|1/13/2026": midnight,
		"05/01/2026":                       "is ambiguous",
		"05/01/2026|13/01/2026|01/13/2026": "is ambiguous",
		"2026-01-05 10:00 CST":             "is not a date and time",
		"2026-02-30":                       "is not a date and time",
		"46027":                            "is not a date and time",
		"0026-01-05":                       "is out of range",
	} {
		f, err := harnesstest.Read(csv.Format, "name;value;unit;time\na;1;s;"+strings.ReplaceAll(times, "|", "\na;1;s;"))
		if strings.HasPrefix(want, "is ") {
			require.ErrorContains(t, err, fmt.Sprintf("in:2: the time %q %s", strings.Split(times, "|")[0], want))
			continue
		}
		require.NoError(t, err, times)
		assert.Equal(t, want, f.Reports[0].Time.String(), times)
	}
}

// Whatever the separator and the locale, a table is read right or refused as ambiguous.
func TestNoLocaleIsMisread(t *testing.T) {
	harnesstest.Seed(t)
	rapid.Check(t, func(t *rapid.T) {
		marks := rapid.SampledFrom([][2]string{{".", ""}, {".", ","}, {",", ""}, {",", "."}, {",", "\u00a0"}}).Draw(t, "marks")
		var text strings.Builder
		w := stdcsv.NewWriter(&text)
		w.Comma = ';'
		if marks[1] != "." { // where points group digits, spreadsheets use semicolons
			w.Comma = rapid.SampledFrom([]rune{',', ';', '\t'}).Draw(t, "separator")
		}
		rows, want := [][]string{{"Unit", "value", "NAME"}}, []float64{}
		for range rapid.IntRange(1, 5).Draw(t, "rows") {
			groups := rapid.StringMatching(`[1-9][0-9]{0,2}(_[0-9]{3}){0,2}(\.[0-9]{1,4})?`).Draw(t, "value")
			value, err := strconv.ParseFloat(strings.ReplaceAll(groups, "_", ""), 64)
			require.NoError(t, err)
			rows, want = append(rows, []string{"s", strings.NewReplacer(".", marks[0], "_", marks[1]).Replace(groups), `a,;"b`}), append(want, value)
		}
		require.NoError(t, w.WriteAll(rows))
		f, err := harnesstest.Read(csv.Format, text.String())
		if err != nil {
			require.ErrorContains(t, err, "is ambiguous")
			return
		}
		require.Equal(t, []string{fmt.Sprint(`a,;"b wall-time `, want)}, harnesstest.Results(f))
	})
}
