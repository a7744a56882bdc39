// Package words holds the phrasing that every format shares.
package words

import "fmt"

// Quantity returns "1 program" or "2 programs".
func Quantity[N ~int | ~int32 | ~int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
