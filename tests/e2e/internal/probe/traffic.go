package probe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"
)

// No scenario lasts this long, so traffic that does has been forgotten.
const limit = 20 * time.Minute

// Traffic calls a set of probes steadily and never retries.
type Traffic struct {
	probes []Probe
	stop   func()

	mu     sync.Mutex
	calls  [][]call
	marked []int
}

type call struct {
	at     time.Time
	serial string
	err    error
}

// Tally sums up a stretch of traffic.
type Tally struct {
	Sent         int
	Failures     []error
	Certificates map[string]bool
	// Outage runs from the first failure to the last.
	Outage time.Duration
}

// Start calls each probe once before it returns, so that whatever the test does next happens under traffic.
func Start(t testing.TB, probes []Probe, interval time.Duration) *Traffic {
	ctx, cancel := context.WithCancel(t.Context())
	var callers sync.WaitGroup
	traffic := &Traffic{probes: probes, calls: make([][]call, len(probes)), marked: make([]int, len(probes))}
	traffic.stop = func() { cancel(); callers.Wait() }
	t.Cleanup(traffic.stop)
	for i := range probes {
		traffic.call(i)
		callers.Go(func() {
			ticks := time.NewTicker(interval)
			defer ticks.Stop()
			for range limit / interval {
				select {
				case <-ctx.Done():
					return
				case <-ticks.C:
					traffic.call(i)
				}
			}
			t.Errorf("the test outlasted %v of traffic", limit)
		})
	}
	return traffic
}

func (traffic *Traffic) call(i int) {
	at := time.Now()
	serial, err := traffic.probes[i].Call()
	traffic.mu.Lock()
	defer traffic.mu.Unlock()
	traffic.calls[i] = append(traffic.calls[i], call{at, serial, err})
}

// Mark makes Latest forget the calls so far. They still count in the tally.
func (traffic *Traffic) Mark() {
	traffic.mu.Lock()
	defer traffic.mu.Unlock()
	for i, calls := range traffic.calls {
		traffic.marked[i] = len(calls)
	}
}

// Latest returns nil if the last few calls of every probe, all made since Mark, pass a check.
func (traffic *Traffic) Latest(check func(serial string, err error) error) error {
	const few = 3
	traffic.mu.Lock()
	defer traffic.mu.Unlock()
	for i, calls := range traffic.calls {
		if len(calls)-traffic.marked[i] < few {
			return errors.New("too few calls so far")
		}
		for _, each := range calls[len(calls)-few:] {
			if err := check(each.serial, each.err); err != nil {
				return fmt.Errorf("%s: %w", traffic.probes[i], err)
			}
		}
	}
	return nil
}

// Stop ends the traffic and counts it.
func (traffic *Traffic) Stop() Tally {
	traffic.stop()
	tally := Tally{Certificates: map[string]bool{}}
	var failedAt []time.Time
	for _, calls := range traffic.calls {
		tally.Sent += len(calls)
		for _, each := range calls {
			if each.err == nil {
				tally.Certificates[each.serial] = true
				continue
			}
			tally.Failures = append(tally.Failures, each.err)
			failedAt = append(failedAt, each.at)
		}
	}
	if len(failedAt) > 0 {
		tally.Outage = slices.MaxFunc(failedAt, time.Time.Compare).Sub(slices.MinFunc(failedAt, time.Time.Compare))
	}
	return tally
}
