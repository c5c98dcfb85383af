package events

// PartHash computes the digest of a part of harness output: its results, and
// the facts of their contexts that say what was measured. What a recorder adds
// (times, file hashes, labels, CI links, its own version) is left out, so that
// the same output recorded again is recognised. The zero PartHash is ready to use.
type PartHash struct {
	h sideHash
	p packer
}

func (ph *PartHash) write(b []byte) {
	if ph.h.h == nil {
		ph.h.write([]byte("benchledger-part-v1\x00"))
	}
	ph.h.write(b)
}

// AddContext hashes a context. Call it before adding the context's results.
func (ph *PartHash) AddContext(c *Context) {
	p := &ph.p
	p.reset()
	for _, fact := range []string{
		c.Revision.Key, c.Provenance.SubjectTree, c.Subject.Name, c.Subject.Configuration.text,
		c.Protocol.text, c.Environment.SchemaVersion, c.Environment.Identity.text, c.ResourceSelection.text,
	} {
		p.str(fact)
	}
	for _, component := range c.Subject.Components {
		p.str(component.Role)
		p.str(component.Source)
		p.str(component.Revision)
	}
	ph.write(p.buf)
}

// AddResult hashes a result.
func (ph *PartHash) AddResult(r *Result) {
	ph.p.reset()
	ph.p.result(r)
	ph.write(ph.p.buf)
}

// Sum returns the digest of what was added.
func (ph *PartHash) Sum() Digest {
	ph.write(nil)
	return ph.h.sum()
}
