package runners_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners"
)

const caseList = `{"schema_version": "flaggems.benchmark-case-list/v2", "benchmarks": [{"op_name": "add", "cases": [
	{"case_id": "t::0", "dtype": "torch.float16"}, {"case_id": "t::1", "dtype": "torch.float16"}, {"case_id": "t::2", "dtype": "torch.float16"}]}]}`

func flagGemsRecord(id string) string {
	return `{"add": {"details": [{"op_name": "add", "dtype": "torch.float16", "result": [{"case_id": "` + id + `", "latency_base": 2, "latency": 1}]}]}}`
}

func planned(list string, ids ...string) runners.Options {
	plan := inputs(list)[0]
	plan.Name = "plan"
	return runners.Options{Plan: &plan, CaseIDs: ids}
}

func TestPlannedCasesWithoutResultsAreErrors(t *testing.T) {
	for name, c := range map[string]struct {
		opts  runners.Options
		files []string
		want  []string
	}{
		"one of three":     {planned(caseList), []string{flagGemsRecord("t::1")}, []string{"t::0", "t::2"}},
		"over two files":   {planned(caseList), []string{flagGemsRecord("t::1"), flagGemsRecord("t::0")}, []string{"t::2"}},
		"nothing ran":      {planned(caseList), []string{"{}"}, []string{"t::0", "t::1", "t::2"}},
		"a whole replay":   {planned(caseList, "t::1"), []string{flagGemsRecord("t::1")}, nil},
		"a partial replay": {planned(caseList, "t::2", "t::1"), []string{flagGemsRecord("t::1")}, []string{"t::2"}},
	} {
		var missing []string
		for _, d := range documents(t, read(t, c.opts, c.files...)) {
			if d.Measurement.Status == events.StatusError {
				missing = append(missing, d.Coordinates.Workload.Parameters.Members()[0].Text())
			}
		}
		assert.Equal(t, c.want, missing, name)
	}
}

func TestPlanRefusals(t *testing.T) {
	one := flagGemsRecord("t::1")
	for want, c := range map[string]struct {
		opts runners.Options
		file string
	}{
		`in1:1: the case "t::9" is not in the plan`: {planned(caseList), flagGemsRecord("t::9")},
		"not among those given with --case-id":      {planned(caseList, "t::0"), one},
		"has no case_id":                            {planned(caseList), flagGemsRecord("")},
		`plan has no case "t::9"`:                   {planned(caseList, "t::9"), one},
		"is given twice":                            {planned(caseList, "t::1", "t::1"), one},
		"give --plan too":                           {runners.Options{CaseIDs: []string{"t::1"}}, one},
		"this file is in the format go":             {planned(caseList), goOutput},
		"plan:1: the schema_version":                {planned(strings.Replace(caseList, "v2", "v3", 1)), one},
		"plan:2: the case \"t::1\" is also":         {planned(strings.Replace(caseList, "t::2", "t::1", 1)), one},
		"plan: this is no case list":                {planned(one), one},
	} {
		_, err := tryRead(t, c.opts, c.file)
		require.ErrorContains(t, err, want)
	}
}
