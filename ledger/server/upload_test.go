package server

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/benchledger/benchledger/events"
	"github.com/benchledger/benchledger/ledger"
)

func TestAnUploadsFaultRejectsOnEveryRoute(t *testing.T) {
	s := newSite(t, Options{})
	const p, rejected = " /api/v1/projects/p", `"decision":"reject"`
	output := goOutput("a") + "FAIL\texample.org/q [build failed]\nFAIL\n"
	logged := func() *ledger.RunDetail { return must(s.ledger.Run(background, ledger.Scope{Project: "p"}, "r")) }

	assert.Contains(t, s.do("POST"+p+"/check?run=r", "", output).body, rejected)
	assert.Equal(t, 200, s.do("POST"+p+"/runs?run=r", "", output).status)
	assert.Contains(t, s.do("GET"+p+"/runs/r/check", "", "").body, rejected)
	assert.Empty(t, logged().Checks)

	for range 2 {
		assert.Contains(t, s.do("POST"+p+"/check?run=r&record=true", "", output).body, rejected)
	}
	assert.Equal(t, events.Reject, logged().Decision)
	assert.Len(t, logged().Checks, 1)
	assert.Len(t, logged().Faults, 1)
}
