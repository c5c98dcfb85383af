package events

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestToken(t *testing.T) {
	for name, token := range map[string]string{
		"Sort/n=1+2": "Sort/n=1+2", "größe": "größe", "a b\t": "a%20b%09", "99%": "99%25", "a%20b": "a%2520b",
		"\x00\x1f": "%00%1F", "\u00a0\ufeff": "%C2%A0%EF%BB%BF", "\ufffd": "\ufffd",
	} {
		assert.Equal(t, token, Token(name))
		assert.Equal(t, name, Untoken(token))
	}
	assert.Equal(t, "a%FF", Token("a\xff"))
	for _, foreign := range []string{"100%", "%41", "%c2%a0", "a%FF"} {
		assert.Equal(t, foreign, Untoken(foreign))
	}
}

func TestAnyNameMakesAValidToken(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.String().Draw(t, "name")
		require.Equal(t, name, Untoken(Token(name)))
		var r rules
		r.optionalToken("name", Token(name+string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))))
		require.NoError(t, r.err)
	})
}
