// Package naming turns symbols into the names and IDs of the model's functions.
package naming

import (
	"fmt"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/bpfstack/bpfstack/model"
)

// Readable returns the source's name for a Rust or C++ symbol, and otherwise "".
func Readable(symbol string) string {
	const maxLengthBits = 10
	if !strings.HasPrefix(symbol, "_") {
		return ""
	}
	name, _ := demangle.ToString(symbol, demangle.NoParams, demangle.MaxLength(maxLengthBits))
	return name
}

// IDs hands out the IDs of one object. It holds each that is taken, with how often it was asked for.
type IDs map[model.FunctionID]int

// Next returns an ID that is new, even if a symbol itself ends in "#2".
func (ids IDs) Next(symbol string) model.FunctionID {
	plain := model.FunctionID(symbol)
	id := plain
	for ids[id] > 0 {
		ids[plain]++
		id = model.FunctionID(fmt.Sprintf("%s#%d", symbol, ids[plain]))
	}
	ids[id] = 1
	return id
}
