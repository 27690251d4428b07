package copydata

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/activity"
	"github.com/pipelark/pipelark/internal/activity/fileset"
	"github.com/pipelark/pipelark/internal/activity/source"
	"github.com/pipelark/pipelark/internal/filestore"
	"github.com/pipelark/pipelark/internal/format"
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/table"
)

// The values of copyBehavior.
const (
	preserveHierarchy = "PreserveHierarchy"
	flattenHierarchy  = "FlattenHierarchy"
	mergeFiles        = "MergeFiles"
)

// A fileSink writes files: one for each of the source's, or one for all.
type fileSink struct {
	drafts
	env      *activity.Env
	format   *format.Sink
	behavior string
	stem     string // of the name of a file for all, if the dataset gives none
	asText   bool   // JSON's arrays and objects become text

	// The file being written.
	ctx     context.Context
	name    string
	from    string // the source's file; empty for a query
	columns []table.Column
	into    []table.Column // the types that cells must have
	typed   bool           // some cells may need converting
	fitted  []table.Cell
	nest    *nest // nil unless rows become nested documents
	writer  format.Writer
	part    int
	inPart  int // rows
	rows    int64
}

func readFileSink(env *activity.Env, settings, dataset, translator jsontree.Node) *fileSink {
	s := &fileSink{env: env, Location: fileset.Locate(env, dataset), asText: env.Bool(translator.Get("mapComplexValuesToString"), false)}
	s.format = format.NewSink(&env.Reader, format.Dataset{
		Type: dataset.Get("type"), Properties: dataset.Get("typeProperties"), Settings: settings.Get("formatSettings"),
		Conversion: translator.Get("typeConversionSettings"),
	})
	behavior := settings.Get("storeSettings", "copyBehavior").Or(settings.Get("copyBehavior"))
	if !strings.EqualFold(behavior.Text(), "None") {
		s.behavior = choice(env, behavior, preserveHierarchy, flattenHierarchy, mergeFiles)
	}
	fileset.Path(env, settings.Get("formatSettings", "fileNamePrefix"))
	return s
}

func (s *fileSink) follows() bool { return s.File != "" || s.behavior == mergeFiles }

// generatedStem is the start of names that nothing else gives.
func (s *fileSink) generatedStem() string { return "data_" + s.env.RunID() }

// nameFor returns the name of the file that a source's file goes to, which is nil for a query.
func (s *fileSink) nameFor(from *source.File) string {
	extension := s.format.Extension + s.format.Compression.Extension()
	switch {
	case s.File != "":
		return s.File
	case from == nil || s.behavior == mergeFiles:
		return cmp.Or(s.stem, s.generatedStem()) + extension
	case s.behavior == flattenHierarchy && s.format.Kind == format.Binary:
		return fmt.Sprintf("%s_%d%s%s", s.generatedStem(), len(s.all), path.Ext(from.Relative), extension)
	case s.behavior == flattenHierarchy:
		return fmt.Sprintf("%s_%d%s", s.generatedStem(), len(s.all), extension)
	case s.format.Kind == format.Binary:
		return from.Relative + extension
	}
	return strings.TrimSuffix(from.Relative, path.Ext(from.Relative)) + extension
}

// partName numbers the current file, if maxRowsPerFile splits it.
func (s *fileSink) partName() string {
	if s.format.MaxRowsPerFile == 0 {
		return s.name
	}
	stem := strings.TrimSuffix(s.name, s.format.Compression.Extension())
	stem = strings.TrimSuffix(stem, path.Ext(stem))
	extension := s.name[len(stem):]
	if s.follows() || s.from == "" {
		stem = cmp.Or(s.format.FileNamePrefix, stem)
	}
	return fmt.Sprintf("%s_%05d%s", stem, s.part, extension)
}

func (s *fileSink) start(ctx context.Context, targets []target, from *source.File) (_ []table.Column, err error) {
	s.ctx, s.name, s.part, s.columns = ctx, s.nameFor(from), 0, columnsOf(targets)
	if from != nil {
		s.from = from.Label
	}
	if s.nest, err = nestOf(targets); err != nil {
		return nil, err
	}
	into := columnsOf(targets)
	for i, t := range targets {
		switch {
		case s.format.Kind == format.Parquet && t.Type == table.Null:
			s.columns[i].Type, into[i].Type = table.String, table.String
		case s.format.Kind == format.Parquet && t.Type == t.source.Type && t.Type != table.String && t.to.layout == "":
			into[i].Type = table.Null // the format knows which values outside the type it can keep
		case s.format.Kind == format.Parquet:
		case t.to.Type == table.Null, t.to.Type == table.String && s.format.Kind == format.DelimitedText && t.to.culture == nil:
			into[i].Type = table.Null // the format writes any cell
		}
	}
	s.into, s.typed = into, s.asText || slices.ContainsFunc(into, func(c table.Column) bool { return c.Type != table.Null })
	return into, s.nextPart()
}

func (s *fileSink) nextPart() error {
	if err := s.endPart(); err != nil {
		return err
	}
	if len(s.columns) == 0 && s.format.Kind == format.Parquet {
		s.env.Warnf("an empty source gives no Parquet file, as that needs columns")
		return nil
	}
	name := s.partName()
	out, err := s.create(s.ctx, name, s.from)
	if err != nil {
		return err
	}
	if s.writer, err = s.format.NewWriter(out, name); err != nil {
		return err
	}
	if s.part, s.inPart = s.part+1, 0; len(s.columns) == 0 {
		return nil
	}
	return s.writer.Columns(s.columns)
}

func (s *fileSink) endPart() error {
	if s.writer == nil {
		return nil
	}
	writer := s.writer
	s.writer = nil
	return writer.Close()
}

func (s *fileSink) row(cells []table.Cell) (err error) {
	if cells, err = s.fit(cells); err != nil {
		return err
	}
	if s.inPart > 0 && s.inPart == s.format.MaxRowsPerFile {
		if err := s.nextPart(); err != nil {
			return err
		}
	}
	if s.nest != nil {
		err = s.writer.(format.DocumentWriter).Document(s.nest.build(cells))
	} else {
		err = s.writer.Row(cells)
	}
	if err == nil {
		s.inPart, s.rows = s.inPart+1, s.rows+1
	}
	return err
}

// fit returns the row with each cell of its column's type.
func (s *fileSink) fit(cells []table.Cell) (_ []table.Cell, err error) {
	if !s.typed {
		return cells, nil
	}
	s.fitted = append(s.fitted[:0], cells...)
	for i, cell := range cells {
		want := s.into[i].Type
		if cell.Type() == table.JSON && s.asText {
			want = table.String
		}
		if s.fitted[i], err = cell.Convert(want); err != nil {
			return nil, &format.BadValue{Index: i, Column: s.into[i].Name, Cause: err}
		}
	}
	return s.fitted, nil
}

func (s *fileSink) commit(context.Context) error {
	if err := s.endPart(); err != nil {
		return err
	}
	return s.commitAll()
}

func (s *fileSink) abort() {
	filestore.AbortAll(s.all)
	_ = s.endPart() // it only frees what the writer holds
}
