// Package timing measures an operation in the Latency and Offline categories.
//
// A [Backend] loads a dataset, operates on it, stores a result and destroys what it
// made. [Measure] times Operate alone, and repeats it until the times add up to a
// minimum. [Serve] offers a backend to "benchledger run --category", and package
// bundle can also judge one within the calling process.
//
// Every call of Operate must compute its result afresh, and finish it before it
// returns. It must leave its input as it was loaded.
package timing

import (
	"iter"

	"github.com/benchledger/benchledger/events"
)

// Handle is whatever a backend needs to find its loaded input or a result.
type Handle any

// Backend is an implementation under test. Its methods are called one at a time.
type Backend interface {
	// Load prepares the whole dataset. It may encode and move it, but not start the work.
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
