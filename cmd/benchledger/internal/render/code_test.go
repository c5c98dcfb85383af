package render

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCodeIsKeptWhereMarkdownCanHoldIt(t *testing.T) {
	for text, want := range map[string]string{
		"accept '#1*' @me": "`accept '#1*' @me`\n",
		"a`b|c":            "a\\`b\\|c\n",
	} {
		var page Page
		var out strings.Builder
		page.Line(Code, "%s", text)
		require.NoError(t, page.WriteMarkdown(&out))
		assert.Equal(t, want, out.String())
	}
}
