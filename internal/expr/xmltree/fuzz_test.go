package xmltree

import "testing"

func FuzzXMLReadsBack(f *testing.F) {
	f.Add(`<?xml version="1.0"?><a xmlns:p="u" p:b="&lt;"><!--c--><p:d/>e<![CDATA[<f>]]><g>1</g><g>2</g></a>`)
	f.Fuzz(func(t *testing.T, text string) {
		document, err := Parse(text)
		if err != nil {
			return
		}
		_, _ = FromJSON(document.JSON())
		if _, err := Parse(document.XML()); err != nil {
			t.Errorf("%q is written as %q: %v", text, document.XML(), err)
		}
	})
}
