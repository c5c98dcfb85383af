package events

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzURL takes text for a password that was not escaped, for a query, and for a message.
func FuzzURL(f *testing.F) {
	for _, seed := range []string{"p@ss/word", "a?b#c", "1;2", "see 'https://a:b c@host/x?y', then git@host:a/b.git"} {
		f.Add(seed)
	}
	const secret = "hunter2"
	f.Fuzz(func(t *testing.T, text string) {
		if !strings.Contains(text, "://") {
			require.Equal(t, text, SafeText(text))
			require.Equal(t, text, SafeName(text))
			require.NotContains(t, SafeURL("https://user:"+secret+text+secret+"@host/path"), secret)
		}
		require.NotContains(t, SafeURL("https://host/path?"+secret+text+secret), secret)
		for _, safe := range []func(string) string{SafeText, SafeName} {
			if !strings.Contains(text, secret) {
				require.NotContains(t, safe(text+"\nhttps://user:"+secret+"@host/path\n"+text), secret)
			}
		}
	})
}
