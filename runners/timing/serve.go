package timing

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
)

// Serve speaks the line protocol for a backend until requests ends. A solution's main calls
//
//	timing.Serve(backend, os.Args[1], os.Stdin, os.Stdout)
//
// and prints nothing else on its standard output.
func Serve(backend Backend, dir string, requests io.Reader, replies io.Writer) error {
	s := &server{backend: backend, dir: dir, handles: map[string]Handle{}}
	lines := bufio.NewScanner(requests)
	for lines.Scan() {
		reply := "ok\n"
		if err := s.answer(strings.Fields(lines.Text())); err != nil {
			reply = "error " + strings.Join(strings.Fields(err.Error()), " ") + "\n"
		}
		if _, err := io.WriteString(replies, reply); err != nil {
			return err
		}
	}
	return lines.Err()
}

type server struct {
	backend Backend
	dir     string
	data    *Dataset
	before  [32]byte
	handles map[string]Handle
}

func (s *server) answer(words []string) (err error) {
	if len(words) == 2 && words[0] == "load" {
		s.data, err = readDataset(s.dir)
		if err == nil {
			s.before = fingerprint(s.data)
			s.handles[words[1]], err = s.backend.Load(s.data)
		}
		return err
	}
	if len(words) < 2 {
		return fmt.Errorf("%q is not a request", words)
	}
	switch handle, known := s.handles[words[1]]; {
	case !known:
		return fmt.Errorf("there is no handle %s", words[1])
	case words[0] == "operate" && len(words) == 3:
		s.handles[words[2]], err = s.backend.Operate(handle)
		return err
	case words[0] == "store":
		return s.store(handle)
	case words[0] == "destroy":
		delete(s.handles, words[1])
		if err := s.backend.Destroy(handle); err != nil || len(s.handles) > 0 || fingerprint(s.data) == s.before {
			return err
		}
		return ErrInputChanged
	}
	return fmt.Errorf("%q is not a request", words)
}

func (s *server) store(handle Handle) error {
	results, err := s.backend.Store(handle)
	if err == nil && len(results) != len(s.data.Results) {
		err = fmt.Errorf("Store gave %d results, and the signature has %d", len(results), len(s.data.Results))
	}
	for i := 0; err == nil && i < len(results); i++ {
		err = os.WriteFile(filepath.Join(s.dir, "out", s.data.Results[i].Name+".bin"), results[i], 0o666)
	}
	return err
}

func readDataset(dir string) (*Dataset, error) {
	d, files := &Dataset{Constants: map[string][]byte{}}, os.DirFS(dir)
	manifest, err := fs.ReadFile(files, "manifest.json")
	if err != nil {
		return nil, err
	}
	errs := []error{json.Unmarshal(manifest, d)}
	for _, argument := range d.Arguments {
		input, err := fs.ReadFile(files, "in/"+argument.Name+".bin")
		d.Inputs, errs = append(d.Inputs, input), append(errs, err)
	}
	constants, _ := fs.Glob(files, "point/*.bin") // the pattern is valid
	for _, name := range constants {
		d.Constants[strings.TrimSuffix(filepath.Base(name), ".bin")], err = fs.ReadFile(files, name)
		errs = append(errs, err)
	}
	return d, errors.Join(errs...)
}
