package plan

import (
	"strings"

	"github.com/pipelark/pipelark/internal/value"
)

// Activities returns one member, such as "name", of every activity in the factory.
// It reads the files, which is far quicker than compiling every pipeline.
func (p *Plan) Activities(member string) (texts []string) {
	for _, pipeline := range p.Factory.Pipelines {
		for n := range pipeline.Properties.Walk() {
			if strings.HasSuffix(strings.ToLower(n.Key()), "activities") && n.Kind() == value.KindObject {
				texts = append(texts, n.Get(member).Text())
			}
		}
	}
	return texts
}
