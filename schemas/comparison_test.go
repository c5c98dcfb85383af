package schemas

import (
	"strings"
	"testing"
)

const comparisonHead = `{"schema_version":"benchx/comparison-document/0.1.0",
	"method":{"name":"m","version":"v1","effect_measure":"relative","configuration":{}},
	"estimator":{"name":"mean","method_version":"benchx/mean/v1","input_level":"observations"},
	"identity_schema":"i/v1","local_only":false,`

var fingerprint = `"` + strings.Repeat("0f", 32) + `"`

func ref(key string) string { return `{"producer":"p","ingest_key":"` + key + `"}` }

func TestValidateHistoryComparison(t *testing.T) {
	edits := []edit{
		{`"local_only":false,`, ``, "local_only is required"},
		{`"mode":"history"`, `"mode":"history","note":1`, "note is not a known field"},
		{`"mode":"history"`, `"mode":"both"`, "mode must be one of history, run"},
		{`,"configuration":{}`, ``, "method.configuration is required"},
		{`"observations"`, `"observations","inputs":[]`, "estimator.inputs is empty"},
		{`"effect":0.1,`, ``, "units[0].effect is required"},
		{`"effect":0.1`, `"effect":null`, "units[0].effect must be of type number"},
		{`"noise":0`, `"noise":-1`, "units[0].noise must be at least 0"},
		{`"noise":0`, `"threshold":-1`, "units[0].threshold must be at least 0"},
		{`"noise":0`, `"rounds":3`, "units[0].rounds is not allowed here"},
		{`"noise":0`, `"unmatched_differences":["/a","/a"]`, "units[0].unmatched_differences has the same item"},
		{`"noise":0`, `"caveats":[""]`, "units[0].caveats[0] is empty"},
		{`"regressed"`, `"indeterminate"`, "units[0].reason is required"},
		{`"reference_estimate":2,"effect":0.1,"noise":0,"verdict":"regressed"`, `"verdict":"indeterminate","reason":"r"`, ""},
		{`{"name":"w"}`, `{"name":"w","parameters":{"a":{}}}`, "units[0].workload.parameters.a must be of type"},
		{fingerprint, `"0F"`, `units[0].series "0F" must match`},
		{`"ancestry"`, `"arrival"`, "units[0].ordering must be one of"},
		{`"change-point"`, `"jump"`, "units[0].boundaries[0].kind must be one of"},
		{`,"quantity":"cpu-time"`, ``, "missing[0].quantity is required"},
		{`"inputs":[`, `"inputs":[` + ref("new") + `,`, "inputs has the same item"},

		{`"target":` + ref("new"), `"target":` + ref("x"), `units[0].target "x" is not listed in inputs`},
		{`"reference":[`, `"reference":[` + ref("x") + `,`, "units[0].reference[0] is not listed in inputs"},
		{`"reference":[`, `"reference":[` + ref("new") + `,`, "units[0].reference[0] is the target itself"},
		{`"at":` + ref("old"), `"at":` + ref("x"), "units[0].boundaries[0].at is not listed in inputs"},
		{`"at":` + ref("old"), `"detail":"d"`, ""},
		{`"result":{"producer":"p"`, `"result":{"producer":"q"`, "exclusions[0].result is not listed in inputs"},
	}
	for name, value := range map[string]string{
		"run_key": `"r"`, "profile": `"variants"`, "varying": `"v"`, "baseline": `1`, "contender": `2`,
		"sides": `{}`, "pairing": `"procedure.round"`, "failed_invariants": `[]`,
	} {
		edits = append(edits, edit{`"mode"`, `"` + name + `":` + value + `,"mode"`, name + " is not allowed here"})
	}
	checkEdits(t, ValidateComparison, comparisonHead+`"mode":"history",
		"units":[{"workload":{"name":"w"},"quantity":"wall-time","series":`+fingerprint+`,"target":`+ref("new")+`,
			"reference":[`+ref("old")+`],"ordering":"ancestry","boundaries":[{"kind":"change-point","at":`+ref("old")+`}],
			"reference_estimate":2,"effect":0.1,"noise":0,"verdict":"regressed"}],
		"missing":[{"workload":{"name":"gone"},"quantity":"cpu-time"}],"exclusions":[{"result":`+ref("bad")+`,"reason":"crashed"}],
		"inputs":[`+ref("old")+`,`+ref("bad")+`,`+ref("new")+`]}`, edits)
}

func TestValidateRunComparison(t *testing.T) {
	const affected = "units[0] must be left out, since the failed invariant equal-attempts affects it"
	failed := func(scope, want string) edit {
		return edit{`"failed_invariants":[]`, `"failed_invariants":[{"invariant":"equal-attempts","detail":"d"` + scope + `}]`, want}
	}
	checkEdits(t, ValidateComparison, comparisonHead+`"mode":"run","run_key":"r","profile":"variants","varying":"a.b",
		"baseline":"x","contender":{"any":1},"sides":{"baseline":{"shell":"sh","observed_env":{"CC":"cc"},"target_provider":{"name":"n"}}},
		"pairing":"procedure.round","failed_invariants":[],
		"units":[{"workload":{"name":"w","parameters":{"a":1,"b":2}},"quantity":"wall-time","rounds":5,
			"series":{"baseline":`+fingerprint+`,"contender":`+fingerprint+`},"reference_estimate":2,"effect":0,"verdict":"no-change-detected"}],
		"missing":[],"exclusions":[],"inputs":[]}`, []edit{
		{`"run_key":"r",`, ``, "run_key is required"},
		{`"profile":"variants",`, ``, "profile is required"},
		{`"varying":"a.b",`, ``, "varying is required"},
		{`"baseline":"x",`, ``, "baseline is required"},
		{`"pairing":"procedure.round",`, ``, "pairing is required"},
		{`"failed_invariants":[],`, ``, "failed_invariants is required"},
		{`"contender":{"any":1},`, ``, ""},
		{`"baseline":"x"`, `"baseline":null`, "baseline must be of type"},
		{`procedure.round`, `procedure.slot`, `pairing must be "procedure.round"`},
		{`"shell"`, `"editor"`, "sides.baseline.editor is not a known field"},
		{`"cc"`, `1`, "sides.baseline.observed_env.CC must be of type string"},
		{`{"name":"n"}`, `{}`, "sides.baseline.target_provider.name is required"},
		{`"rounds":5,`, ``, "units[0].rounds is required"},
		{`"rounds":5`, `"rounds":1.5`, "units[0].rounds must be of type integer"},
		{`"rounds":5`, `"rounds":5,"reference":[]`, "units[0].reference is not allowed here"},
		{`,"contender":` + fingerprint, ``, "units[0].series.contender is required"},

		failed(``, affected),
		failed(`,"quantity":"wall-time"`, affected),
		failed(`,"workload":{"name":"w","parameters":{"b":2.0,"a":1}}`, affected),
		failed(`,"workload":{"name":"w","parameters":{"a":1,"b":2}},"quantity":"wall-time"`, affected),
		failed(`,"workload":{"name":"w","parameters":{"a":1,"b":2}},"quantity":"cpu-time"`, ""),
		failed(`,"workload":{"name":"w"}`, ""),
	})
}
