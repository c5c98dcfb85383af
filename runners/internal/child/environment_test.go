package child

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWithoutCredentials(t *testing.T) {
	kept := []string{"PATH=/bin", "EMPTY=", "PGPASSWORD=theirs", "BENCHLEDGER_STORE=/s", "NATS_URL=nats://under-test:4222"}
	assert.Equal(t, kept, WithoutCredentials(append([]string{
		"BENCHLEDGER_TOKEN=0123456789", "HEADER=Bearer 0123456789", "OTHER=blt_abcdefghijkl_mnop", "BENCHLEDGER_SIGNING_KEY=",
		"BENCHLEDGER_NATS=nats://me:pw@n1", "CLUSTER=nats://me:pw@n1", "BENCHLEDGER_SERVER=https://me:pw@host", "BENCHLEDGER_WRITE=w",
	}, kept...)))
	assert.NotNil(t, WithoutCredentials(nil))
}
