// Package view shows runs and rows to people and to programs. It reads records
// and knows nothing of how they came about.
//
// Text from pipelines and databases passes through [diag.Printable], so it
// cannot drive a terminal.
package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/record"
)

// A Style says whether output may use colour.
type Style struct{ Color bool }

// ANSI attributes.
const (
	bold   = "1"
	faint  = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
)

func (s Style) paint(attribute, text string) string {
	if !s.Color || text == "" {
		return text
	}
	return "\x1b[" + attribute + "m" + text + "\x1b[0m"
}

// status paints text in the colour of a status.
func (s Style) status(status record.Status, text string) string {
	switch status {
	case record.Succeeded:
		return s.paint(green, text)
	case record.Failed, record.TimedOut:
		return s.paint(red, text)
	case record.Skipped, record.Inactive:
		return s.paint(faint, text)
	default:
		return s.paint(yellow, text)
	}
}

// ShortID returns as much of a run's id as commands need.
func ShortID(id string) string { return id[:min(len(id), 8)] }

// oneLine makes text safe to show in one line.
func oneLine(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(diag.Printable(text), "\n", `\n`), "\t", " ")
}

func duration(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return "<1 ms"
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return d.Round(time.Second).String()
}
