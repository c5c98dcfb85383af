// Package timing measures an operation in the Latency and Offline categories.
//
// A [Backend] loads a dataset, operates on it, stores a result and destroys what it
// made. [Measure] times Operate alone, and repeats it until the times add up to a
// minimum. [Call] times each step of one answer. [Serve] offers a backend to
// "benchledger run --category", and package bundle can also judge one within the calling process.
//
// Every call of Operate must compute its result afresh, and finish it before it
// returns. It must leave its input as it was loaded.
package timing

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/benchledger/benchledger/events"
)

// Handle is whatever a backend needs to find its loaded input or a result.
type Handle any

// Backend is an implementation under test. Its methods are called one at a time.
type Backend interface {
	// Load prepares the whole dataset. It may encode and move it, but not start the work.
	// It is called again with another dataset once all else is destroyed.
	Load(*Dataset) (input Handle, err error)
	// Operate computes the results of every one of [Dataset.Combinations]. They must
	// live until they are destroyed, also through later calls.
	Operate(input Handle) (result Handle, err error)
	// Store returns the bytes of each of the signature's results: those of every
	// combination, one after the other. The caller does not keep the slices.
	Store(result Handle) ([][]byte, error)
	// Destroy releases an input or a result.
	Destroy(Handle) error
}

// Dataset is the input of one case. As JSON it is the manifest of the line protocol.
type Dataset struct {
	Point    events.Point             `json:"point"`
	Derived  map[string]events.Number `json:"derived"`
	Category events.Category          `json:"category"`
	// Counts gives the number of samples of each argument. In the Latency category, all are 1.
	Counts    []int           `json:"counts"`
	Arguments []events.Tensor `json:"arguments"`
	Results   []events.Tensor `json:"results"`
	// Inputs holds the samples of each argument, one after the other.
	Inputs [][]byte `json:"-"`
	// Constants holds the tensor parameters, by name.
	Constants map[string][]byte `json:"-"`
}

// Sample returns one sample of an argument.
func (d *Dataset) Sample(argument, index int) []byte {
	size := int(d.Arguments[argument].Size())
	return d.Inputs[argument][index*size : (index+1)*size : (index+1)*size]
}

// Size returns the number of combinations, which is the product of the counts.
func (d *Dataset) Size() int {
	size := 1
	for _, count := range d.Counts {
		size *= count
	}
	return size
}

// Combinations yields each result's number with the sample that it takes of each
// argument, in row-major order: the last argument varies fastest. The slice is reused.
func (d *Dataset) Combinations() iter.Seq2[int, []int] {
	return func(yield func(int, []int) bool) {
		samples := make([]int, len(d.Counts))
		for number := range d.Size() {
			for i, rest := len(samples)-1, number; i >= 0; i-- {
				samples[i], rest = rest%d.Counts[i], rest/d.Counts[i]
			}
			if !yield(number, samples) {
				return
			}
		}
	}
}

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
	before  uint32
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
