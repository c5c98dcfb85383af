package machine

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestComplete(t *testing.T) {
	assert.Equal(t, Facts{OS: runtime.GOOS, Arch: runtime.GOARCH, CPU: strings.Join(strings.Fields(cpuModel()), " ")}, Facts{}.Complete(""))
	assert.Equal(t, Facts{OS: "plan9", Arch: "386"}, Facts{OS: "plan9", Arch: "386"}.Complete(""), "another computer's file")
	assert.Equal(t, "X CPU 1", Facts{CPU: " X CPU   1"}.Complete("").CPU)
	runner := Facts{Provider: "a", OS: runtime.GOOS, Arch: runtime.GOARCH}
	assert.Equal(t, runner, runner.Complete("b"))
}
