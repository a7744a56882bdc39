package verifierlog

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// maxLine is where a line is cut in two. No line of the verifier's comes near it.
const maxLine = 64 << 10

// splitLines is a [bufio.SplitFunc] that also ends a line where a logger has escaped its end: as \n in a string
// however often quoted, as syslog's #012, or as the end of a string in a list. So a log that is one JSON line is
// never held whole. A line of source that has one of these is cut short, which does no harm.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	for i := 0; i < len(data); i++ {
		next := 0
		switch rest := data[i:]; rest[0] {
		case '\n', '\r', 0:
			next = i + 1
		case '\\':
			escaped := bytes.TrimLeft(rest, `\`)
			if len(escaped) == 0 || escaped[0] != 'n' && escaped[0] != 'r' {
				i = len(data) - len(escaped) - 1
				continue
			}
			next = len(data) - len(escaped) + 1
		case '#', '"':
			for _, separator := range [...]string{"#012", "#015", `","`, `", "`} {
				if bytes.HasPrefix(rest, []byte(separator)) {
					next = i + len(separator)
				}
			}
		}
		if next > 0 {
			return next, data[:i], nil
		}
	}
	if len(data) >= maxLine || atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

// holdsAny spares most lines the patterns that need one of the words. Without that, a long log takes 18 times as long.
func holdsAny(line string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(line, word) })
}

var (
	// escapes matches the other escapes of JSON, Go and syslog, and a web page's spaces.
	escapes = regexp.MustCompile(`\\+(?:[t"'/]|u[[:xdigit:]]{4})?|#011|\x{a0}`)
	colours = regexp.MustCompile(`\x1b(?:[^m]{0,22}m)?`)
)

// unescape undoes those escapes, and takes out a terminal's colours.
func unescape(line string) string {
	if !holdsAny(line, `\`, "#011", "\u00a0", "\x1b") {
		return line
	}
	return colours.ReplaceAllString(escapes.ReplaceAllStringFunc(line, unescaped), "")
}

func unescaped(escape string) string {
	switch name := strings.TrimLeft(escape, `\`); {
	case name == "":
		return `\`
	case name == "t", name == "#011":
		return "\t"
	case name == "\u00a0":
		return " "
	case name[0] == 'u':
		return string(rune(number("0x" + name[1:])))
	default:
		return name
	}
}

// trimLike takes off a prefix that is like the given one, such as a journal's with another time.
// Words with a digit may differ, and so may the spaces. Nothing is left of a line that starts otherwise.
func trimLike(line, prefix string) string {
	for {
		var want, got string
		want, prefix = firstWord(prefix)
		if want == "" {
			return strings.TrimSpace(line)
		}
		got, line = firstWord(line)
		if got != want && (!strings.ContainsAny(got, digits) || !strings.ContainsAny(want, digits)) {
			return ""
		}
	}
}

const digits = "0123456789"

// firstWord returns a run of letters and digits, or one other byte.
func firstWord(text string) (word, rest string) {
	text = strings.TrimLeft(text, " \t")
	size := 0
	for size < len(text) && isWordByte(text[size]) {
		size++
	}
	size = min(max(size, 1), len(text))
	return text[:size], text[size:]
}

func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isWordByte(c byte) bool { return isDigit(c) || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

// unquoted cuts off the end of the string that a logger has put a line in, and what follows it.
func unquoted(text string) string {
	text, _, _ = strings.Cut(text, `"`)
	return strings.TrimSpace(text)
}
