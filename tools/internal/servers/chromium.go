package servers

import (
	"context"
	"os"
)

// Chromium installs Debian's browser for the console's tests, unless PATH or
// PIPELARK_CHROMIUM leads to one.
func Chromium(ctx context.Context, o Options) error {
	if os.Getenv("PIPELARK_CHROMIUM") != "" {
		return nil
	}
	chromium := program{
		title:  "Chromium",
		names:  []string{"chromium", "chromium-browser", "google-chrome"},
		debian: []string{"chromium", "fonts-liberation"},
	}
	_, err := chromium.ensure(ctx, o)
	return err
}
