package expr

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"net/url"
	"strings"

	"github.com/pipelark/pipelark/internal/value"
)

const binaryType = "application/octet-stream"

func encodingFunctions() []function {
	base64ToString := function{
		signature: "base64ToString(encoded String) String",
		summary:   "The UTF-8 text that base64 stands for.",
		examples:  []example{{`base64ToString('bGFyaw==')`, `"lark"`}},
		body:      decoding(fromBase64, asText),
	}
	uriComponent := function{
		signature: "uriComponent(value Any) String",
		summary:   "The text of a value with all but letters, digits and `-_.~` percent-encoded.",
		examples:  []example{{`uriComponent('a b/é')`, `"a%20b%2F%C3%A9"`}},
		body:      toURIComponent,
	}
	uriComponentToString := function{
		signature: "uriComponentToString(encoded String) String",
		summary:   "The text that percent-encoding stands for. `+` is a space.",
		examples:  []example{{`uriComponentToString('a+b%0A')`, `"a b\n"`}},
		body:      decoding(fromURIComponent, asText),
	}
	return []function{{
		signature: "base64(value Any) String",
		summary:   "The text of a value as UTF-8, or the bytes of a binary value, in base64.",
		examples:  []example{{`base64('lark')`, `"bGFyaw=="`}},
		body:      func(in *invocation) (value.Value, error) { return encodeBase64("", in.text(0)) },
	}, base64ToString, base64ToString.alias("decodeBase64"), {
		signature: "base64ToBinary(encoded String) Object",
		summary:   "The binary value that base64 stands for.",
		examples:  []example{{`string(base64ToBinary('bGFyaw=='))`, `"lark"`}},
		body:      decoding(fromBase64, asBinary),
	}, {
		signature: "binary(value String|Number|Boolean|Array|Object) Object",
		summary:   "The text of a value as a binary value.",
		examples:  []example{{`binary('lark')`, `{"$content-type":"application/octet-stream","$content":"bGFyaw=="}`}},
		body:      func(in *invocation) (value.Value, error) { return contentValue(binaryType, in.text(0)) },
	}, {
		signature: "dataUri(value Any) String",
		summary:   "The text of a value, or a binary value, as a data URI.",
		examples:  []example{{`dataUri('lark')`, `"data:text/plain;charset=utf-8;base64,bGFyaw=="`}},
		body: func(in *invocation) (value.Value, error) {
			mediaType := cmp.Or(in.args[0].Get(value.ContentTypeKey).Text(), "text/plain;charset=utf-8")
			return encodeBase64("data:"+mediaType+";base64,", in.text(0))
		},
	}, {
		signature: "dataUriToString(uri String) String",
		summary:   "The content of a data URI as text.",
		examples:  []example{{`dataUriToString('data:,a%20b')`, `"a b"`}},
		body:      decoding(fromDataURI, asText),
	}, {
		signature: "dataUriToBinary(uri String) Object",
		summary:   "The content of a data URI as a binary value.",
		examples:  []example{{`dataUriToBinary('data:image/png;base64,AAE=')`, `{"$content-type":"image/png","$content":"AAE="}`}},
		body:      decoding(fromDataURI, asBinary),
	}, {
		signature: "decodeDataUri(uri String) Any",
		summary:   "The content of a data URI: text, parsed JSON or a binary value, as its media type says.",
		examples:  []example{{`decodeDataUri('data:application/json,[1]')`, `[1]`}},
		body:      decoding(fromDataURI, asMediaType),
	}, uriComponent, uriComponent.alias("encodeUriComponent"), uriComponentToString, uriComponentToString.alias("decodeUriComponent"), {
		signature: "uriComponentToBinary(encoded String) Object",
		summary:   "The binary value that percent-encoding stands for.",
		examples:  []example{{`base64(uriComponentToBinary('%FF'))`, `"/w=="`}},
		body:      decoding(fromURIComponent, asBinary),
	}}
}

