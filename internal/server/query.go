package server

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/record"
	"github.com/pipelark/pipelark/internal/value"
)

// pageSize is how many runs Azure puts on a page.
const pageSize = 100

// mostQueryValues bounds the work of testing one run against a query.
const mostQueryValues = 1000

// The operands whose values are times.
var timeOperands = []string{"RunStart", "RunEnd", "ActivityRunStart", "ActivityRunEnd", "TriggerRunTimestamp"}

// A query is the body of Data Factory's three queries. Its choice and span
// narrow a search of the journal; holds and holdsAt have the last word.
type query struct {
	updated    record.Span
	conditions []condition // all must hold
	orders     []order
	token      string
}

type condition struct {
	operand string
	negated bool
	texts   []string
	times   []time.Time // if it is one of timeOperands
}

type order struct {
	by         string
	descending bool
}

// A queryPage is the reply to a query.
type queryPage[T any] struct {
	Value []T    `json:"value"`
	Token string `json:"continuationToken,omitzero"`
}

// readQuery reads a query that may filter on some operands and sort by some.
// It gives their names as they are spelt here.
func readQuery(r *http.Request, operands, sortable []string) (*query, error) {
	var in jsontree.Reader
	body := jsontree.Of(bodyOf(r))
	q := &query{token: in.String(body.Get("continuationToken"))}
	q.updated.From = readTime(&in, in.Require(body.Get("lastUpdatedAfter")))
	q.updated.To = readTime(&in, in.Require(body.Get("lastUpdatedBefore")))
	for n := range in.Array(body.Get("filters")) {
		q.conditions = append(q.conditions, readCondition(&in, n, operands))
		if err := in.Problems.Err(); err != nil {
			return nil, err
		}
	}
	for n := range in.Array(body.Get("orderBy")) {
		q.orders = append(q.orders, order{
			by:         in.Choice(in.Require(n.Get("orderBy")), "", sortable...),
			descending: in.Choice(n.Get("order"), "ASC", "ASC", "DESC") == "DESC",
		})
		if err := in.Problems.Err(); err != nil {
			return nil, err
		}
	}
	values := len(q.orders)
	for _, c := range q.conditions {
		values += len(c.texts) + len(c.times)
	}
	if values > mostQueryValues {
		return nil, badRequest("a query may hold at most %d values", mostQueryValues)
	}
	return q, in.Problems.Err()
}

func readCondition(in *jsontree.Reader, n jsontree.Node, operands []string) condition {
	c := condition{operand: in.Choice(in.Require(n.Get("operand")), "", operands...)}
	c.negated = strings.HasPrefix(in.Choice(in.Require(n.Get("operator")), "", "Equals", "NotEquals", "In", "NotIn"), "Not")
	if n.Get("values").Len() == 0 {
		in.Errorf(n, "invalid-setting", "a filter needs a list of 'values'")
	}
	for v := range in.Array(n.Get("values")) {
		switch {
		case len(in.Problems) > 0:
			return c
		case slices.Contains(timeOperands, c.operand):
			c.times = append(c.times, readTime(in, in.Require(v)))
		case !isText(v.Text()):
			in.Mismatch(v, "text without NUL")
		default:
			c.texts = append(c.texts, v.Text())
		}
	}
	return c
}

func readTime(in *jsontree.Reader, n jsontree.Node) time.Time {
	when, ok := parseTime(n.Text())
	if !ok && !n.IsNull() {
		in.Mismatch(n, "a time such as 2027-01-31T06:00:00Z")
	}
	return when
}

// parseTime takes a time without a zone for UTC. It brings a far one, such as
// .NET's MinValue and MaxValue, within the years that a journal can hold.
func parseTime(text string) (time.Time, bool) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateOnly} {
		when, err := time.Parse(layout, text)
		switch {
		case err != nil:
			continue
		case when.Year() < 1700:
			when = time.Date(1700, 1, 1, 0, 0, 0, 0, time.UTC)
		case when.Year() >= 2260:
			when = time.Date(2260, 1, 1, 0, 0, 0, 0, time.UTC)
		}
		return when, true
	}
	return time.Time{}, false
}

// holds reports whether the conditions on an operand let a text pass, in any case.
func (q *query) holds(operand, text string) bool {
	return !slices.ContainsFunc(q.conditions, func(c condition) bool {
		return c.operand == operand && c.negated == (value.IndexFold(c.texts, text) >= 0)
	})
}

// holdsAt is holds for a time.
func (q *query) holdsAt(operand string, when time.Time) bool {
	return !slices.ContainsFunc(q.conditions, func(c condition) bool {
		return c.operand == operand && c.negated == slices.ContainsFunc(c.times, when.Equal)
	})
}

// choice returns a choice that includes every text that holds for an operand.
func (q *query) choice(operand string) (choice record.Choice[string]) {
	for _, c := range q.conditions {
		switch {
		case c.operand != operand:
		case c.negated:
			choice.NotIn = append(choice.NotIn, c.texts...)
		default:
			choice.In = c.texts
		}
	}
	return choice
}

// span returns a span that includes every time that holds for an operand.
func (q *query) span(operand string) record.Span {
	for _, c := range q.conditions {
		if c.operand == operand && !c.negated {
			return record.Span{From: slices.MinFunc(c.times, time.Time.Compare), To: slices.MaxFunc(c.times, time.Time.Compare)}
		}
	}
	return record.Span{}
}
