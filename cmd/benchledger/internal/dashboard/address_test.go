package dashboard

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnyNameGivesAFileOfItsOwn(t *testing.T) {
	files := map[string]bool{}
	names := []string{"a", "A", "..", "/", "../../etc", `c:\a`, "%2F", "\x00", "µ", strings.Repeat("a", 5000), strings.Repeat("a", 5001)}
	for _, name := range names {
		file := to("series", "name", name).file()
		assert.Regexp(t, `^series-[a-z0-9-]{16,60}\.html$`, file)
		files[file] = true
	}
	assert.Len(t, files, len(names))
}

func TestOnlyWebAddressesBecomeLinks(t *testing.T) {
	for _, text := range []string{"javascript:alert(1)", "data:text/html,x", "file:///a", "//example.org", "git@example.org:a.git", "https:a", ""} {
		assert.Empty(t, external(text), text)
		assert.Empty(t, commitURL(text, "0123abc"), text)
	}
	assert.Equal(t, "https://example.org/a/commit/0123abc", commitURL("https://user:secret@example.org/a.git", "0123abc"))
	assert.Equal(t, "https://example.org/a/commit/0123abc", commitURL("ssh://git@example.org:22/a.git", "0123abc"))
	assert.Empty(t, commitURL("https://example.org/a", "../settings"))
	assert.Equal(t, "https://example.org/a/commit/0123abc", commitURL("https://example.org/a.git?token=secret", "0123abc"))
	assert.Equal(t, "https://example.org/a", external("https://user:se/cret@example.org/a?token=secret"))
}
