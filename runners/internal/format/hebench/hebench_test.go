package hebench_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/runners/internal/format/hebench"
	"github.com/benchledger/benchledger/runners/internal/harness"
	"github.com/benchledger/benchledger/runners/internal/harness/harnesstest"
)

const (
	header = `#0100
Specifications,
, Encryption, 
, , Scheme, BFV
, Extra, 0
, , Poly modulus degree, 8192

, Category, Offline
, , Parameter, Samples requested
, , 0, 2
, , 1, 4
, Workload, Dot Product 16
, , Data type, Int32
, , V0, 16, 2
`
	// The two calls take 1 s and 3 s, so a mean of their rates would be 5.33, not 4.
	report = "#v,0,1,1\nEvents recorded,3\nMain event,7\n" + header + `#0200
,idx,ID,Event,Description,Time ratio num,Time ratio den,Wall time start,Wall time end,Elapsed wall time,CPU time start,CPU time end,Elapsed CPU time,Input Samples
,0,5,Loading,,1,1000,0.5,500.5,500,0,250,250,1
,1,7,Operation,,1,1000,1000,2000,1000,0,2000,2000,8
,2,7,Operation,,1,1000,5000,2000,3000,0,4000,4000,8
#8E00

#8FFF
`
	main    = `Dot%20Product%2016 {"backend":"Poly modulus degree, 8192","category":"offline","extra":"0","samples":"2x4","scheme":"bfv","type":"int32"}`
	loading = `Dot%20Product%2016 {"backend":"Poly modulus degree, 8192","category":"offline","event":"Loading","extra":"0","samples":"2x4","scheme":"bfv","type":"int32"}`
)

func TestRead(t *testing.T) {
	results := []string{
		loading + " wall-time [0.5]", loading + " cpu-time [0.25]", loading + " throughput-items ratio-of-totals=2",
		main + " wall-time [0.125 0.375]", main + " cpu-time [0.25 0.5]", main + " throughput-items ratio-of-totals=4",
	}
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(report) }
	harnesstest.Check(t, hebench.Format, map[string]harnesstest.Case{
		"offline":                    {Text: report, Results: results},
		"semicolons, decimal commas": {Text: edit(",", ";", ".", ",", "\n", ";;\n"), Results: results},
		"quoted decimal commas":      {Text: edit("0.5,500.5", `"0,5","500,5"`), Results: results},
		"a title":                    {Text: "Nightly\n\n" + report, Results: results},
		"a comma in a description":   {Text: edit("Loading,,", "Loading,a, b,"), Results: results},
		"no last tag":                {Text: edit("#8FFF", ""), Results: results},
		"failed": {
			Text:    "#v,0,1,1\nEvents recorded,0\nMain event,7\n" + header + "#XXXX\nFailed\n#8E00\n\nValidation failed\nResult, 3\n#8FFF\n",
			Results: []string{main + " wall-time error validation-failed"},
		},
		"bare decimal commas": {Text: edit("0.5,500.5,500,0,250", "0,5,500,5,500,0,250"), Err: "in:20: "},
		"cut off":             {Text: edit("#8E00\n\n#8FFF\n", ""), Err: "ends before its line #8E00"},
		"wrong count":         {Text: edit("recorded,3", "recorded,4"), Err: "4 events were recorded, and has 3"},
		"zero denominator":    {Text: edit("Loading,,1,1000", "Loading,,1,0"), Err: "in:20: the time ratio"},
		"not a number":        {Text: edit("5000", "soon"), Err: `in:22: Wall time start is "soon"`},
		"no main event":       {Text: edit("event,7", "event,8"), Err: "main event's ID, 8"},
		"another version":     {Text: edit("0,1,1\n", "0,2,0\n"), Err: "only #v,0,1,1 is known"},
		"two reports":         {Text: report + report, Err: "in:26: a second report"},
	})
}

func TestDerivedFilesAreCompanions(t *testing.T) {
	for _, text := range []string{"Specifications,\n, Encryption, \n", "a_2/wp_10/latency/report.csv\n", ",,Wall Time\nWorkload,End State,Filename,Category\n"} {
		require.True(t, hebench.Format.Detect([]byte(text)), text)
		_, err := harnesstest.Read(hebench.Format, text)
		require.ErrorIs(t, err, harness.ErrCompanion)
	}
}
