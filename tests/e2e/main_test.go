// Package e2e applies certwire's output to real control planes and calls through it. Start it with ./run.
package e2e

import (
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
)

const repoRoot = "../.."

var figures struct {
	sync.Mutex
	lines []string
}

// record keeps a measurement for the table that ends the run, from which docs/renewal.md takes its figures.
func record(t *testing.T, format string, args ...any) {
	figures.Lock()
	defer figures.Unlock()
	figures.lines = append(figures.lines, fmt.Sprintf("%-62s %s", t.Name(), fmt.Sprintf(format, args...)))
}

func TestMain(m *testing.M) {
	if os.Getenv("CERTWIRE") == "" {
		fmt.Fprintln(os.Stderr, "CERTWIRE is not set: start these tests with make e2e")
		os.Exit(2)
	}
	m.Run()
	slices.Sort(figures.lines)
	for _, line := range figures.lines {
		fmt.Println(line)
	}
}
