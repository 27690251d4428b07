package main

import (
	"fmt"
	"os"
	"slices"
	"time"
)

// A workload is a job, done once by Pipelark and once by its floor.
type workload struct {
	name, title string
	runs        int
	target      float64 // the most that Pipelark may take, in multiples of the floor; none if zero
	mostMemory  int64   // no target if zero

	setUp    func(*lab)
	reset    func(*lab) // before each run; may be nil
	pipelark func(*lab) sample
	floor    func(*lab) sample
	check    func(*lab) // after each run of Pipelark or a peer; may be nil
	rival    rival      // may be zero
}

// measure returns the workload's line of the table. Several runs follow one that only warms up.
func (w workload) measure(l *lab, peers []peer) ([]string, error) {
	l.err = os.MkdirAll(l.dir, 0o700)
	defer os.RemoveAll(l.dir)
	w.setUp(l)
	var own, floor []time.Duration
	var memory int64
	warmUps := min(w.runs-1, 1)
	for range warmUps + w.runs {
		floor = append(floor, w.once(l, w.floor, nil).took)
		s := w.once(l, w.pipelark, w.check)
		own, memory = append(own, s.took), max(memory, s.memory)
	}
	took, least := median(own[warmUps:]).Seconds(), median(floor[warmUps:]).Seconds()
	var target, peak string
	if memory > 0 {
		peak = fmt.Sprintf("%d MiB", memory>>20)
	}
	if w.target > 0 {
		target = fmt.Sprintf("%.2f%s", w.target, missedIf(took/least > w.target))
	}
	if w.mostMemory > 0 {
		peak += fmt.Sprintf(" (target %d%s)", w.mostMemory>>20, missedIf(memory > w.mostMemory))
	}
	cells := []string{w.name, w.title, fmt.Sprintf("%.3f s", took), fmt.Sprintf("%.3f s", least), fmt.Sprintf("%.2f", took/least), target, peak}
	for _, p := range peers {
		cell := ""
		if p == w.rival.peer {
			theirs := w.timeRival(l).Seconds()
			cell = fmt.Sprintf("%.1f s (%.1f times)", theirs, theirs/took)
		}
		cells = append(cells, cell)
	}
	return cells, l.err
}

func (w workload) once(l *lab, job func(*lab) sample, check func(*lab)) sample {
	if w.reset != nil {
		w.reset(l)
	}
	s := job(l)
	if check != nil {
		check(l)
	}
	return s
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

func missedIf(missed bool) string {
	if missed {
		return ", missed"
	}
	return ""
}
