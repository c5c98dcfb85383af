package series

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/benchledger/benchledger/events"
)

// IdentitySchema names the default identity policy: every fact must match but
// the source, the benchmark's source and revision, and the system.
const IdentitySchema = "benchledger/identity/v1"

// Fingerprint returns the BenchX fingerprint of a series under an estimator.
func (r *Reader) Fingerprint(number uint64, by Estimator) string {
	d := r.Definition(number)
	// The canonical text is put together from parts, as most of it is the setting's.
	around := remember(r.identities, d.Setting, func() [2]string { return r.identityAround(r.Setting(d.Setting)) })
	identity := around[0] + r.canonicalWorkload(&d.Workload) + around[1]
	comparison := hashJoined("benchmark-comparison-v1", IdentitySchema, identity)
	return hashJoined("benchmark-series-v6", comparison, d.Quantity, estimatorFingerprints()[by])
}

// identityAround returns a series' canonical identity before and after its workload.
func (r *Reader) identityAround(s *Setting) [2]string {
	identity, err := events.NewObject(struct {
		Project     string             `json:"project"`
		Coordinates events.Coordinates `json:"coordinates"`
	}{s.Project, events.Coordinates{
		Subject: s.Subject, Protocol: s.Protocol, Environment: s.Environment, ResourceSelection: s.ResourceSelection,
	}})
	r.Fail(err)
	const member, empty = `"workload":`, `{"name":""}`
	text := identity.String()
	at := strings.LastIndex(text, member+empty+"}") // the last of the coordinates
	if at < 0 {
		return [2]string{}
	}
	return [2]string{text[:at+len(member)], text[at+len(member)+len(empty):]}
}

func (r *Reader) canonicalWorkload(w *events.Workload) string {
	if w.Dataset != nil {
		whole, err := events.NewObject(w)
		r.Fail(err)
		return whole.String()
	}
	text, err := jsontext.AppendQuote([]byte(`{"name":`), w.Name)
	if r.Fail(err); !w.Parameters.IsZero() {
		text = append(append(text, `,"parameters":`...), w.Parameters.String()...)
	}
	return string(append(text, '}'))
}

var estimatorFingerprints = sync.OnceValue(func() (prints [estimatorCount]string) {
	for e := range estimatorCount {
		declaration, _ := events.NewObject(e.Declaration()) // constants
		prints[e] = hashJoined("benchmark-estimator-v1", declaration.String())
	}
	return prints
})

func hashJoined(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:])
}
