package page

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/phrase"
)

func byteCount(size model.Bytes) string { return phrase.Quantity(size, "byte") }

// minus writes an offset with a real minus sign.
func minus(offset model.Offset) string {
	return strings.Replace(strconv.FormatInt(int64(offset), 10), "-", "−", 1)
}

// source writes a position in full, or nothing if there is none.
func source(position model.Position) string {
	if position.Line == 0 {
		return position.File
	}
	return position.File + ":" + strconv.Itoa(position.Line)
}

// place is [source] without the folders.
func place(position model.Position) string {
	position.File = position.File[strings.LastIndexAny(position.File, `/\`)+1:]
	return source(position)
}

// lineText leaves out the file where that goes without saying: it is the function's own, and no header.
func lineText(position model.Position, home string) string {
	if position.File == home && !strings.HasSuffix(home, ".h") {
		return "line " + strconv.Itoa(position.Line)
	}
	return place(position)
}

// Chart labels are monospaced, so their width is known without the reader's fonts.
const characterWidth = 7.3

func textWidth(text string) int { return int(float64(utf8.RuneCountInString(text))*characterWidth) + 1 }

// clip shortens text to a width. It returns nothing if too little would be left to recognize.
func clip(text string, width int) string {
	if textWidth(text) <= width {
		return text
	}
	keep := int(float64(width)/characterWidth) - 1
	if keep < 3 {
		return ""
	}
	return string([]rune(text)[:keep]) + "…"
}

// label is a name, split before the part that tells it from the others that are drawn with it.
// What has to be cut is cut from Shared first. The script has the same rule, for the charts of ECharts.
type label struct{ Shared, Own string }

// newLabel is given all the names, as [distinct] returns them.
func newLabel(name string, names []string) label {
	const mostOfAWord = 4
	at, _ := slices.BinarySearch(names, name)
	shared := 0
	for _, other := range names[max(0, at-1):min(len(names), at+2)] {
		same := 0
		for same < min(len(name), len(other)) && name[same] == other[same] {
			same++
		}
		if other != name {
			shared = max(shared, same)
		}
	}
	for back := 0; shared > 0 && (back < mostOfAWord && inWord(name[shared-1]) ||
		shared < len(name) && !utf8.RuneStart(name[shared])); back++ {
		shared--
	}
	return label{name[:shared], name[shared:]}
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func inWord(c byte) bool { return unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c)) }

func (l label) String() string { return l.Shared + l.Own }

func (l label) clip(width int) string {
	room, shared := int(float64(width)/characterWidth), []rune(l.Shared)
	head := max(room-1-utf8.RuneCountInString(l.Own), room/4)
	if textWidth(l.String()) > width && head+1 < len(shared) {
		return clip(string(shared[:head])+"…"+l.Own, width)
	}
	return clip(l.String(), width)
}

// lines joins the parts that are not empty, one to a line.
func lines(parts ...string) string { return words.Join("\n", parts...) }

// excerpt is the start of a list, and how many items that leaves.
type excerpt[Item any] struct {
	Shown []Item
	More  int
}

func excerptOf[Item any](items []Item, most int) excerpt[Item] {
	shown := min(len(items), most)
	return excerpt[Item]{items[:shown], len(items) - shown}
}
