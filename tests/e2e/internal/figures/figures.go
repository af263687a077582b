// Package figures collects measurements for the table that ends a run, from which docs/renewal.md takes its figures.
package figures

import (
	"fmt"
	"slices"
	"sync"
	"testing"
)

var (
	mu    sync.Mutex
	lines []string
)

// Record keeps a measurement under the name of its test.
func Record(t *testing.T, format string, args ...any) {
	t.Helper()
	// A run that is cut short prints no table.
	t.Logf(format, args...)
	mu.Lock()
	defer mu.Unlock()
	lines = append(lines, fmt.Sprintf("%-62s %s", t.Name(), fmt.Sprintf(format, args...)))
}

// Print writes the table, once the tests have ended.
func Print() {
	slices.Sort(lines)
	for _, line := range lines {
		fmt.Println(line)
	}
}
