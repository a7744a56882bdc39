package embedded

import (
	"errors"
	"io"
	"strconv"
	"strings"
)

// ArchiveMagic starts a file that ar has written.
const ArchiveMagic = "!<arch>\n"

// Member is a file in an archive, or a BPF object within a program.
type Member struct {
	Name string
	*io.SectionReader
}

var errDamagedArchive = errors.New("truncated or damaged archive")

// Members lists the files of an archive in GNU's or BSD's format.
func Members(archive *io.SectionReader) ([]Member, error) {
	// A member's header has its name first, and its size in decimal before a mark of two bytes.
	const nameSize, sizeAt, markAt, memberHeaderSize = 16, 48, 58, 60
	var members []Member
	longNames := io.NewSectionReader(archive, 0, 0)
	header := make([]byte, memberHeaderSize)
	for at := int64(len(ArchiveMagic)); at < archive.Size(); at += at % 2 {
		_, err := archive.ReadAt(header, at)
		at += memberHeaderSize
		size, ok := decimal(string(header[sizeAt:markAt]))
		if err != nil || !ok || string(header[markAt:]) != "`\n" || size > archive.Size()-at {
			return nil, errDamagedArchive
		}
		member := Member{strings.TrimRight(string(header[:nameSize]), " "), io.NewSectionReader(archive, at, size)}
		at += size
		if member.Name == "//" {
			longNames = member.SectionReader
		} else {
			members = append(members, member.withLongName(longNames))
		}
	}
	return members, nil
}

// withLongName looks up "/N" at byte N of GNU's table, and takes "#1/N" from the first N bytes, as BSD has it.
func (m Member) withLongName(table *io.SectionReader) Member {
	const maxName = 255
	prefix, digits, _ := strings.Cut(m.Name, "/")
	number, isLong := decimal(digits)
	name := make([]byte, maxName)
	var length int
	// A name that is cut short or missing is of no consequence.
	switch {
	case isLong && prefix == "":
		length, _ = table.ReadAt(name, number)
	case isLong && prefix == "#1" && number <= m.Size():
		length, _ = m.ReadAt(name[:min(number, maxName)], 0)
		m.SectionReader = io.NewSectionReader(m, number, m.Size()-number)
	default:
		length = copy(name, prefix)
	}
	m.Name, _, _ = strings.Cut(string(name[:length]), "\n")
	m.Name = strings.TrimRight(m.Name, "/\x00")
	return m
}

func decimal(text string) (int64, bool) {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	return n, err == nil && n >= 0
}
