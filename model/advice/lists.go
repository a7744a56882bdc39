package advice

import "slices"

// appendNew appends a value that the list lacks.
func appendNew[T comparable](list []T, value T) []T {
	if slices.Contains(list, value) {
		return list
	}
	return append(list, value)
}

// where returns a new list of the items that meet a condition.
func where[T any](items []T, meets func(T) bool) (found []T) {
	for _, item := range items {
		if meets(item) {
			found = append(found, item)
		}
	}
	return found
}

// firstOfEach drops, in place, each item that has the key of an earlier one.
func firstOfEach[T any, K comparable](items []T, keyOf func(T) K) []T {
	seen := map[K]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[keyOf(item)]
		seen[keyOf(item)] = true
		return repeated
	})
}
