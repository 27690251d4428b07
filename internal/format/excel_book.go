package format

import (
	"archive/zip"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/pipelark/pipelark/internal/diag"
	"github.com/pipelark/pipelark/internal/value"
)

// A workbook is a zip archive of XML parts (ECMA-376). It is read here because
// the libraries that do so take milliseconds of every start of the program.
type workbook struct{ archive *zip.Reader }

type relationships struct {
	All []struct {
		ID     string `xml:"Id,attr"`
		Type   string `xml:"Type,attr"`
		Target string `xml:"Target,attr"`
	} `xml:"Relationship"`
}

// part finds the path of a part by its id or its type, from a part in a folder.
func (r relationships) part(folder, idOrType string) string {
	for _, related := range r.All {
		if related.ID == idOrType || path.Base(related.Type) == idOrType {
			if absolute, ok := strings.CutPrefix(related.Target, "/"); ok {
				return absolute
			}
			return path.Join(folder, related.Target)
		}
	}
	return ""
}

type bookIndex struct {
	Properties struct {
		Date1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Sheets []struct {
		Name string `xml:"name,attr"`
		ID   string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
}

func (b bookIndex) choose(name string, index int) (id string, _ error) {
	var names []string
	for _, sheet := range b.Sheets {
		names = append(names, sheet.Name)
	}
	switch {
	case name != "":
		if index = value.IndexFold(names, name); index < 0 {
			return "", fmt.Errorf("the workbook has no sheet '%s'; set sheetName to one of %s", name, diag.Enumerate(names))
		}
	case index < 0 && len(names) == 1:
		index = 0
	case index < 0 || index >= len(names):
		return "", fmt.Errorf("the workbook's sheets are %s; set sheetName, or sheetIndex counting from 0", diag.Enumerate(names))
	}
	return b.Sheets[index].ID, nil
}

func openSheet(file *io.SectionReader, name string, index int) (*sheet, error) {
	var magic [4]byte
	if _, err := file.ReadAt(magic[:], 0); err == nil && string(magic[:]) == "\xD0\xCF\x11\xE0" {
		return nil, errors.New("the workbook is an old .xls or has a password, which Pipelark does not support; save it as .xlsx without one")
	}
	archive, err := openZip(file)
	if err != nil {
		return nil, damagedWorkbook(err)
	}
	book := workbook{archive}
	var top, related relationships
	var contents bookIndex
	if err := book.decode("_rels/.rels", &top); err != nil {
		return nil, err
	}
	folder, main := path.Split(top.part("", "officeDocument"))
	if path.Ext(main) == ".bin" {
		return nil, errors.New("the workbook is an .xlsb, which Pipelark does not support; save it as .xlsx")
	}
	if err := cmp.Or(book.decode(folder+main, &contents), book.decode(folder+"_rels/"+main+".rels", &related)); err != nil {
		return nil, err
	}
	id, err := contents.choose(name, index)
	if err != nil {
		return nil, err
	}
	s := &sheet{book: book, part: related.part(folder, id), from1904: contents.Properties.Date1904}
	if part := related.part(folder, "styles"); part != "" {
		var styles styleSheet
		if err := book.decode(part, &styles); err != nil {
			return nil, err
		}
		s.styles = styles.meanings()
	}
	if part := related.part(folder, "sharedStrings"); part != "" {
		err = book.scan(part, s.loadStrings)
	}
	return s, err
}

func damagedWorkbook(err error) error { return damaged(".xlsx", "type", err) }

// decode reads a small part whole.
func (b workbook) decode(part string, into any) error {
	return b.scan(part, func(x *xmlScanner) error {
		x.budget.N = 64 << 20
		if err := x.decoder.Decode(into); err != nil {
			return damagedWorkbook(err)
		}
		return nil
	})
}

func (b workbook) scan(part string, use func(*xmlScanner) error) error {
	for _, file := range b.archive.File {
		if strings.EqualFold(strings.ReplaceAll(file.Name, `\`, "/"), part) {
			content, err := file.Open()
			if err != nil {
				return damagedWorkbook(err)
			}
			defer content.Close()
			x := &xmlScanner{budget: io.LimitedReader{R: content}}
			x.decoder = xml.NewDecoder(&x.budget)
			return use(x)
		}
	}
	return damagedWorkbook(fmt.Errorf("it has no part %q", part))
}

// An xmlScanner walks a large part. Its budget bounds what one element can make it hold.
type xmlScanner struct {
	decoder *xml.Decoder
	budget  io.LimitedReader
	depth   int // the decoder keeps each open element
}

// each calls visit at the start of every element, and reads to the part's checksum.
func (x *xmlScanner) each(visit func(xml.StartElement) error) error {
	for {
		x.budget.N = 16 << 20 // a cell holds 32,767 characters
		token, err := x.decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return damagedWorkbook(err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			if x.depth++; x.depth > value.MaxDepth {
				return damagedWorkbook(value.ErrTooDeep)
			}
			if err := visit(token); err != nil {
				return err
			}
		case xml.EndElement:
			x.depth--
		}
	}
}

// content reads the rest of a cell or a shared string: the text of its v and t
// elements, less phonetic guides, and whether it has a formula.
func (x *xmlScanner) content() (text string, formula bool, _ error) {
	var all []byte
	for depth, wanted := 1, false; depth > 0; {
		token, err := x.decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			name := token.Name.Local
			wanted, formula = name == "v" || name == "t", formula || name == "f"
			if depth++; name == "rPh" {
				depth, err = depth-1, x.decoder.Skip()
			}
		case xml.EndElement:
			depth, wanted = depth-1, false
		case xml.CharData:
			if wanted {
				all = append(all, token...)
			}
		}
		if err != nil {
			return "", false, damagedWorkbook(err)
		}
	}
	x.depth--
	return string(all), formula, nil
}