// content returns the first argument's text, or its bytes if it is binary.
func (in *invocation) content() (string, error) {
	v := in.args[0]
	if v.Kind() == value.KindString {
		return v.Text(), nil
	}
	data, ok := v.Content()
	if !ok {
		return "", wrongType(in.name, "its parameter", "a string, or binary or XML content", v)
	}
	return string(data), nil
}

func encodeBase64(prefix, data string) (value.Value, error) {
	if base64.StdEncoding.EncodedLen(len(data)) > value.MaxBytes {
		return value.Null, value.ErrTooLarge
	}
	return value.String(prefix + base64.StdEncoding.EncodeToString([]byte(data))), nil
}

func contentValue(mediaType, data string) (value.Value, error) {
	encoded, err := encodeBase64("", data)
	return value.Object([]string{value.ContentTypeKey, value.ContentKey}, []value.Value{value.String(mediaType), encoded}), err
}

func toURIComponent(in *invocation) (value.Value, error) {
	text := in.text(0)
	size := len(text)
	for i := range len(text) {
		if c := text[i]; (c|0x20)-'a' >= 26 && c-'0' > 9 && strings.IndexByte("-_.~", c) < 0 {
			size += 2
		}
	}
	if size > value.MaxBytes {
		return value.Null, value.ErrTooLarge
	}
	return value.String(strings.ReplaceAll(url.QueryEscape(text), "+", "%20")), nil
}

// A payload is decoded bytes, and their media type if the encoding gives one.
type payload struct{ data, mediaType string }

func decoding(from func(string) (payload, error), as func(*invocation, payload) (value.Value, error)) body {
	return func(in *invocation) (value.Value, error) {
		p, err := from(in.text(0))
		if err != nil {
			return value.Null, in.unparsable(0, err)
		}
		return as(in, p)
	}
}

func fromBase64(encoded string) (payload, error) {
	data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(encoded), ""))
	return payload{data: string(data)}, err
}

func fromURIComponent(encoded string) (payload, error) {
	return payload{data: unescape(strings.ReplaceAll(encoded, "+", " "))}, nil
}

func fromDataURI(uri string) (payload, error) {
	header, data, found := strings.Cut(uri, ",")
	mediaType, isData := strings.CutPrefix(strings.ToLower(header), "data:")
	if !found || !isData {
		return payload{}, errors.New("a data URI is written data:[type][;base64],content")
	}
	mediaType, isBase64 := strings.CutSuffix(mediaType, ";base64")
	if !isBase64 {
		return payload{unescape(data), mediaType}, nil
	}
	p, err := fromBase64(unescape(data))
	return payload{p.data, mediaType}, err
}

// unescape decodes %XX. Like .NET and unlike package url, it keeps any other %.
func unescape(text string) string {
	data := []byte(text)
	decoded := data[:0]
	for i := 0; i < len(data); i++ {
		c := [1]byte{data[i]}
		if c[0] == '%' && i+2 < len(data) {
			if _, err := hex.Decode(c[:], data[i+1:i+3]); err == nil {
				i += 2
			}
		}
		decoded = append(decoded, c[0])
	}
	return string(decoded)
}

func asText(_ *invocation, p payload) (value.Value, error) {
	return value.String(strings.ToValidUTF8(p.data, "\uFFFD")), nil
}

func asBinary(_ *invocation, p payload) (value.Value, error) {
	return contentValue(cmp.Or(p.mediaType, binaryType), p.data)
}

func asMediaType(in *invocation, p payload) (value.Value, error) {
	switch mediaType, _, _ := strings.Cut(p.mediaType, ";"); {
	case mediaType == "" || strings.HasPrefix(mediaType, "text/"):
		return asText(in, p)
	case strings.HasSuffix(mediaType, "json"):
		return in.parseJSON(p.data)
	}
	return asBinary(in, p)
}
