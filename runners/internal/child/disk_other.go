//go:build unix && !linux

package child

// diskMeter bounds nothing: only Linux has a sandbox, without which a command can write anywhere.
type diskMeter struct{}

func newDiskMeter(string, int64) *diskMeter { return nil }

func (*diskMeter) check([]process) error { return nil }
