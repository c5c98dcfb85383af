package server

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/benchledger/benchledger/ledger"
	"github.com/benchledger/benchledger/ledger/internal/wire"
)

// FuzzRequest takes text for the parts of a request that package wire leaves to the server.
func FuzzRequest(f *testing.F) {
	for _, seed := range []string{"12-100", "12", "2026-01-05", "2026-01-05T10:00:00.5+01:00", "Bearer secret", "series?name=a", "//other.invalid", "{\"a\":[1]}\n{}", "A%20B", gzipped(gzipped("body"))} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := wire.ParseCursor(text); err == nil {
			require.Equal(t, c, must(wire.ParseCursor(c.String())))
		}
		if asOf, err := ledger.ParseAsOf(text); err == nil {
			require.Equal(t, asOf.String(), must(ledger.ParseAsOf(asOf.String())).String())
		}

		r := &http.Request{Header: http.Header{}}
		r.Header.Set("Authorization", text)
		r.Header.Set(wire.AuthorHeader, text)
		secret, given := bearer(r)
		require.Equal(t, text != "", given)
		require.Contains(t, text, secret)
		if author, err := statedAuthor(r); err == nil {
			require.NotEmpty(t, author)
		}

		name, _ := nextOf(text)
		require.False(t, strings.ContainsAny(name, `:\?#`) || strings.HasPrefix(name, "/") || strings.HasPrefix(name, "."), "a form would lead away")

		var whole, piecemeal sizeEstimate
		must(whole.Write([]byte(text)))
		must(io.Copy(&piecemeal, iotest.OneByteReader(strings.NewReader(text))))
		require.Equal(t, whole, piecemeal)

		var body strings.Builder
		err := packedBody{[]byte(text)}.copyTo(&body, 1<<20) // what precedes a fault counts too
		require.False(t, strings.HasPrefix(body.String(), "\x1f\x8b"), "a reader would unpack it beyond the server's limit")
		require.True(t, err != nil || body.String() == text || strings.HasPrefix(text, "\x1f\x8b"))
	})
}
