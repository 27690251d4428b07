package sqljournal

import (
	"context"
	"crypto/rand"

	"github.com/pipelark/pipelark/internal/record"
)

// Identity implements [record.Host]. It is kept as the box of no run, which nothing deletes.
func (j *Journal) Identity(ctx context.Context) (string, error) {
	proposal := record.Sealed{Name: "identity", Box: []byte(rand.Text())}
	if err := j.backend.Write(ctx, []Step{putBox("", proposal, `NOTHING`)}); err != nil {
		return "", j.explain(err)
	}
	first, err := j.Kept(ctx, "", proposal.Name)
	return string(first), err
}
