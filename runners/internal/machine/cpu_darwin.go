package machine

import "syscall"

func cpuModel() string {
	model, _ := syscall.Sysctl("machdep.cpu.brand_string") // it is empty after an error
	return model
}
