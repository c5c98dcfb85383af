package runners

import (
	"github.com/benchledger/benchledger/runners/internal/driver"
	"github.com/benchledger/benchledger/runners/internal/driver/gotest"
)

var drivers = []*driver.Driver{
	&gotest.Driver,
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
