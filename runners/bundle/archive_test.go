package bundle

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func tarOf(t testing.TB, headers ...tar.Header) []byte {
	var plain bytes.Buffer
	w := tar.NewWriter(&plain)
	for _, h := range append([]tar.Header{{Name: solutionName}}, headers...) {
		require.NoError(t, w.WriteHeader(&h))
	}
	return plain.Bytes()
}

func zipped(t testing.TB, plain []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(plain)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return packed.Bytes()
}

func TestAnArchiveStaysWithinItsFolderAndLimits(t *testing.T) {
	for complaint, cases := range map[string][][]tar.Header{
		"is not a path within the folder": {{{Name: "../x"}}, {{Name: "/x"}}, {{Name: "a/../../x"}}, {{Name: `..\x`}}},
		"is neither a file nor a folder": {
			{{Name: "x", Typeflag: tar.TypeSymlink, Linkname: ".."}}, {{Name: "x", Typeflag: tar.TypeLink, Linkname: "../y"}}, {{Name: "x", Typeflag: tar.TypeFifo}},
		},
		"is there twice":     {{{Name: "./" + solutionName}}, {{Name: "a/b"}, {Name: "a"}}},
		"lies within a file": {{{Name: solutionName + "/x"}}, {{Name: strings.Repeat("n", 256)}}},
		"beyond the limits":  {{{Name: "x", Size: 64<<20 + 1}}},
	} {
		for _, headers := range cases {
			assert.ErrorContains(t, CheckSubmission(zipped(t, tarOf(t, headers...))), complaint, "%v", headers)
		}
	}
	assert.ErrorContains(t, CheckSubmission(tarOf(t)), "no gzipped tar archive")
	assert.ErrorContains(t, CheckSubmission(zipped(t, tarOf(t, tar.Header{Name: "x", Size: 9}))), "no whole tar archive")
	assert.ErrorContains(t, CheckSubmission(zipped(t, nil)), "no fherma.toml")

	// The writer leaves out the records of a sparse file, so they go under another name.
	sparse := tarOf(t, tar.Header{Name: "x", PAXRecords: map[string]string{"XXX.sparse.numblocks": "1", "XXX.sparse.map": "0,4", "XXX.sparse.size": "4"}})
	assert.ErrorContains(t, CheckSubmission(zipped(t, bytes.ReplaceAll(sparse, []byte("XXX."), []byte("GNU.")))), `no whole tar archive, at "x"`)
}

func TestAPackedSolutionUnpacksAsItWas(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(dir, ".git"), 0o700))
	for name, mode := range map[string]fs.FileMode{solutionName: 0o600, "run": 0o700, ".git/config": 0o600} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte("kind = \"solution\"\nspec = \"s@1.0.0\"\n[timing]\nrun = \"./run\"\n"), mode))
	}
	pack := func(dir string) []byte {
		s, err := OpenSolution(dir)
		require.NoError(t, err)
		archive, err := s.Pack()
		require.NoError(t, err)
		return archive
	}
	copied := filepath.Join(t.TempDir(), "copy")
	require.NoError(t, Unpack(pack(dir), copied))
	assert.Equal(t, pack(dir), pack(copied))
	assert.FileExists(t, filepath.Join(copied, "run"))
	assert.NoDirExists(t, filepath.Join(copied, ".git"))
}

// What the server accepts, a judge can unpack, and nothing lands beside the folder.
func FuzzSubmission(f *testing.F) {
	f.Add(tarOf(f, tar.Header{Name: "a/", Typeflag: tar.TypeDir}, tar.Header{Name: "a/b/c"}))
	f.Add(tarOf(f, tar.Header{Name: "../x"}))
	f.Fuzz(func(t *testing.T, plain []byte) {
		archive, parent := zipped(t, plain), t.TempDir()
		err := Unpack(archive, filepath.Join(parent, "code"))
		if CheckSubmission(archive) == nil {
			require.NoError(t, err)
		}
		beside, err := os.ReadDir(parent)
		require.NoError(t, err)
		require.Len(t, beside, 1)
	})
}
