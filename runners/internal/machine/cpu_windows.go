package machine

import "golang.org/x/sys/windows/registry"

func cpuModel() string {
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, `HARDWARE\DESCRIPTION\System\CentralProcessor\0`, registry.QUERY_VALUE)
	if err != nil {
		return ""
	}
	defer func() { _ = key.Close() }()                       // only read
	model, _, _ := key.GetStringValue("ProcessorNameString") // it is empty after an error
	return model
}
