package machine

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestParseCPUInfo(t *testing.T) {
	for text, want := range map[string]string{
		"processor\t: 0\ncpu family\t: 6\nmodel name\t: Example CPU @ 2GHz\n": "Example CPU @ 2GHz",
		"CPU implementer\t: 0x41\nCPU part\t: 0xd0c\n\nCPU part\t: 0xd05\n":   "implementer 0x41 part 0xd0c",
		"cpu\t\t: POWER9\n": "POWER9",
	} {
		assert.Equal(t, want, parseCPUInfo(strings.NewReader(text)))
	}
}
