package main

import (
	"bytes"
	"os"
	"strconv"
)

// eraseEnviron blanks the environment that this process was started with, which any command that it runs could
// read in /proc, tokens and all. Go has a copy of its own. Where /proc does not allow it, nothing changes.
func eraseEnviron() {
	const startField = 47 // env_start, counted from the field after the program's name; env_end follows
	stat, _ := os.ReadFile("/proc/self/stat")
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) < startField+2 {
		return
	}
	start, _ := strconv.ParseInt(string(fields[startField]), 10, 64)
	end, _ := strconv.ParseInt(string(fields[startField+1]), 10, 64)
	if memory, err := os.OpenFile("/proc/self/mem", os.O_WRONLY, 0); err == nil {
		_, _ = memory.WriteAt(make([]byte, max(0, end-start)), start)
		_ = memory.Close()
	}
}
