package load

import (
	"path/filepath"
	"slices"
)

// A Place says where the files of new definitions go, so that they are found again.
type Place struct {
	Export bool // an ARM export, which is made from other files
	Fabric bool
	Single bool // one pipeline's file, beside which no other is looked for

	pipelines, linkedServices string
}

// Place looks at how the factory is laid out.
func (f *Found) Place() Place {
	at := f.at
	isDefinition := func(path string) bool { return f.files.read(path).sniff() != unrelated }
	// A first folder of pipelines would hide the loose files beside it.
	flat := at.layout != gitLayout && (at.layout != looseLayout || slices.ContainsFunc(f.files.list(at.root).json, isDefinition))
	folder := func(k kind, name string) string {
		if flat {
			return f.files.shown(at.root)
		}
		for _, present := range f.files.kindFolders(at.root) {
			if kindNamed(filepath.Base(present)) == k {
				return f.files.shown(present)
			}
		}
		return f.files.shown(filepath.Join(at.root, name))
	}
	return Place{
		Export: at.layout == armLayout, Fabric: at.layout == fabricLayout, Single: at.layout == singleLayout,
		pipelines: folder(pipeline, "pipeline"), linkedServices: folder(linkedService, "linkedService"),
	}
}

// Pipeline returns the file of a new pipeline and, in Fabric, the one that names it.
func (p Place) Pipeline(name string) (content, platform string) {
	if !p.Fabric {
		return filepath.Join(p.pipelines, name+".json"), ""
	}
	item := filepath.Join(p.pipelines, name+".DataPipeline")
	return filepath.Join(item, pipelineContent), filepath.Join(item, platformFile)
}

// LinkedService returns the file of a new linked service.
func (p Place) LinkedService(name string) string {
	return filepath.Join(p.linkedServices, name+".json")
}
