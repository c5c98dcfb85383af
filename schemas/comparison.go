package schemas

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// comparison is the part of a comparison document that its own rules concern.
type comparison struct {
	Units            []unit `json:"units"`
	FailedInvariants []struct {
		scope
		Invariant string `json:"invariant"`
	} `json:"failed_invariants"`
	Exclusions []struct {
		Result resultRef `json:"result"`
	} `json:"exclusions"`
	Inputs []resultRef `json:"inputs"`
}

type unit struct {
	scope
	Target     resultRef   `json:"target"`
	Reference  []resultRef `json:"reference"`
	Boundaries []struct {
		At resultRef `json:"at"`
	} `json:"boundaries"`
}

type resultRef struct {
	Producer  string `json:"producer"`
	IngestKey string `json:"ingest_key"`
}

// scope names a unit. In a failed invariant, what is empty stands for any.
type scope struct {
	Workload workload `json:"workload"`
	Quantity string   `json:"quantity"`
}

// workload is a name and canonical parameters, so that equal workloads are ==.
type workload string

func (w *workload) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	var parts struct {
		Name       string         `json:"name"`
		Parameters jsontext.Value `json:"parameters"`
	}
	err := json.UnmarshalDecode(dec, &parts)
	if err == nil && parts.Parameters != nil {
		err = parts.Parameters.Canonicalize(jsontext.CanonicalizeRawInts(false))
	}
	*w = workload(parts.Name + " " + cmp.Or(string(parts.Parameters), "{}"))
	return err
}

func checkComparison(text []byte) error {
	var c comparison
	if err := json.Unmarshal(text, &c); err != nil {
		return err
	}
	// The zero resultRef is a field that the document leaves out.
	inputs := map[resultRef]bool{{}: true}
	for _, ref := range c.Inputs {
		inputs[ref] = true
	}
	failed := map[scope]string{}
	for _, f := range c.FailedInvariants {
		failed[f.scope] = f.Invariant
	}
	for i, u := range c.Units {
		for _, s := range []scope{u.scope, {Workload: u.Workload}, {Quantity: u.Quantity}, {}} {
			if invariant, ok := failed[s]; ok {
				return fmt.Errorf("units[%d] must be left out, since the failed invariant %s affects it", i, invariant)
			}
		}
		if err := u.checkRefs(inputs); err != nil {
			return fmt.Errorf("units[%d].%w", i, err)
		}
	}
	for i, e := range c.Exclusions {
		if !inputs[e.Result] {
			return fmt.Errorf("exclusions[%d].result is not listed in inputs", i)
		}
	}
	return nil
}

func (u *unit) checkRefs(inputs map[resultRef]bool) error {
	if !inputs[u.Target] {
		return fmt.Errorf("target %.80q is not listed in inputs", u.Target.IngestKey)
	}
	for i, ref := range u.Reference {
		if ref == u.Target {
			return fmt.Errorf("reference[%d] is the target itself", i)
		}
		if !inputs[ref] {
			return fmt.Errorf("reference[%d] is not listed in inputs", i)
		}
	}
	for i, b := range u.Boundaries {
		if !inputs[b.At] {
			return fmt.Errorf("boundaries[%d].at is not listed in inputs", i)
		}
	}
	return nil
}
