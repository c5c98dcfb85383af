package contests

import (
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
)

const files projections.Table = "contests/file" // hash, project, kind, position → File

// FileKind says who may read a private file besides an admin.
type FileKind string

// The kinds of private file.
const (
	// SecretFile holds the secret of the final seeds, and is nobody else's.
	SecretFile FileKind = "secret"
	// BundleFile is the judges'.
	BundleFile FileKind = "bundle"
	// CodeFile is the judges' and the entrant's, and everyone's once the contest is published.
	CodeFile FileKind = "code"
	// MessagesFile holds what a build printed, and has the readers of the code.
	MessagesFile FileKind = "messages"
)

// File is an event's reference to a private file, which is kept beside the log under its hash.
type File struct {
	Hash    events.Digest `json:"sha256"`
	Kind    FileKind      `json:"kind"`
	Project string        `json:"project"`
	Contest string        `json:"contest"`
	Entrant string        `json:"entrant,omitzero"`
}

// Named lists the files that an event names.
func Named(project string, event events.ContestEvent) (named []File) {
	add := func(hash events.Digest, kind FileKind, entrant string) {
		if !hash.IsZero() {
			named = append(named, File{hash, kind, project, event.InContest(), entrant})
		}
	}
	switch e := event.(type) {
	case *events.ContestOpened:
		add(e.Commitment, SecretFile, "")
		add(e.Archive, BundleFile, "")
	case *events.ContestRejudged:
		add(e.Archive, BundleFile, "")
	case *events.SubmissionReceived:
		add(e.Archive, CodeFile, e.Entrant)
	case *events.JobReported:
		add(e.Output, MessagesFile, e.Entrant)
	}
	return named
}

func noteFiles(tx *projections.Tx, r *events.Record, event events.ContestEvent) {
	for _, f := range Named(r.Project, event) {
		projections.SetFact(tx, files.Key().Text(f.Hash.String()).Text(f.Project).Text(string(f.Kind)).Uint(r.Position), f)
	}
}

func filesAt(v *projections.View, prefix projections.Key) (all []File) {
	for row := range v.Facts(prefix) {
		all = append(all, projections.Decode[File](v, row.Value))
	}
	return all
}

// Files lists every reference to a private file, by hash and then project.
func Files(v *projections.View) []File { return filesAt(v, files.Key()) }

// Uses lists a project's references to a file.
func Uses(v *projections.View, project string, hash events.Digest) []File {
	return filesAt(v, files.Key().Text(hash.String()).Text(project))
}

// Borrowed reports whether a new reference would open a file that is kept for another purpose or project.
func (f File) Borrowed(v *projections.View) bool {
	known := false
	for row := range v.Facts(files.Key().Text(f.Hash.String())) {
		use := projections.Decode[File](v, row.Value)
		if use.Kind == f.Kind && use.Project == f.Project {
			return false
		}
		known = true
	}
	return known
}

// MayRead reports whether someone who is no admin may read a file with these uses. A visitor has no name.
func MayRead(v *projections.View, uses []File, name string, isJudge bool) bool {
	if slices.ContainsFunc(uses, func(f File) bool { return f.Kind == SecretFile }) {
		return false
	}
	return isJudge || slices.ContainsFunc(uses, func(f File) bool {
		c, _ := Find(v, f.Project, f.Contest)
		return f.Kind != BundleFile && (c.Published || f.Entrant == name)
	})
}
