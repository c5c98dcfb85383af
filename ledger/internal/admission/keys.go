package admission

import (
	"crypto/sha256"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
	"github.com/benchledger/benchledger/projections/runs"
)

// keyer hashes the results of one context, for the rules of keyed parts.
type keyer struct {
	project string
	context *events.Context
	content []byte
	shared  []byte // what an attempt's results must share, made when first needed
}

func (k *keyer) resultKey(ingestKey string) projections.Key {
	return resultKeys.Key().Text(k.project).Text(k.context.Producer.Name).Text(ingestKey)
}

func (k *keyer) attemptKey(r *events.Result) projections.Key {
	return attemptKeys.Key().Text(k.project).Text(k.context.Producer.Name).Text(r.AttemptKey)
}

func hashAll(parts ...[]byte) (d events.Digest) {
	h := sha256.New()
	for _, part := range parts {
		h.Write(part)
	}
	h.Sum(d[:0])
	return d
}

// attemptDigest covers all but the quantity, the resources and the protocol,
// which holds the instrumentation.
func (k *keyer) attemptDigest(v *projections.View, r *events.Result) events.Digest {
	if c := k.context; k.shared == nil {
		k.shared = projections.Encode(v, events.Context{
			Source: c.Source, Revision: c.Revision, Benchmark: c.Benchmark, Subject: c.Subject,
			Environment: c.Environment, Provenance: events.Provenance{RunKey: c.Provenance.RunKey},
		})
	}
	w := &r.Workload
	var dataset []byte
	if w.Dataset != nil {
		dataset = projections.Encode(v, w.Dataset)
	}
	return hashAll(k.shared, []byte(w.Name+" "+w.Parameters.String()), dataset)
}

// checkKeys holds a result to BenchX's rules: a key names one content, and the
// results of an attempt agree.
func (s *Session) checkKeys(d *events.Draft, e *events.Result) (known bool, err error) {
	part, v := &s.batch.part, &s.Tx.View
	key := e.IngestKey
	if !part.Keyed {
		key = events.DerivedKey(part.KeyPrefix(), part.count)
	}
	conflict := func() error {
		return refuse(d, "idempotency conflict: ingest key %q of producer %s is stored with other content", key, part.keys.context.Producer.Name)
	}
	digest := hashAll(part.keys.content, d.Content)
	if earlier, ok := findResult(v, part.keys.resultKey(key)); ok {
		// A derived key holds the digest of its whole part.
		if part.Keyed && earlier.digest != shorten(digest) {
			return false, conflict()
		}
		s.mention(earlier.run)
		part.foundIn = earlier.run
		return true, s.duplicate(earlier.position)
	}
	if part.run == nil {
		if !part.Keyed || s.derivesKey(d.Project, key) {
			return false, conflict()
		}
		if earlier, ok := v.Fact(part.keys.attemptKey(e)); ok && string(earlier) != shorten(part.keys.attemptDigest(v, e)) {
			return false, refuse(d, "attempt %q already has a result with another workload, subject, revision, environment or run", e.AttemptKey)
		}
		return false, nil
	}
	if part.Keyed && part.stored == nil {
		if part.stored, err = s.storedDigests(); err != nil {
			return false, err
		}
	}
	stored, ok := part.stored[events.ResultRef{Producer: part.keys.context.Producer.Name, IngestKey: key}]
	switch {
	case !ok:
		return false, refuse(d, "run key %q was used at position %d with other results; give this run a new key", part.Run, part.run.Position)
	case stored != digest:
		return false, conflict()
	}
	s.mention(part.Run)
	return true, s.duplicate(part.run.Position)
}

var derivedKey = regexp.MustCompile(`^((.+):(?:\d+-)?[0-9a-f]{8}:)\d+$`)

// derivesKey reports whether an ingest key is one that a stored part of harness output gives its results.
func (s *Session) derivesKey(project, key string) bool {
	if colon := strings.LastIndexByte(key, ':'); colon < 9 || (key[colon-9] != ':' && key[colon-9] != '-') {
		return false // as nearly all keys are, without the cost of the expression
	}
	m := derivedKey.FindStringSubmatch(key)
	return m != nil && slices.ContainsFunc(runs.Parts(&s.Tx.View, runs.Number(&s.Tx.View, project, m[2])),
		func(p runs.Part) bool { return !p.Keyed && p.KeyPrefix() == m[1] })
}

// storedDigests hashes the part's run as if it had been sent as documents. It is
// how the output of "results" is recognised when it is recorded again.
func (s *Session) storedDigests() (map[events.ResultRef]events.Digest, error) {
	digests := map[events.ResultRef]events.Digest{}
	err := s.Documents(s.batch.part.run, func(doc *events.Document) error {
		var context, result events.Record
		context.Body, result.Body = doc.Split()
		if err := errors.Join(s.encoder.Encode(&context), s.encoder.Encode(&result)); err != nil {
			return err
		}
		digests[events.ResultRef{Producer: doc.Producer.Name, IngestKey: doc.IngestKey}] = hashAll(context.Content, result.Content)
		return nil
	})
	return digests, err
}
