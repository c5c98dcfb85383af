package report

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyWebAddressesBecomeLinks(t *testing.T) {
	for _, text := range []string{"javascript:alert(1)", "data:text/html,x", "file:///a", "//example.org", "git@example.org:a.git", "https:a", ""} {
		assert.Empty(t, ExternalURL(text), text)
		assert.Empty(t, CommitURL(text, "0123abc"), text)
	}
	assert.Equal(t, "https://example.org/a/commit/0123abc", CommitURL("https://user:secret@example.org/a.git", "0123abc"))
	assert.Equal(t, "https://example.org/a/commit/0123abc", CommitURL("ssh://git@example.org:22/a.git", "0123abc"))
	assert.Empty(t, CommitURL("https://example.org/a", "../settings"))
	assert.Equal(t, "https://example.org/a/commit/0123abc", CommitURL("https://example.org/a.git?token=secret", "0123abc"))
	assert.Equal(t, "https://example.org/a", ExternalURL("https://user:se/cret@example.org/a?token=secret"))
}
