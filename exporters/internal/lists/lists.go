// Package lists holds the few operations on slices that the standard library lacks.
package lists

import (
	"slices"
)

// Count returns the number of items that count.
func Count[T any](items []T, counts func(T) bool) int {
	count := 0
	for _, item := range items {
		if counts(item) {
			count++
		}
	}
	return count
}

// AppendNew appends those of the items that the list lacks.
func AppendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Map returns what convert makes of each item.
func Map[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Filter returns the wanted items in a list of their own.
func Filter[T any](items []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !wanted(item) })
}

// Leading returns the number of items before the first that is not wanted.
func Leading[T any](items []T, wanted func(T) bool) int {
	for i, item := range items {
		if !wanted(item) {
			return i
		}
	}
	return len(items)
}

// Group gathers the items that have one key. The groups are in the order of their first items.
func Group[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	places := map[K]int{}
	for _, item := range items {
		k := key(item)
		at, known := places[k]
		if !known {
			at = len(groups)
			places[k] = at
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], item)
	}
	return groups
}
