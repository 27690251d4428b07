package view

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/pipelark/pipelark/internal/record"
)

// A run that ends before the first tick shows no progress at all.
const (
	terminalTick = 100 * time.Millisecond
	plainTick    = time.Second
	liveLines    = 12
)

// Once the events pass mostKeptBytes, an attempt that is not small loses its
// input, and only each activity's first outputs are kept for the summary.
const (
	mostKeptBytes = 32 << 20
	smallBytes    = 256
	shownBytes    = 1 << 20
)

// A Progress follows a run and its children. It shows what is running and each
// warning, and keeps the records for a summary.
//
// On a terminal it redraws a few lines in place. Elsewhere it prints a line for
// each activity that takes a while, when it is first seen and when it ends.
type Progress struct {
	out   io.Writer
	style Style
	width func() int // of the terminal; nil if there is none

	mu       sync.Mutex
	root     *record.Run
	runs     map[string]*record.Run
	running  map[*record.Attempt]*underWay
	loops    map[loopID]*underWay
	warned   map[string]bool
	bytes    int
	kept     map[loopID]int // the bytes of output since abridging began, by activity name
	ended    int
	failures int
	drawn    int // lines to erase
	frame    int

	stop    chan struct{}
	stopped sync.WaitGroup
}

type loopID struct{ run, path string }

type underWay struct {
	label      string
	start      time.Time
	rounds, of int
	flow       flow
	announced  bool
}

// NewProgress starts to show progress. width gives the terminal's columns, and
// is nil if out is no terminal.
func NewProgress(out io.Writer, style Style, width func() int) *Progress {
	p := &Progress{
		out: out, style: style, width: width, stop: make(chan struct{}),
		runs: map[string]*record.Run{}, running: map[*record.Attempt]*underWay{}, loops: map[loopID]*underWay{}, warned: map[string]bool{},
		kept: map[loopID]int{},
	}
	interval, show := plainTick, p.announce
	if width != nil {
		interval, show = terminalTick, p.redraw
	}
	p.stopped.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				p.mu.Lock()
				show()
				p.mu.Unlock()
			case <-p.stop:
				return
			}
		}
	})
	return p
}

// Observe takes the next event of any of the runs.
func (p *Progress) Observe(id string, e record.Event) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if e.Started != nil {
		p.runs[id] = record.NewRun(id)
		p.root = cmp.Or(p.root, p.runs[id])
	}
	run := p.runs[id]
	attempt := run.Apply(e)
	if p.bytes += e.Size(); p.Abridged() && attempt != nil && e.Finished != nil {
		p.abridge(id, attempt)
	}
	switch {
	case e.Began != nil:
		p.begin(run, attempt)
	case e.Finished != nil:
		p.finish(run, attempt)
	case e.Iteration != nil:
		loop := p.loops[loopID{id, e.Iteration.Loop()}]
		if loop.of = max(loop.of, e.Iteration.Of); e.Iteration.Status != record.InProgress {
			loop.rounds++
		}
	case e.Warning != nil && !p.warned[*e.Warning]:
		p.warned[*e.Warning] = true
		p.print(p.style.paint(yellow, "warning: ") + oneLine(*e.Warning) + "\n")
	case e.Ended != nil && run != p.root && run.Status == record.Succeeded && len(p.runs) > 2*MostChildren:
		delete(p.runs, id)
	}
}

// Abridged reports whether the records may lack inputs and outputs, which history has.
func (p *Progress) Abridged() bool { return p.bytes > mostKeptBytes }

// abridge works on copies, since the journal may not have written the events yet.
func (p *Progress) abridge(run string, a *record.Attempt) {
	if len(a.Input)+len(a.Result.Output) < smallBytes {
		return
	}
	a.AttemptStart = new(*a.AttemptStart)
	a.Input = nil
	if activity := (loopID{run, a.Name}); p.kept[activity] < shownBytes {
		p.kept[activity] += len(a.Result.Output)
	} else {
		a.Result = new(*a.Result)
		a.Result.Output = nil
	}
}

func (p *Progress) begin(run *record.Run, a *record.Attempt) {
	u := &underWay{label: a.Path + stubMark(a), start: a.Start}
	if run != p.root {
		u.label = run.Pipeline + " > " + u.label
	}
	p.running[a], p.loops[loopID{run.ID, a.Path}] = u, u
}

func (p *Progress) finish(run *record.Run, a *record.Attempt) {
	if u := p.running[a]; u.announced {
		p.print(fmt.Sprintf("%s %s after %s\n", oneLine(u.label), a.Result.Status, duration(a.End.Sub(a.Start))))
	}
	delete(p.running, a)
	delete(p.loops, loopID{run.ID, a.Path})
	if p.ended++; a.Result.Error != nil {
		p.failures++
	}
}

func (p *Progress) oldestFirst() []*underWay {
	return slices.SortedFunc(maps.Values(p.running), func(a, b *underWay) int {
		return cmp.Or(a.start.Compare(b.start), strings.Compare(a.label, b.label))
	})
}

func (p *Progress) announce() {
	for _, u := range p.oldestFirst() {
		if !u.announced && time.Since(u.start) > plainTick/2 {
			u.announced = true
			p.print(oneLine(u.label) + " is running\n")
		}
	}
}

func (p *Progress) redraw() {
	if p.root == nil {
		return
	}
	spinner := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	p.frame++
	lines := []string{fmt.Sprintf("%c %s  %s  %d done", spinner[p.frame%len(spinner)], p.root.Pipeline, duration(time.Since(p.root.Start)), p.ended)}
	if p.failures > 0 {
		lines[0] += fmt.Sprintf(", %d failed", p.failures)
	}
	for _, u := range p.oldestFirst() {
		if len(lines) == liveLines {
			lines = append(lines, fmt.Sprintf("  … and %d more", len(p.running)-liveLines+1))
			break
		}
		text := "  " + u.label + "  " + duration(time.Since(u.start)) + u.flow.describe(time.Since(u.start))
		if u.of > 0 {
			text += fmt.Sprintf("  %d of %d", u.rounds, u.of)
		} else if u.rounds > 0 {
			text += fmt.Sprint("  round ", u.rounds+1)
		}
		lines = append(lines, text)
	}
	var text strings.Builder
	for _, line := range lines {
		// A line that wrapped could not be erased.
		text.WriteString(runewidth.Truncate(oneLine(line), p.width()-1, "…") + "\n")
	}
	p.print(text.String())
	p.drawn = len(lines)
}

// print writes text in place of the live lines.
func (p *Progress) print(text string) {
	if p.drawn > 0 {
		text, p.drawn = fmt.Sprintf("\r\x1b[%dA\x1b[J", p.drawn)+text, 0
	}
	_, _ = io.WriteString(p.out, text) // progress that cannot be shown must not stop the run
}

// Stop erases the live lines and returns the record of the requested run.
func (p *Progress) Stop() *record.Run {
	close(p.stop)
	p.stopped.Wait()
	p.print("")
	return p.root
}

// Child returns the record of a child run, if it was kept. Call it after Stop.
func (p *Progress) Child(id string) *record.Run { return p.runs[id] }
