package expr

import (
	"strings"

	"github.com/pipelark/pipelark/internal/table"
	"github.com/pipelark/pipelark/internal/value"
)

func conversionFunctions() []function {
	return []function{{
		signature: "string(value Any) String",
		summary:   "The value as text: `True` or `False`, nothing for null, JSON for arrays and objects.",
		examples:  []example{{`string(true)`, `"True"`}, {`string(createArray(true, 1))`, `"[true,1]"`}},
		body:      func(in *invocation) (value.Value, error) { return concat(in.args) },
	}, {
		signature: "int(value Any) Integer",
		summary:   "The integer that text or a number stands for. A fraction is an error.",
		examples:  []example{{`int(' -12 ')`, `-12`}},
		body:      func(in *invocation) (value.Value, error) { return in.toNumber(in.args[0], table.Int64) },
	}, {
		signature: "float(value Any, locale? String) Float",
		summary:   "The float nearest to text or a number. Commas separate groups of digits.",
		examples:  []example{{`float('1,234.5')`, `1234.5`}},
		body:      toFloat,
	}, {
		signature: "bool(value Any) Boolean",
		summary:   "False for 0 and true for any other number, or the text `true` or `false` in any case.",
		examples:  []example{{`bool('TRUE')`, `true`}, {`bool(0)`, `false`}},
		body:      toBool,
	}, {
		signature: "json(value String|Object|Null) Any",
		summary:   "The value that JSON text or an XML value stands for. Null gives an empty object.",
		examples:  []example{{`json('{"a":[1,2]}').a[1]`, `2`}, {`json(xml('<a id="1"><b>x</b></a>'))`, `{"a":{"@id":"1","b":"x"}}`}},
		grows:     true,
		body:      toJSON,
	}}
}

func (in *invocation) toNumber(v value.Value, t table.Type) (value.Value, error) {
	cell, err := table.FromValue(v, t)
	if number := cell.Value(); err == nil && number.IsNumber() {
		return number, nil
	}
	return value.Null, in.unconvertible()
}

func toFloat(in *invocation) (value.Value, error) {
	if err := in.checkLocale(1); err != nil {
		return value.Null, err
	}
	if in.args[0].Kind() != value.KindString {
		return in.toNumber(in.args[0], table.Double)
	}
	text := strings.TrimSpace(in.text(0))
	if last := len(text) - 1; last > 0 && (text[last] == '-' || text[last] == '+') {
		text = text[last:] + text[:last]
	}
	// Separators may stand anywhere between the first digit and the fraction.
	end := strings.IndexAny(text+".", ".eE")
	if whole := text[:end]; !strings.HasPrefix(strings.TrimLeft(whole, "+-"), ",") {
		text = strings.ReplaceAll(whole, ",", "") + text[end:]
	}
	return in.toNumber(value.String(text), table.Double)
}

func toBool(in *invocation) (value.Value, error) {
	switch v := in.args[0]; {
	case v.IsNumber():
		return value.Bool(!equal(v, value.Int(0))), nil
	case v.Kind() == value.KindBool:
		return v, nil
	case v.Kind() == value.KindString:
		if word := strings.ToLower(strings.TrimSpace(v.Text())); word == "true" || word == "false" {
			return value.Bool(word == "true"), nil
		}
	}
	return value.Null, in.unconvertible()
}

func toJSON(in *invocation) (value.Value, error) {
	switch v := in.args[0]; {
	case v.IsNull():
		return value.Object(nil, nil), nil
	case isXML(v):
		document, err := in.document()
		if err != nil {
			return value.Null, err
		}
		return document.JSON(), nil
	}
	text, err := in.content()
	if err != nil {
		return value.Null, err
	}
	return in.parseJSON(text)
}

func (in *invocation) parseJSON(text string) (value.Value, error) {
	data := []byte(text)
	if value.HasMoreItems(data, value.MaxItems) {
		return value.Null, value.ErrTooLarge
	}
	v, err := value.Parse(data)
	if err == nil {
		return v, nil
	}
	if v, looseErr := value.Parse(strictJSON(text)); looseErr == nil {
		return v, nil
	}
	return value.Null, in.unparsable(0, err)
}
