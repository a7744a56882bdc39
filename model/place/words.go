package place

import (
	"fmt"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// mostNamed is how many members and holes a message lists.
const mostNamed = 3

// Words names the places for a sentence: "key.slot and 6 bytes of padding after it".
// Those of different occupants are alternatives.
func Words(places []Place) string {
	var alternatives []string
	for len(places) > 0 {
		var parts []string
		for i := 0; i < len(places) && places[i].Occupant == places[0].Occupant; i++ {
			follows := i > 0 && !places[i-1].Hole && places[i-1].Path == places[i].Path
			parts = append(parts, places[i].words(follows))
		}
		places = places[len(parts):]
		alternatives = lists.AppendNew(alternatives, phrase.List(parts, mostNamed))
	}
	return phrase.Join(alternatives, " or ", mostNamed)
}

func (p Place) words(followsItsMember bool) string {
	count := phrase.Quantity(p.Size, "byte")
	switch {
	case p.Name() == "":
		return count + " at " + Address(p.Offset)
	case p.Hole && followsItsMember:
		return count + " of padding after it"
	case p.Hole && p.Path == "":
		return count + " of padding in " + p.Name()
	case p.Hole:
		return count + " of padding after " + p.Name()
	case p.Extent == p.Whole:
		return p.Name()
	case p.Size == 1:
		return fmt.Sprintf("byte %d of %s", p.Offset-p.Whole.Offset, p.Name())
	default:
		return fmt.Sprintf("bytes %d to %d of %s", p.Offset-p.Whole.Offset, end(p.Extent)-1-p.Whole.Offset, p.Name())
	}
}

// Address writes an offset as the instructions do, such as "R10-16".
func Address(offset model.Offset) string { return fmt.Sprintf("%s%+d", model.BaseR10, offset) }
