package child

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// CanPin says whether [Together] and [Watch] work on this system.
const CanPin = true

func pickCore(turn int) (core int) {
	var allowed unix.CPUSet
	if unix.SchedGetaffinity(os.Getpid(), &allowed) != nil { // pin will say why
		return 0
	}
	for skip := turn % allowed.Count(); skip > 0 || !allowed.IsSet(core); core++ {
		if allowed.IsSet(core) {
			skip--
		}
	}
	return core
}

func pin(core int) error {
	var only unix.CPUSet
	only.Set(core)
	return unix.SchedSetaffinity(0, &only)
}

// Watch is [Run] that also looks at the command's threads, a few hundred times a second. It counts those that
// want a processor, since on a busy machine the time that they get says more of the neighbours than of them.
func Watch(ctx context.Context, cmd *exec.Cmd) (o Outcome, load Load, err error) {
	watching, stop := context.WithCancel(context.Background())
	found := make(chan Load, 1)
	o, err = run(ctx, cmd, func(g *group) error {
		go func() { found <- watchGroup(watching, g.leader.Process.Pid) }()
		return nil
	}, func() {})
	stop()
	if err == nil {
		load = <-found
	}
	return o, load, err
}

func watchGroup(ctx context.Context, group int) (load Load) {
	var table processTable
	var samples [][]string
	ran := map[string]float64{}
	for pause := 2 * time.Millisecond; ctx.Err() == nil; pause += pause / 200 {
		var wanting []string
		var others []process
		all := table.read()
		for _, p := range all {
			if p.group != group {
				others = append(others, p)
			} else if p.pid != group {
				wanting = append(wanting, runnableThreads(p.pid, ran)...)
			}
		}
		if started := len(all)-len(others) > 1; started { // until then, the command may be about to join the group
			samples = append(samples, wanting)
			table.ignore(others)
		}
		time.Sleep(pause)
	}
	return loadOf(samples[:max(0, len(samples)-1)], ran) // the last may be from after its end
}

// runnableThreads also notes how long each has run.
func runnableThreads(pid int, ran map[string]float64) (ids []string) {
	folder := "/proc/" + strconv.Itoa(pid) + "/task/"
	threads, _ := os.ReadDir(folder) // none, if it has just ended
	for _, thread := range threads {
		id := thread.Name()
		stat, _ := os.ReadFile(folder + id + "/stat")
		if !bytes.HasPrefix(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" R")) {
			continue
		}
		times, _ := os.ReadFile(folder + id + "/schedstat")
		nanoseconds, _, _ := bytes.Cut(times, []byte(" "))
		if n, err := strconv.ParseFloat(string(nanoseconds), 64); err == nil {
			ran[id] = n
		}
		ids = append(ids, id)
	}
	return ids
}

// loadOf passes over threads that hardly ran, such as a runtime's timer, which may queue for long on a busy machine.
func loadOf(samples [][]string, ran map[string]float64) (load Load) {
	most := 0.0
	for _, nanoseconds := range ran {
		most = max(most, nanoseconds)
	}
	for _, wanting := range samples {
		workers := 0
		for _, id := range wanting {
			if ran[id] >= most/5 {
				workers++
			}
		}
		if len(wanting) == 0 {
			load.Idle += 1 / float64(len(samples))
		} else if workers > 1 {
			load.Parallel += 1 / float64(len(samples))
		}
	}
	return load
}
