package view

import "github.com/pipelark/pipelark/internal/value"

// Table lays out lines of text under a header, and cuts none of it.
func Table(style Style, header []string, lines [][]string) string {
	return textTable(style, 0, header, lines)
}

func textTable(style Style, widest int, header []string, lines [][]string) string {
	rows := make([][]value.Value, len(lines))
	for i, line := range lines {
		for _, text := range line {
			rows[i] = append(rows[i], value.String(text))
		}
	}
	return newGrid(style, "", widest, header, rows).all(rows)
}
