package torture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// hang is how long any one command may take.
const hang = 2 * time.Minute

// outcome is how a command ended. Its status is -1 if it was killed.
type outcome struct {
	args           []string
	status         int
	stdout, stderr string
	took           time.Duration
}

func (o outcome) String() string {
	return fmt.Sprintf("%q exited with %d\nstdout: %.600s\nstderr: %.3000s", o.args, o.status, o.stdout, o.stderr)
}

func (t *torture) command(ctx context.Context, store string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, t.binary, append(args, "--store", store, "--project", project, "-o", "json")...)
	cmd.Dir, cmd.Env = t.dir, []string{"BENCHLEDGER_AUTHOR=torture", "TMPDIR=" + t.dir}
	return cmd
}

// killAfter runs a command, and kills it if it is still running after a time. A
// panic, a hang and a failure without a message are errors.
func (t *torture) killAfter(ctx context.Context, limit time.Duration, store, stdin string, args ...string) (outcome, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd, start := t.command(ctx, store, args...), time.Now()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return outcome{args: args, status: -1}, errors.Join(err, ctx.Err())
	}
	o := outcome{args, cmd.ProcessState.ExitCode(), stdout.String(), stderr.String(), time.Since(start)}
	switch {
	case panicked(o.stderr):
		return o, fmt.Errorf("a panic: %s", o)
	case o.status == -1 && limit == hang:
		return o, fmt.Errorf("a hang: %s", o)
	case o.status == 2 && !strings.Contains(o.stderr, "error: "):
		return o, fmt.Errorf("a failure without a message: %s", o)
	}
	return o, nil
}

func panicked(stderr string) bool {
	return strings.Contains(stderr, "panic") || strings.Contains(stderr, "goroutine ")
}

func (t *torture) try(ctx context.Context, store, stdin string, args ...string) (outcome, error) {
	return t.killAfter(ctx, hang, store, stdin, args...)
}

// must returns the output of a command that has to succeed.
func (t *torture) must(ctx context.Context, store, stdin string, args ...string) (string, error) {
	o, err := t.try(ctx, store, stdin, args...)
	if err == nil && o.status != 0 {
		err = errors.New(o.String())
	}
	return o.stdout, err
}

// server is a running "serve", on loopback.
type server struct {
	cmd *exec.Cmd
	url string
	// token is sent with each run, since a store that has tokens asks for one.
	token  string
	stderr bytes.Buffer
}

func (t *torture) serve(ctx context.Context, store string, args ...string) (*server, error) {
	s := &server{cmd: t.command(ctx, store, append([]string{"serve", "--listen", "127.0.0.1:0", "--log-level", "warn"}, args...)...)}
	s.cmd.Stderr = &s.stderr
	stdout, err := s.cmd.StdoutPipe()
	if err == nil {
		err = s.cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	var said struct {
		URL string `json:"url"`
	}
	if json.UnmarshalDecode(jsontext.NewDecoder(stdout), &said) == nil {
		s.url = said.URL
		return s, nil
	}
	return nil, fmt.Errorf("serve ended with %w: %s", s.cmd.Wait(), &s.stderr)
}

// stop sends a signal, and fails if the server had ended by itself or has panicked.
func (s *server) stop(signal os.Signal) error {
	err := s.cmd.Process.Signal(signal)
	if waited := s.cmd.Wait(); signal != os.Kill || s.cmd.ProcessState.ExitCode() != -1 {
		err = errors.Join(err, waited)
	}
	if err != nil || panicked(s.stderr.String()) {
		return errors.Join(err, fmt.Errorf("the server said: %s", &s.stderr))
	}
	return nil
}

// post records a run, and returns nil if the server acknowledged it.
func (s *server) post(ctx context.Context, r run) error {
	ctx, cancel := context.WithTimeout(ctx, hang)
	defer cancel()
	url := s.url + "/api/v1/projects/" + project + "/runs?machine=m&run=" + r.key
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(r.text()))
	if err != nil {
		return err
	}
	if s.token != "" {
		request.Header.Set("Authorization", "Bearer "+s.token)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, body)
	}
	return errors.Join(err, response.Body.Close())
}
