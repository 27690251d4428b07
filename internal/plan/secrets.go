package plan

import (
	"github.com/pipelark/pipelark/internal/model"
	"github.com/pipelark/pipelark/internal/value"
)

// MarkSecrets marks all in a definition that must not be shown.
func MarkSecrets(definition value.Value) value.Value {
	return model.MarkCredentials(markSecureActivities(definition))
}
