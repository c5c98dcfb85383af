package events

import (
	"regexp"
	"strings"
)

// TypeRunAttached is the type of [RunAttached].
const TypeRunAttached Type = "run.attached"

func init() { register[RunAttached](1) }

// Limits on the files that are kept with a run. The log never shrinks, so they are small.
const (
	// MaxAttachmentBytes bounds one file.
	MaxAttachmentBytes = 4 << 20
	// MaxAttachments and MaxAttachedBytes bound all those of one run.
	MaxAttachments   = 256
	MaxAttachedBytes = 8 << 20

	maxFileNameBytes = 200
)

// RunAttached keeps a file, such as a profile, with a measured run.
type RunAttached struct {
	RunNote
	// Name is one that [FileName] leaves as it is.
	Name string `json:"name"`
	Data []byte `json:"data,omitempty"`
}

// Type returns [TypeRunAttached].
func (*RunAttached) Type() Type { return TypeRunAttached }

func (e *RunAttached) check(r *rules) {
	r.runKey(e.Run)
	if safe := FileName(e.Name); safe != e.Name {
		r.failf("name", "%.80q is not a plain file name, as %q would be", e.Name, safe)
	}
	if len(e.Data) > MaxAttachmentBytes {
		r.failf("data", "is %d bytes long; the limit is %d", len(e.Data), MaxAttachmentBytes)
	}
}

var notInFileName = regexp.MustCompile(`^[.-]|^$|\.$|[^\pL\pM\pN._=+,@-]`)

// FileName makes any text the name of an attachment, which is never a path, a hidden file or a flag.
// Other characters than letters, digits and ._=+,@- become _, and a long name keeps its end.
func FileName(text string) string {
	text = strings.ToValidUTF8(text[max(0, len(text)-maxFileNameBytes):], "_")
	return notInFileName.ReplaceAllString(text, "_")
}
