package gbench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzCache takes text for CMake's cache. Entries that are written as CMake would must come back the same.
func FuzzCache(f *testing.F) {
	f.Add("# a\n//b\nCMAKE_HOME_DIRECTORY:INTERNAL=/src\r\n\"a:b\":STRING='c '\nEMPTY:PATH=\n")
	f.Add("A:STRING='0\n'")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		read := func(text string) []entry {
			require.NoError(t, os.WriteFile(filepath.Join(dir, "CMakeCache.txt"), []byte(text), 0o600))
			c, found := findCache(filepath.Join(dir, "bench"))
			require.True(t, found)
			return c.entries
		}
		var written strings.Builder
		var plain []entry
		for _, e := range read(text) {
			require.NotContains(t, e.name+e.value, "\n")
			if !strings.ContainsAny(e.name+e.value, "\"'\r") {
				if strings.HasSuffix(e.value, " ") {
					fmt.Fprintf(&written, "\"%s\":%s='%s'\n", e.name, e.kind, e.value)
				} else {
					fmt.Fprintf(&written, "\"%s\":%s=%s\n", e.name, e.kind, e.value)
				}
				plain = append(plain, e)
			}
		}
		require.Equal(t, plain, read(written.String()))

	})
}
