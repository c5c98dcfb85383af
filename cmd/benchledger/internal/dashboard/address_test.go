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
