package timing_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/runners/timing"
)

// adder adds two vectors of bytes. Its handles are the dataset and the sums themselves.
type adder struct{}

func (adder) Load(d *timing.Dataset) (timing.Handle, error) { return d, nil }

func (adder) Operate(input timing.Handle) (timing.Handle, error) {
	d, sums := input.(*timing.Dataset), []byte{}
	for _, samples := range d.Combinations() {
		a, b := d.Sample(0, samples[0]), d.Sample(1, samples[1])
		for i := range a {
			sums = append(sums, a[i]+b[i])
		}
	}
	return sums, nil
}

func (adder) Store(result timing.Handle) ([][]byte, error) { return [][]byte{result.([]byte)}, nil }

func (adder) Destroy(timing.Handle) error { return nil }

func ExampleMeasure() {
	data := &timing.Dataset{
		Category:  events.Offline,
		Arguments: []events.Tensor{{Name: "a", Type: "u8", Shape: []int64{2}}, {Name: "b", Type: "u8", Shape: []int64{2}}},
		Counts:    []int{2, 3},
		Inputs:    [][]byte{{10, 10, 20, 20}, {1, 2, 3, 4, 5, 6}},
	}
	report, err := timing.Measure(context.Background(), adder{}, data, timing.Options{MinTime: time.Millisecond})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d %t\n", report.Answers[0].Results[0], report.Total >= time.Millisecond)
	// Output: [11 12 13 14 15 16 21 22 23 24 25 26] true
}
