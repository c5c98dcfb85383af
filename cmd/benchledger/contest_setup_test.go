//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// arena is a server with a contest, "spring", whose function returns its argument. All of it is in shell, which starts quickly.
type arena struct {
	workspace
	url    string
	server *exec.Cmd
	tokens map[string]string
}

const echoBundle = `[accept]
seeds = 2
passed = 2
[plan]
points = [%s]
[timing]
min_test_time = "1ms"
[commands]
generate = "sh generate.sh"
oracle = "sh oracle.sh"
`

const echoSolution = `while read -r verb handle result; do
	case $verb in
	load) read -r value <"$1/in/a.bin"; eval "held$handle=\$value" ;;
	operate) sleep %g; eval "held$result=\$held$handle" ;;
	store) eval "value=\$held$handle"; printf %%s "%s" >"$1/out/b.bin" ;;
	esac
	echo ok
done # what-only-judges-see
`

func newArena(t *testing.T, points string, serve ...string) *arena {
	a := &arena{workspace: newWorkspace(t), tokens: map[string]string{}}
	a.writeIn("bundle", "spec.fhk", `spec echo 1.0.0 "" { kernel echo<N: u32>(%a: tensor<8 x u8>) -> %b: tensor<8 x u8> }`)
	a.writeIn("bundle", "bundle.toml", fmt.Sprintf(echoBundle, points))
	a.writeIn("bundle", "generate.sh", `for d; do set -- $(cksum <"$d/case.json"); printf %08x "$1" >"$d/in/a.bin"; done`)
	a.writeIn("bundle", "oracle.sh", `for d; do read -r a <"$d/in/a.bin"; printf %s "$a" >"$d/expected/b.bin"; done`)
	a.server, a.url = a.serve(serve...)
	for _, grant := range [][2]string{{"operator", "admin"}, {"bench", "judge"}, {"ci", "write"}, {"ann", "entrant"}, {"bo", "entrant"}, {"<cy>", "entrant"}} {
		a.tokens[grant[0]] = a.by("operator", 0, "token", "create", grant[0], "--role", grant[1]).at("token")
	}
	return a
}

func (w workspace) writeIn(dir, name, text string) {
	require.NoError(w.t, os.MkdirAll(filepath.Join(w.dir, dir), 0o700))
	w.write(filepath.Join(dir, name), text)
}

// solution writes one that takes so many seconds a call, and answers with a word of shell.
func (a *arena) solution(dir string, seconds float64, answer, settings string) string {
	a.writeIn(dir, "fherma.toml", "kind = \"solution\"\nspec = \"echo@1.0.0\"\n[timing]\nrun = \"sh lines.sh\"\n"+settings)
	a.writeIn(dir, "lines.sh", fmt.Sprintf(echoSolution, seconds, answer))
	return dir
}

func (a *arena) commandBy(who string, args ...string) *exec.Cmd {
	cmd := a.command(args...)
	// Judges that share a temporary folder take turns.
	cmd.Env = append(cmd.Env, "BENCHLEDGER_SERVER="+a.url, "BENCHLEDGER_TOKEN="+a.tokens[who], "TMPDIR="+a.t.TempDir())
	return cmd
}

// by runs a command with someone's token, and expects an exit status. The answer to an error is its text.
func (a *arena) by(who string, status int, args ...string) answer {
	a.t.Helper()
	cmd := a.commandBy(who, append(args, "-o", "json")...)
	out, _ := cmd.Output() // the status is checked next
	require.Equal(a.t, status, cmd.ProcessState.ExitCode(), "%v: %s%s", args, out, cmd.Stderr)
	if status == exitError {
		return answer{a.t, fmt.Sprint(cmd.Stderr)}
	}
	return answer{a.t, string(out)}
}

func (a *arena) submit(who, dir string) answer {
	a.t.Helper()
	return a.by(who, 0, "submit", dir, "--contest", "spring")
}

// judgeAll needs no sandbox, since the code is the test's own.
func (a *arena) judgeAll(status int) answer {
	a.t.Helper()
	return a.by("bench", status, "judge", "spring", "--until-idle", "--wrap", "env")
}

func (a *arena) standings() answer {
	a.t.Helper()
	return a.by("bo", 0, "standings", "--contest", "spring")
}
