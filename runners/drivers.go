package runners

import (
	"github.com/benchledger/benchledger/runners/internal/driver"
	"github.com/benchledger/benchledger/runners/internal/driver/cargo"
	"github.com/benchledger/benchledger/runners/internal/driver/gbench"
	"github.com/benchledger/benchledger/runners/internal/driver/gotest"
	"github.com/benchledger/benchledger/runners/internal/driver/pytest"
	"github.com/benchledger/benchledger/runners/internal/driver/vitest"
)

var drivers = []*driver.Driver{
	&gotest.Driver,
	&cargo.Driver,
	&pytest.Driver,
	&vitest.Driver,
	&gbench.Driver, // last, since it looks into the program
}

// findDriver returns nil for a command that has to be run whole.
func findDriver(argv []string, dir string) *driver.Driver {
	for _, d := range drivers {
		if len(argv) > 0 && d.Drives(argv, absolute(dir)) {
			return d
		}
	}
	return nil
}
