package main

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSpoolPassesOnAllThatPrecedesAFailure(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	var want, got bytes.Buffer
	failure := errors.New("cut short")
	err := (&app{stdout: &got}).spooled(func(out io.Writer) error {
		random := rand.NewChaCha8([32]byte{})
		for want.Len() < 20<<20 { // beyond what is kept in memory
			_, err := io.CopyN(io.MultiWriter(out, &want), random, int64(random.Uint64()%100_000))
			require.NoError(t, err)
		}
		assert.Zero(t, got.Len())
		return failure
	})
	assert.ErrorIs(t, err, failure)
	assert.Zero(t, bytes.Compare(want.Bytes(), got.Bytes()))
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left)
}
