package run

import (
	"slices"

	"github.com/pipelark/pipelark/internal/conceal"
	"github.com/pipelark/pipelark/internal/value"
)

// What an attempt gives out is searched for the secrets that went in, and for the
// run's secret parameters.

var (
	secureInput  = []byte(`{"SecureInput":"` + value.Mask + `"}`)
	secureOutput = []byte(`{"SecureOutput":"` + value.Mask + `"}`)
)

func (a *attempt) recordedInput() []byte {
	switch {
	case a.step.SecureInput:
		return secureInput
	case a.input.IsNull():
		return nil
	}
	return a.input.Redacted().AppendJSON(nil)
}

func (a *attempt) recordedOutput(output value.Value) []byte {
	switch {
	case a.step.SecureOutput:
		return secureOutput
	case output.IsNull():
		return nil
	}
	return output.Redacted().AppendJSON(nil)
}

// protect marks what is secret in an output.
func (a *attempt) protect(output value.Value) value.Value {
	if a.step.SecureOutput {
		return output.AsSecret()
	}
	if !a.effects {
		return output
	}
	if secrets := a.secrets(a.Definition.Value); len(secrets) > 0 {
		return conceal.Mark(output, secrets)
	}
	return output
}

func (a *attempt) secrets(input value.Value) []string {
	secrets := input.Secrets()
	if a.frame != nil {
		secrets = slices.Concat(secrets, a.run.secrets, a.Connections.Revealed())
	}
	return conceal.Spellings(secrets)
}

// scrub masks the attempt's secrets in a message.
func (a *attempt) scrub(message string) string {
	input := a.Definition.Value
	if a.step.SecureInput {
		input = a.Settings.AsSecret()
	}
	return conceal.InMessage(message, a.secrets(input))
}
