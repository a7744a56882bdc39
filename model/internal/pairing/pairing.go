// Package pairing says which objects of two reports are the same one, for a diff and a baseline alike.
package pairing

import "github.com/bpfstack/bpfstack/model"

// Pair has a nil side for an object that was added or removed.
type Pair struct{ Before, After *model.Object }

// Objects matches objects by their path below the folder that was given. Where several share
// that, those with the same full path go together, and the rest in order.
func Objects(before, after []model.Object) []Pair {
	if len(before) == 1 && len(after) == 1 {
		return []Pair{{&before[0], &after[0]}}
	}
	pairs := make([]Pair, len(after))
	taken := map[*model.Object]bool{}
	for _, key := range []func(*model.Object) [2]string{
		func(object *model.Object) [2]string { return [2]string{object.RelativePath, object.Path} },
		func(object *model.Object) [2]string { return [2]string{object.RelativePath} },
	} {
		waiting := map[[2]string][]*model.Object{}
		for i := range before {
			if object := &before[i]; !taken[object] {
				waiting[key(object)] = append(waiting[key(object)], object)
			}
		}
		for i := range after {
			pair := &pairs[i]
			pair.After = &after[i]
			if queue := waiting[key(pair.After)]; pair.Before == nil && len(queue) > 0 {
				pair.Before, taken[queue[0]], waiting[key(pair.After)] = queue[0], true, queue[1:]
			}
		}
	}
	for i := range before {
		if !taken[&before[i]] {
			pairs = append(pairs, Pair{Before: &before[i]})
		}
	}
	return pairs
}
