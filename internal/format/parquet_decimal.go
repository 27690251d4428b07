package format

import (
	"math/big"
	"slices"
	"strings"

	"github.com/pipelark/pipelark/internal/table"
)

// Parquet holds a decimal as a whole number, its digits without the point.

// The most digits that a database declares.
const maxPrecision = 1000

// scaledCell puts the point into -?digits.
func scaledCell(whole []byte, scale int) table.Cell {
	var text strings.Builder
	text.Grow(len(whole) + scale + len("0."))
	if whole[0] == '-' {
		text.WriteByte('-')
		whole = whole[1:]
	}
	point := max(0, len(whole)-scale)
	if text.Write(whole[:point]); point == 0 {
		text.WriteByte('0')
	}
	if scale > 0 {
		text.WriteByte('.')
		text.WriteString(strings.Repeat("0", scale-len(whole[point:])))
		text.Write(whole[point:])
	}
	return table.TextCell(table.Decimal, text.String())
}

// significant returns the digits that count, before and after a decimal's point.
func significant(decimal string) (whole, fraction string) {
	whole, fraction, _ = strings.Cut(decimal, ".")
	return strings.TrimLeft(whole, "-0"), strings.TrimRight(fraction, "0")
}

// appendUnscaled appends a decimal without its point, if the type holds it exactly.
func appendUnscaled(dst []byte, decimal string, precision, scale int) (_ []byte, fits bool) {
	whole, fraction := significant(decimal)
	if len(fraction) > scale || len(whole) > precision-scale {
		return dst, false
	}
	signed, _, _ := strings.Cut(decimal, ".")
	return append(append(append(dst, signed...), fraction...), strings.Repeat("0", scale-len(fraction))...), true
}

// appendTwosComplement appends the digits of a big-endian signed number.
func appendTwosComplement(dst, number []byte) []byte {
	n := new(big.Int).SetBytes(number)
	if len(number) > 0 && number[0] >= 0x80 {
		n.Sub(n, powerOfTwo(8*len(number)))
	}
	return n.Append(dst, 10)
}

// twosComplement is the reverse, for digits that fit.
func twosComplement(digits []byte, size int) []byte {
	const groupDigits = 16 // a byte times such a group fits 63 bits
	number, sign := make([]byte, size), int64(1)
	if digits[0] == '-' {
		digits, sign = digits[1:], -1
	}
	for group := range slices.Chunk(digits, groupDigits) {
		carry, factor := int64(0), int64(1)
		for _, digit := range group {
			carry, factor = carry*10+sign*int64(digit-'0'), factor*10
		}
		for i := size - 1; i >= 0; i-- {
			carry += int64(number[i]) * factor
			number[i], carry = byte(carry), carry>>8
		}
	}
	return number
}

func powerOfTwo(bits int) *big.Int { return new(big.Int).SetBit(new(big.Int), bits, 1) }
