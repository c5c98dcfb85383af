package machine

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

func TestHardwareIsTheSameUnderTaskset(t *testing.T) {
	if want := os.Getenv("WANT_HARDWARE"); want != "" {
		assert.Equal(t, want, fmt.Sprint(Hardware()))
		return
	}
	if _, err := exec.LookPath("taskset"); err != nil {
		t.Skip("taskset is not installed")
	}
	var allowed unix.CPUSet
	require.NoError(t, unix.SchedGetaffinity(0, &allowed))
	cpu := 0
	for !allowed.IsSet(cpu) {
		cpu++
	}
	pinned := exec.CommandContext(t.Context(), "taskset", "-c", fmt.Sprint(cpu), os.Args[0], "-test.run", t.Name())
	pinned.Env = append(os.Environ(), "WANT_HARDWARE="+fmt.Sprint(Hardware()))
	out, err := pinned.CombinedOutput()
	require.NoError(t, err, string(out))
}
