package verifier

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/bpfstack/bpfstack/model/dialect"
)

// version is a release of Linux. Its point is 0 where it stands for the whole series.
type version struct{ major, minor, point int }

func release(major, minor int) version { return version{major: major, minor: minor} }

// releaseOf returns the release that a dialect is named for.
func releaseOf(d dialect.Dialect) (v version) {
	_, _ = fmt.Sscanf(d.String(), "%d.%d.%d", &v.major, &v.minor, &v.point) // It may have no point.
	return v
}

// allSeries holds those from 4.0 to that of the newest dialect, which is the newest there is.
var allSeries = func() (all []version) {
	lastMinor := map[int]int{4: 20, 5: 19}
	for d := range dialect.All.Each() {
		v := releaseOf(d)
		lastMinor[v.major] = max(lastMinor[v.major], v.minor)
	}
	for _, major := range slices.Sorted(maps.Keys(lastMinor)) {
		for minor := range lastMinor[major] + 1 {
			all = append(all, release(major, minor))
		}
	}
	return all
}()

func (v version) String() string {
	if v.point > 0 {
		return fmt.Sprintf("%d.%d.%d", v.major, v.minor, v.point)
	}
	return fmt.Sprintf("%d.%d", v.major, v.minor)
}

// orEmpty is "" for never.
func (v version) orEmpty() string {
	if v == never {
		return ""
	}
	return v.String()
}

func (v version) compare(other version) int {
	return cmp.Or(cmp.Compare(v.major, other.major), cmp.Compare(v.minor, other.minor),
		cmp.Compare(v.point, other.point))
}

func (v version) atLeast(other version) bool { return v.compare(other) >= 0 }

// series leaves out the point release.
func (v version) series() version { return release(v.major, v.minor) }

func (v version) previous() version {
	if v.point > 0 {
		return version{v.major, v.minor, v.point - 1}
	}
	if at := slices.Index(allSeries, v); at > 0 {
		return allSeries[at-1]
	}
	return release(v.major, v.minor-1)
}
