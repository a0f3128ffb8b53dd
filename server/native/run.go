package native

import "os"

// LauncherCommand is the first argument with which a Launcher starts this binary again. The program's
// main, and the TestMain of any test that makes a Launcher, must then exit with RunLauncher.
const LauncherCommand = "native-launcher"

// The second argument says what the process is for.
const (
	superviseStep = "supervise"
	becomeStep    = "become"
	probeStep     = "probe"
)

// RunLauncher is the main function of that process.
func RunLauncher() int {
	if len(os.Args) != 4 {
		return 2
	}
	switch step, argument := os.Args[2], os.Args[3]; step {
	case superviseStep, becomeStep:
		return runStep(step, argument)
	case probeStep:
		return runProbe(argument)
	default:
		return 2
	}
}
