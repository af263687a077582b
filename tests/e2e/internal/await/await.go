// Package await polls for a condition, within a bound.
package await

import (
	"testing"
	"time"
)

// The limit is generous because only a failing run ever reaches it.
const (
	limit = 3 * time.Minute
	pause = 150 * time.Millisecond
)

// Success returns once try does without an error, or fails the test with the last one.
func Success(t testing.TB, what string, try func() error) {
	t.Helper()
	deadline := time.Now().Add(limit)
	for err := try(); err != nil; err = try() {
		if time.Now().After(deadline) {
			t.Fatalf("waited %v for %s: %v", limit, what, err)
		}
		time.Sleep(pause)
	}
}
