// Judge makes poly_mult's inputs and right answers: judge generate|oracle CASE_FOLDER...
package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"log"
	"math/rand/v2"
	"os"
)

type testCase struct {
	Point struct{ N, L int }
	Seed  uint64
}

// generate varies the kind of input with the seed, as a good test does: even seeds have
// coefficients of the full 64 bits, odd ones of 16, and every fifth makes a row of a zero.
func generate(c testCase) {
	random := rand.NewPCG(c.Seed, uint64(c.Point.N))
	for _, name := range []string{"a", "b"} {
		values := make([]int64, c.Point.L*c.Point.N)
		for i := range values {
			values[i] = int64(random.Uint64()) >> (48 * (c.Seed % 2))
		}
		if name == "a" && c.Seed%5 == 0 {
			clear(values[:c.Point.N])
		}
		write("in/"+name+".bin", values)
	}
}

// oracle follows the definition, a coefficient at a time.
func oracle(c testCase) {
	n, a, b := c.Point.N, read("in/a.bin"), read("in/b.bin")
	product := make([]int64, len(a))
	for at := range product {
		row, k := at-at%n, at%n
		for i := range n {
			if i <= k {
				product[at] += a[row+i] * b[row+k-i]
			} else {
				product[at] -= a[row+i] * b[row+n+k-i]
			}
		}
	}
	write("expected/c.bin", product)
}

func main() {
	command := map[string]func(testCase){"generate": generate, "oracle": oracle}[os.Args[1]]
	for _, folder := range os.Args[2:] {
		check(os.Chdir(folder))
		text, err := os.ReadFile("case.json")
		check(err)
		var c testCase
		check(json.Unmarshal(text, &c))
		command(c)
	}
}

func read(name string) []int64 {
	data, err := os.ReadFile(name)
	check(err)
	values := make([]int64, len(data)/8)
	check(binary.Read(bytes.NewReader(data), binary.LittleEndian, values))
	return values
}

func write(name string, values []int64) {
	data, err := binary.Append(nil, binary.LittleEndian, values)
	check(err)
	check(os.WriteFile(name, data, 0o666))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
