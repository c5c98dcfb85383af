package series

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections/analysis"
)

// Fingerprint returns the BenchX fingerprint of the series that a result is in,
// under the project's identity policy and an estimator.
func (r *Reader) Fingerprint(o *Origin, number uint64, by analysis.Estimator) string {
	if !r.policy.custom {
		return r.storedFingerprint(number, by)
	}
	d, all := r.Definition(number), r.factsOf(r.Context(o))
	all.Coordinates.Workload = d.Workload
	return fingerprint(r.policy.name, r.policy.identity(r.canonical(all)), d.Quantity, by)
}

func fingerprint(policy, identity, quantity string, by analysis.Estimator) string {
	comparison := hashJoined("benchmark-comparison-v1", policy, identity)
	return hashJoined("benchmark-series-v6", comparison, quantity, estimatorFingerprints()[by])
}

// storedFingerprint is that under the default policy.
func (r *Reader) storedFingerprint(number uint64, by analysis.Estimator) string {
	d := r.Definition(number)
	if d.fingerprints == nil { // only in damaged rows
		return ""
	}
	if known := d.fingerprints[by].Load(); known != nil {
		return *known
	}
	// The canonical text is put together from parts, as most of it is the setting's.
	around := r.identities.get(d.Setting, func() [2]string { return r.identityAround(r.Setting(d.Setting)) })
	text := fingerprint(events.DefaultIdentity, around[0]+r.canonicalWorkload(&d.Workload)+around[1], d.Quantity, by)
	if r.Err() == nil {
		d.fingerprints[by].Store(&text)
	}
	return text
}

// identityAround returns a series' canonical identity before and after its workload.
func (r *Reader) identityAround(s *Setting) [2]string {
	const member, empty = `"workload":`, `{"name":""}`
	text := r.canonical(s.facts())
	at := strings.LastIndex(text, member+empty+"}") // the last of the coordinates
	if at < 0 {
		return [2]string{}
	}
	return [2]string{text[:at+len(member)], text[at+len(member)+len(empty):]}
}

func (r *Reader) canonicalWorkload(w *events.Workload) string {
	if w.Dataset != nil {
		return r.canonical(w)
	}
	text, err := jsontext.AppendQuote([]byte(`{"name":`), w.Name)
	r.Fail(err)
	if !w.Parameters.IsZero() {
		text = append(append(text, `,"parameters":`...), w.Parameters.String()...)
	}
	return string(append(text, '}'))
}

var estimatorFingerprints = sync.OnceValue(func() (prints [analysis.EstimatorCount]string) {
	for e := range analysis.EstimatorCount {
		declaration, _ := events.NewObject(e.Declaration()) // constants
		prints[e] = hashJoined("benchmark-estimator-v1", declaration.String())
	}
	return prints
})

func hashJoined(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:])
}
