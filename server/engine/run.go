package engine

import (
	"flag"
	"fmt"
	"os"

	"plughost/server/engine/worker"
)

// WorkerCommand is the first argument with which an Engine starts this binary again. The program's
// main, and the TestMain of any test that makes an Engine, must then exit with RunWorker.
const WorkerCommand = "js-worker"

// RunWorker makes this process a worker, and returns its exit status.
func RunWorker() int {
	var limits worker.Limits
	flags := flag.NewFlagSet(WorkerCommand, flag.ContinueOnError)
	flags.Int64Var(&limits.Heap, "heap", defaultHeap, "bytes that the script may allocate")
	flags.DurationVar(&limits.Load, "load", defaultLoad, "time for the script's top level")
	flags.DurationVar(&limits.Turn, "turn", defaultTurn, "time that the script may run without yielding")
	if flags.Parse(os.Args[2:]) != nil {
		return 2
	}
	if worker.Run(limits, os.Stdin, os.Stdout) != nil {
		return 1 // the host has been told why
	}
	return 0
}

func workerArguments(limits Limits) []string {
	return []string{
		WorkerCommand,
		fmt.Sprint("-heap=", limits.Heap),
		fmt.Sprint("-load=", limits.Load),
		fmt.Sprint("-turn=", limits.Turn),
	}
}

// workerEnvironment has nothing of the host's but its time zone.
func workerEnvironment() []string {
	// The script has one thread. With no idle processor beside it, though, Go would hand its processor
	// to another thread whenever it waits for a call, and wake its monitor when the call comes.
	environment := []string{"GOMAXPROCS=2"}
	if zone, set := os.LookupEnv("TZ"); set {
		environment = append(environment, "TZ="+zone)
	}
	return environment
}
