package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/value"
)

// A flow is how far a copy has come.
type flow struct {
	rows, bytes int64
	share       float64 // of the whole; 0 if unknown
}

// Advance takes the latest counts of the copy that runs at a path.
func (p *Progress) Advance(runID, path string, rows, bytes int64, share float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if u := p.loops[loopID{runID, path}]; u != nil {
		u.flow = flow{rows, bytes, share}
	}
}

// describe gives the amount, the rate and the time left, after two spaces.
func (f flow) describe(elapsed time.Duration) string {
	var text string
	switch seconds := elapsed.Seconds(); {
	case f.rows > 0:
		text = fmt.Sprintf("  %s, %.0f a second", diag.Count(f.rows, "row"), float64(f.rows)/seconds)
	case f.bytes > 0:
		text = fmt.Sprintf("  %s, %s a second", size(f.bytes), size(int64(float64(f.bytes)/seconds)))
	}
	if text != "" && 0 < f.share && f.share < 1 {
		left := time.Duration(float64(elapsed) * (1 - f.share) / f.share)
		text += ", about " + max(left.Round(time.Second), time.Second).String() + " left"
	}
	return text
}

func size(bytes int64) string {
	if bytes < 1000 {
		return diag.Count(bytes, "byte")
	}
	amount, unit := float64(bytes)/1000, 0
	for ; amount >= 1000; amount /= 1000 {
		unit++
	}
	return fmt.Sprintf("%.1f %cB", amount, "kMGTPE"[unit])
}

// copyGist says what a Copy activity moved, and is empty for any other output.
func copyGist(output value.Value) string {
	if _, ok := output.Lookup("copyDuration"); !ok {
		return ""
	}
	var parts []string
	rows, tabular := output.Lookup("rowsCopied")
	if files := output.Get("filesWritten").Int(); !tabular {
		parts = append(parts, diag.Count(files, "file")+" copied", size(output.Get("dataWritten").Int()))
	} else if parts = append(parts, diag.Count(rows.Int(), "row")+" copied"); files > 0 {
		parts[0] += " to " + diag.Count(files, "file")
	}
	if skipped := output.Get("rowsSkipped").Int(); skipped > 0 {
		parts = append(parts, diag.Count(skipped, "row")+" skipped")
	}
	if skipped := output.Get("filesSkipped").Int(); skipped > 0 {
		parts = append(parts, diag.Count(skipped, "file")+" skipped")
	}
	return strings.Join(parts, ", ")
}
