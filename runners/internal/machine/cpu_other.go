//go:build !linux && !darwin && !windows

package machine

// cpuModel is unknown here, which leaves the system and architecture as the identity.
func cpuModel() string { return "" }
