package cluster

import "syscall"

// dieWithParent covers a panic, a timeout and a kill, after which no cleanup runs.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
