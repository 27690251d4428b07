package format

import (
	"github.com/pipelark/pipelark/internal/jsontree"
	"github.com/pipelark/pipelark/internal/table"
	"github.com/pipelark/pipelark/internal/value"
)

// NewSpeller returns how a text file would spell a cell under some
// typeConversionSettings, for sinks that are no such file. The culture is left
// to the caller.
func NewSpeller(r *jsontree.Reader, conversion jsontree.Node) func(table.Cell) string {
	neutral := new(value.Builder).Merge(conversion.Value).Set("culture", value.Null).Value()
	p := settings{Reader: r, Conversion: conversion.With(neutral)}.spelling()
	return func(cell table.Cell) string { return string(p.append(nil, &cell)) }
}
