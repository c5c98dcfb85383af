package events

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCommonUnitsHaveADirection(t *testing.T) {
	for want, units := range map[Direction]string{
		HigherIsBetter: "req/s,requests/sec,tokens per second,rows_per_sec,msgs/min,RPS,qps,fps,GFLOPS,Mbps,Hz,IPC",
		LowerIsBetter:  "instructions,cycles,Cycles/op,cache-misses,page faults,instr/iter,errors/s,gas,ns/elem,ms/frame",
		"":             "widgets,%,count,1,score,instructions/cycle,s/s,",
	} {
		for unit := range strings.SplitSeq(units, ",") {
			assert.Equal(t, want, Quantity{Unit: unit}.Better(), unit)
		}
	}
	assert.Equal(t, HigherIsBetter, Quantity{Unit: "cycles", Direction: HigherIsBetter}.Better(), "the producer knows best")
}
