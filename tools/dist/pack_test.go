package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var packed = []file{{"program", 0o755, []byte("code")}, {"docs/page.md", 0o644, []byte("words")}}

func TestTarKeepsModesAndContents(t *testing.T) {
	data, err := packTar("top", time.Unix(1e9, 0), packed)
	require.NoError(t, err)
	plain, err := gzip.NewReader(bytes.NewReader(data))
	require.NoError(t, err)
	archive := tar.NewReader(plain)
	for _, want := range packed {
		header, err := archive.Next()
		require.NoError(t, err)
		contents, err := io.ReadAll(archive)
		require.NoError(t, err)
		assert.Equal(t, file{"top/" + want.name, want.mode, want.data}, file{header.Name, header.FileInfo().Mode(), contents})
	}
}

func TestZipKeepsModesAndContents(t *testing.T) {
	data, err := packZip("top", time.Unix(1e9, 0), packed)
	require.NoError(t, err)
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	for i, want := range packed {
		member := archive.File[i]
		contents, err := fs.ReadFile(archive, member.Name)
		require.NoError(t, err)
		assert.Equal(t, file{"top/" + want.name, want.mode, want.data}, file{member.Name, member.Mode(), contents})
	}
}
