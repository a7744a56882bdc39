package diff

import "github.com/bpfstack/bpfstack/model"

// objectPair has a nil side for an object that was added or removed.
type objectPair struct{ before, after *model.Object }

// pairObjects matches objects by their path below the folder that was given. Where several share
// that, those with the same full path go together, and the rest in order.
func pairObjects(before, after []model.Object) []objectPair {
	if len(before) == 1 && len(after) == 1 {
		return []objectPair{{&before[0], &after[0]}}
	}
	pairs := make([]objectPair, len(after))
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
			pair.after = &after[i]
			if queue := waiting[key(pair.after)]; pair.before == nil && len(queue) > 0 {
				pair.before, taken[queue[0]], waiting[key(pair.after)] = queue[0], true, queue[1:]
			}
		}
	}
	for i := range before {
		if !taken[&before[i]] {
			pairs = append(pairs, objectPair{before: &before[i]})
		}
	}
	return pairs
}
