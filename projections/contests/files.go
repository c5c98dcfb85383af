package contests

import (
	"slices"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/projections"
)

const files projections.Table = "contests/file" // project, hash, position → File

// FileKind says who may read a private file besides an admin.
type FileKind string

// The kinds of private file.
const (
	// SecretFile holds the secret of the final seeds, and is nobody else's.
	SecretFile FileKind = "secret"
	// BundleFile is the judges'.
	BundleFile FileKind = "bundle"
	// EntrantFile holds code or its build's messages. It is the judges' and the entrant's, and everyone's once the contest is published.
	EntrantFile FileKind = "entrant"
)

// File is an event's reference to a private file, which is kept beside the log under its hash.
type File struct {
	Hash    events.Digest `json:"sha256"`
	Kind    FileKind      `json:"kind"`
	Project string        `json:"project"`
	Contest string        `json:"contest"`
	Entrant string        `json:"entrant,omitzero"`
}

func noteFile(tx *projections.Tx, r *events.Record, hash events.Digest, kind FileKind, entrant string) {
	contest := r.Body.(events.ContestEvent).InContest()
	projections.SetFact(tx, files.Key().Text(r.Project).Text(hash.String()).Text(string(kind)).Uint(r.Position), File{hash, kind, r.Project, contest, entrant})
}

func filesAt(v *projections.View, prefix projections.Key) (all []File) {
	for row := range v.Facts(prefix) {
		all = append(all, projections.Decode[File](v, row.Value))
	}
	return all
}

// Files lists the private files of all projects, each once for a project.
func Files(v *projections.View) []File {
	return slices.CompactFunc(filesAt(v, files.Key()), func(a, b File) bool { return a.Hash == b.Hash && a.Project == b.Project })
}

// Uses lists a project's references to a file.
func Uses(v *projections.View, project string, hash events.Digest) []File {
	return filesAt(v, files.Key().Text(project).Text(hash.String()))
}

// MayRead reports whether someone who is no admin may read a file with these uses. A visitor has no name.
func MayRead(v *projections.View, uses []File, name string, isJudge bool) bool {
	if slices.ContainsFunc(uses, func(f File) bool { return f.Kind == SecretFile }) {
		return false
	}
	return isJudge || slices.ContainsFunc(uses, func(f File) bool {
		c, _ := Find(v, f.Project, f.Contest)
		return f.Kind == EntrantFile && (c.Published || f.Entrant == name)
	})
}
