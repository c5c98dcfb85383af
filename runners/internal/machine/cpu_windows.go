package machine

import "golang.org/x/sys/windows/registry"

func cpuModel() string {
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, `HARDWARE\DESCRIPTION\System\CentralProcessor\0`, registry.QUERY_VALUE)
	if err != nil {
		return ""
	}
	defer func() { _ = key.Close() }() // only read
	model, _, err := key.GetStringValue("ProcessorNameString")
	if err != nil {
		return ""
	}
	return model
}
