// Package e2e applies certwire's output to real control planes and calls through it. Start it with ./run.
package e2e

import (
	"fmt"
	"os"
	"testing"

	"certwire.dev/e2e/internal/figures"
)

const repoRoot = "../.."

func TestMain(m *testing.M) {
	if os.Getenv("CERTWIRE") == "" {
		fmt.Fprintln(os.Stderr, "CERTWIRE is not set: start these tests with make e2e")
		os.Exit(2)
	}
	m.Run()
	figures.Print()
}
