package diag

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

const mostListedChoices = 12

// Suggest returns a hint for a name that is not among the known ones: the
// nearest if one is close, or else a short list. It is empty if none is known.
func Suggest(name string, known []string) string {
	nearest, least := "", len(name)/3+2
	for _, candidate := range known {
		if distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate)); distance < least {
			nearest, least = candidate, distance
		}
	}
	switch {
	case nearest != "":
		return fmt.Sprintf("did you mean '%s'?", nearest)
	case len(known) == 0:
		return ""
	}
	return "choose from " + Enumerate(known)
}

// Enumerate lists names for a message, and counts those that do not fit.
func Enumerate(names []string) string {
	if len(names) <= mostListedChoices {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:mostListedChoices], ", "), len(names)-mostListedChoices)
}

// Count writes a number with its noun, as in "1 row" or "2 rows".
func Count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
