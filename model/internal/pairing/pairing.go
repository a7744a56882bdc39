// Package pairing says which objects and programs of two reports are the same one,
// for a diff and a baseline alike.
package pairing

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
)

// Pair has a nil side for an object that was added or removed.
type Pair struct{ Before, After *model.Object }

// Objects pairs the likest objects first, and then those that are left. It is an error for an object
// to have two equally good partners, since the order of arguments says nothing of which is meant.
func Objects(before, after *model.Report) ([]Pair, error) {
	if isSingle(before) && isSingle(after) {
		return []Pair{{&before.Objects[0], &after.Objects[0]}}, nil
	}
	possible := possiblePairs(before, after)
	partners := map[*model.Object]*model.Object{}
	taken := map[*model.Object]bool{}
	for _, level := range slices.Backward(slices.SortedFunc(maps.Keys(possible), likeness.compare)) {
		pairs := slices.DeleteFunc(possible[level], func(p Pair) bool {
			return taken[p.Before] || partners[p.After] != nil
		})
		if err := ambiguity(pairs); err != nil {
			return nil, err
		}
		for _, pair := range pairs {
			partners[pair.After], taken[pair.Before] = pair.Before, true
		}
	}

	var pairs []Pair
	for i := range after.Objects {
		pairs = append(pairs, Pair{partners[&after.Objects[i]], &after.Objects[i]})
	}
	for i := range before.Objects {
		if !taken[&before.Objects[i]] {
			pairs = append(pairs, Pair{Before: &before.Objects[i]})
		}
	}
	return pairs, nil
}

// isSingle is false for a report that only narrowing left with one object.
func isSingle(report *model.Report) bool {
	return len(report.Objects) == 1 && report.Omitted.Objects == 0
}

func possiblePairs(before, after *model.Report) map[likeness][]Pair {
	byName := map[string][]paths{}
	for i := range before.Objects {
		old := pathsOf(&before.Objects[i])
		byName[old.relative[0]] = append(byName[old.relative[0]], old)
	}
	possible := map[likeness][]Pair{}
	for i := range after.Objects {
		current := pathsOf(&after.Objects[i])
		for _, old := range byName[current.relative[0]] {
			if level, alike := old.likeness(current); alike {
				possible[level] = append(possible[level], Pair{old.object, current.object})
			}
		}
	}
	return possible
}

// ambiguity returns an error if an object is in two of the pairs.
func ambiguity(pairs []Pair) error {
	first := map[*model.Object]*model.Object{}
	for _, pair := range pairs {
		for _, ends := range [][2]*model.Object{{pair.After, pair.Before}, {pair.Before, pair.After}} {
			object, partner := ends[0], ends[1]
			if rival := first[object]; rival != nil && rival != partner {
				return fmt.Errorf("cannot tell whether %s pairs with %s or %s: "+
					"give one folder for each side, with the same layout", object.Path, rival.Path, partner.Path)
			}
			first[object] = partner
		}
	}
	return nil
}

// paths holds an object's paths as lists of names, from the file's upwards.
type paths struct {
	object         *model.Object
	full, relative []string
}

func pathsOf(object *model.Object) paths {
	names := func(text string) []string {
		// A report may have been saved on Windows.
		list := strings.Split(path.Clean(strings.ReplaceAll(text, `\`, "/")), "/")
		slices.Reverse(list)
		return list
	}
	return paths{object, names(object.Path), names(object.RelativePath)}
}

// likeness holds the evidence that two objects are one, the weightiest first.
type likeness [4]int

func (l likeness) compare(other likeness) int { return slices.Compare(l[:], other[:]) }

// likeness reports whether each path ends in the other's relative path, and if so how alike they are.
func (p paths) likeness(other paths) (likeness, bool) {
	ending := 0
	for ending < min(len(p.full), len(other.full)) && p.full[ending] == other.full[ending] {
		ending++
	}
	sameRelative := slices.Equal(p.relative, other.relative)
	// Between two folders the path below them outranks any ending, for one may lie inside the other.
	foldersAgree := sameRelative || !p.object.InFolder || !other.object.InFolder
	point := map[bool]int{true: 1}
	return likeness{point[foldersAgree], ending, point[sameRelative], point[slices.Equal(p.full, other.full)]},
		sameRelative || ending >= max(len(p.relative), len(other.relative))
}
