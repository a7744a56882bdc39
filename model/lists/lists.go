// Package lists holds the few operations on slices that the standard library lacks.
//
// This package serves the bpfstack command, and may change in any release.
package lists

import "slices"

// AppendNew appends those of the items that the list lacks.
func AppendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Filter returns a new list of the items that meet a condition.
func Filter[T any](items []T, meets func(T) bool) (found []T) {
	for _, item := range items {
		if meets(item) {
			found = append(found, item)
		}
	}
	return found
}

// FirstOfEach drops, in place, each item that has the key of an earlier one.
func FirstOfEach[T any, K comparable](items []T, key func(T) K) []T {
	seen := map[K]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[key(item)]
		seen[key(item)] = true
		return repeated
	})
}

// Map converts each item.
func Map[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Group gathers the items that have one key. The groups are in the order of their first items.
func Group[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	places := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, known := places[k]; !known {
			places[k], groups = len(groups), append(groups, nil)
		}
		groups[places[k]] = append(groups[places[k]], item)
	}
	return groups
}

// Commonest is [Group] with the largest groups first.
func Commonest[T any, K comparable](items []T, key func(T) K) [][]T {
	groups := Group(items, key)
	slices.SortStableFunc(groups, func(a, b []T) int { return len(b) - len(a) })
	return groups
}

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

// Leading returns the number of items before the first that is not wanted.
func Leading[T any](items []T, wanted func(T) bool) int {
	for i, item := range items {
		if !wanted(item) {
			return i
		}
	}
	return len(items)
}
