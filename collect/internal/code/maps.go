package code

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/bpfstack/bpfstack/collect/internal/elffile"
)

// Map is the definition of a map.
type Map struct {
	Name    string
	section elf.SectionIndex
	offset  uint64
	// Programs holds the functions that the definition refers to, which are a prog array's initial values.
	Programs []MapProgram
	// Legacy is zero for a map that BTF defines.
	Legacy LegacyMap

	size uint64
}

// ProgArray is the type of a map that tail calls go through.
const ProgArray = 3

// LegacyMap is how a definition in a "maps" section starts. What a shorter one lacks is zero.
type LegacyMap struct {
	Type, KeySize, ValueSize, MaxEntries, _ uint32
	// ID is what iproute2 knows a prog array by. Other loaders have other fields there.
	ID uint32
}

// MapProgram is a pointer to a function at Offset bytes into a map's definition.
type MapProgram struct {
	Offset   uint64
	Function *Function
}

func (m *Map) compare(p place) int { return place{m.section, m.offset}.compare(p) }

func isLegacyMapSection(name string) bool { return name == "maps" || strings.HasPrefix(name, "maps/") }

func isMapSection(name string) bool { return name == ".maps" || isLegacyMapSection(name) }

func (o *Object) findMaps() error {
	for i := range o.file.Symbols {
		symbol := &o.file.Symbols[i]
		home := o.file.SectionOf(symbol)
		if home == nil || !isMapSection(home.Name) || symbol.Name == "" || elf.ST_TYPE(symbol.Info) == elf.STT_SECTION {
			continue
		}
		if symbol.Value > home.Size || symbol.Size > home.Size-symbol.Value {
			return fmt.Errorf("damaged symbol table: map %q lies outside section %q", symbol.Name, home.Name)
		}
		m := Map{Name: symbol.Name, section: symbol.Section, offset: symbol.Value, size: symbol.Size}
		if isLegacyMapSection(home.Name) {
			var err error
			m.Legacy, err = o.readLegacyMap(home, symbol)
			if err != nil {
				return fmt.Errorf("map %q: %w", m.Name, err)
			}
		}
		o.Maps = append(o.Maps, m)
	}
	slices.SortStableFunc(o.Maps, func(a, b Map) int { return a.compare(place{b.section, b.offset}) })
	return nil
}

func (o *Object) readLegacyMap(home *elf.Section, symbol *elf.Symbol) (LegacyMap, error) {
	var m LegacyMap
	data := make([]byte, binary.Size(m))
	// Old compilers give the symbol no size.
	length := min(cmp.Or(symbol.Size, home.Size-symbol.Value), uint64(len(data)))
	if length == 0 || home.Type == elf.SHT_NOBITS {
		return m, nil
	}
	if _, err := o.file.Reader(home).ReadAt(data[:length], int64(symbol.Value)); err != nil {
		return m, fmt.Errorf("its definition lies beyond the end of the file: %w", err)
	}
	_, err := binary.Decode(data, o.file.ByteOrder, &m)
	return m, err
}

// mapAt finds the map whose definition holds p.
func (o *Object) mapAt(p place) (int, bool) {
	i := sort.Search(len(o.Maps), func(i int) bool { return o.Maps[i].compare(p) >= 0 })
	if found := i < len(o.Maps) && o.Maps[i].compare(p) == 0; found || i == 0 {
		return i, found
	}
	before := &o.Maps[i-1]
	return i - 1, before.section == p.section && p.offset-before.offset < before.size
}

func (o *Object) linkMaps() error {
	header := o.file.Section(".maps")
	if header == nil || header.Type == elf.SHT_NOBITS {
		return nil
	}
	data, err := o.file.Data(header)
	if err != nil {
		return err
	}
	index, stray := o.file.Index(header), false
	err = o.file.Relocate(index, func(r elffile.Relocation) {
		i, found := o.mapAt(place{index, r.Offset})
		if len(data) < 8 || r.Offset > uint64(len(data)-8) {
			stray = true
			return
		}
		target := place{r.Symbol.Section, r.Symbol.Value + o.file.ByteOrder.Uint64(data[r.Offset:])}
		if function := o.functionAt(target); function != nil && found {
			m := &o.Maps[i]
			m.Programs = append(m.Programs, MapProgram{r.Offset - m.offset, function})
		} else if function == nil && o.sections[target.section] != nil {
			stray = true
		}
	})
	if err == nil && stray {
		return errors.New(`damaged relocations: one in section ".maps" lies outside it or leads to no function`)
	}
	return err
}
