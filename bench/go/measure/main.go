// Command measure runs a program and writes its CPU seconds, wall seconds and peak bytes to a file.
//
// A child's peak memory starts at its parent's, so Python cannot measure a small program itself, and GNU time
// counts in hundredths of a second.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: measure RESULT PROGRAM [ARGUMENT...]")
	}
	command := exec.Command(os.Args[2], os.Args[3:]...)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	start := time.Now()
	err := command.Run()
	wall := time.Since(start)
	state := command.ProcessState
	if state == nil {
		log.Fatal(err)
	}

	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	result := fmt.Sprintln((state.UserTime() + state.SystemTime()).Seconds(), wall.Seconds(), peak)
	if err := os.WriteFile(os.Args[1], []byte(result), 0o600); err != nil {
		log.Fatal(err)
	}
	os.Exit(state.ExitCode())
}
